"""The interpreter, in three layers: `machine` forks and merges paths, `frames` calls functions within
bounds, and `interpreter` gives each form its meaning.

`journal` and `merging` keep the state of paths apart and join it again. The other modules are the
operations that all languages share.
"""
