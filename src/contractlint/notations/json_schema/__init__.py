"""JSON Schema, OpenAPI and plain data, in files or as literals in code."""
