"""Tells what a change broke from what was already there, by running the same check on an earlier commit.

`base` opens that commit. `checks`, `audits` and `endpoints` each serve one command. `novelty` drops the
findings that were there before. `lost_calls`, `regressions`, `contracts` and `damage` add those that
only a change can show.
"""
