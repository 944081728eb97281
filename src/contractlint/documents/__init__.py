"""JSON, YAML and TOML as one tree of nodes that know their place.

`nodes` is the tree, each format has one module that builds it, and `loading` picks that module by suffix.
"""
