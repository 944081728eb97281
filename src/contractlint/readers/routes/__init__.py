"""`as: routes`: the set of `METHOD /path` that a document or a program declares."""
