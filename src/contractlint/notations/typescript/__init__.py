"""TypeScript and JavaScript. `reader` finds what a reference names and hands it on as a type or a value.

modules, statements, stars   what a name means, across imports and re-exports
tokens, repairs              literals; valid syntax that the grammar lacks
types/                       types, worked out as the compiler would
constants, lowering*         values and functions, put in the form that `readers.code` evaluates
"""
