"""GraphQL schemas. `schema` finds a type and its extensions among the files, and `shapes` gives its JSON."""
