"""Finds, with no config, the declarations that state one contract, and where they have drifted.

`auditing` runs the stages, through `workers`, and gives the types of `results`:

1. `scope` picks files, and `indexing` sums up each of their declarations as `entries`.
2. `pairing` finds likely pairs by `names` and members, and `grouping` joins them.
3. `assessment` compares each group, with `spelling` settled, and `confidence` weighs each difference.
4. `ranking` orders and folds the findings.

`configuring` writes `init`'s config from an audit, with the options that `quieting` finds.
"""
