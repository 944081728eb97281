"""Compares the sides of one contract and words the findings, for the rules and the audit alike.

Start at `contract`. It takes what `sides` has read, gets the `conflicts` of each pair, and drops the
`ignores`. `drift` and `defaults` make findings of the rest, in which `claims` puts the side to mend first.
`reading`, `examples`, `single_side` and `vacuity` serve what only a rule in the config can state.
"""
