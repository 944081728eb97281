"""GraphQL schemas. `schema` finds a type and its extensions among the files, and `shapes` gives its JSON.

`scalars` reads a custom scalar: from a client's config with `codegen`, or from the server's code with
`gqlgen`, `graphene` and `scripts`.
"""
