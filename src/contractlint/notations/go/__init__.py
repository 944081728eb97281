"""Go types as encoding/json reads and writes them, and Go constants.

`reader` is the way in. `tokens`, `files` and `packages` find a name; `types` resolves a type expression;
`structs`, `enums` and `library` say what a type holds, and `shapes` makes its shape. `constants` evaluates.
`fields` applies the tags of one field, with `validation` and `rules` for those of go-playground/validator.
"""
