"""Finds, with no config, the declarations that state one contract, and where they have drifted.

`auditing` runs the stages, through `workers`, and gives the types of `results`:

1. `scope` picks files, and `indexing` sums up their declarations as `entries`. In TypeScript it first makes
   `sketches`, and reads those that `leads` picks.
2. `pairing` finds likely pairs by `names` and members, and `grouping` joins those with enough `certainty`.
3. `assessment` compares each group, with `spelling` settled. `confidence` gives each of the `cases` a
   likelihood, from `weights`, which look at `intent`, `provenance` and `usage`.
4. `ranking` orders the findings, and folds those that share `habits`.

`configuring` writes `init`'s config from an audit, with the options that `quieting` finds.
"""
