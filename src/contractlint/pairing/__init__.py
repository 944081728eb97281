"""Finds the declarations that share a name, and tells which of them stand for each other.

The audit, the `mirrors` rule, `init` and `--since` all pair in this way. `listing` says what a file declares,
`names` which names are alike, and `homes` whose declaration it is. `entries` describes a declaration, and a
`catalog` holds those of many files. `pairs` chooses among namesakes, and `sides` among those of one mirror.
`mirrors` finds the places that have many pairs in common, and `clusters` joins pairs into contracts.
"""
