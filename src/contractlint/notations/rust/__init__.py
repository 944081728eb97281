"""Rust types as serde reads and writes them, and Rust constants as value lists.

`reader` answers a reference, and `stated` a type that code states. `types` resolves a type expression, and
`shapes` builds its shape from `fields`, `enums`, `flattening`, `naming`, `derives`, `adapters` and the tables
in `library`. `allowed` refuses the attributes that are not known, and `validation` reads those of validator
and garde. `constants` and `values` turn evaluated values into data, also for `defaults`.
"""
