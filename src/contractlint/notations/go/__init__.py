"""Go types as encoding/json reads and writes them, and Go constants.

`reader` is the way in for a reference, and `stated` for a type that code states. `types` resolves a type;
`structs`, `enums` and `library` say what it holds, and `shapes` makes its shape. `values` encodes a constant.
`fields` applies the tags of one field, with `validation` and `rules` for those of go-playground/validator.
"""
