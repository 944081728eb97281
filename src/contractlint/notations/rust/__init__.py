"""Rust types as serde reads and writes them, and Rust constants.

`reader` is the way in, and the rest falls into three groups.
Finding a name: `tokens`, `attributes`, `items` (one module), `tree` (files as modules), `modules` (paths).
Shapes: `types` resolves a type expression, and `shapes` builds it from `fields`, `enums`, `flattening`,
`naming`, `derives`, `adapters` and the tables in `library`. `allowed` refuses the attributes that are not
known, and `validation` reads those of validator and garde.
Values: `constants` evaluates expressions with `builtins` and `values`, also for `defaults`.
"""
