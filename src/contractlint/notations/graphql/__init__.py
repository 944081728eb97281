"""GraphQL schemas. `schema` finds a type and its extensions among the files, and `shapes` gives its JSON.

`scalars` gives that of a custom scalar, for which `codegen` reads the config of GraphQL Code Generator.
"""
