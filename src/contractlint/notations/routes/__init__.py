"""`as: routes`: the set of `METHOD /path` that a document or a program declares.

`reader` picks a source by suffix, and `model` gives all paths one spelling. `openapi` and `tables` read
documents. Programs build a `graph` of routers: Rust through `axum`, and `javascript` and `python` through
the one `walker`, which tracks `things` and leaves the meaning of each call to `frameworks`.
"""
