"""JSON Schema, OpenAPI and plain data, in files or as literals in code.

`reader` answers a reference, with `pointers` and, for an operation, `openapi`. `schemas` turns a schema
into a shape: `dialects` and `keywords` say what is understood, and `scalars`, `containers`, `parts` and
`conditions` read the keywords. `bundling` and `library` let jsonschema judge a value.
"""
