"""Protocol Buffers, in their JSON mapping.

`syntax` parses a file, `files` follows its imports to the type that a name means, and `shapes` applies the
mapping, with the fixed types of `built_in`.
"""
