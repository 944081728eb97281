"""Resolves the specifiers of scripts, for symbol lookup and the import graph alike.

`resolving` is the way in. It tries `aliases` and `packages`, which ask `surroundings`, `workspaces`,
`tsconfig` and `bundlers` what a name stands for. `entry_points` finds the source file behind a path.
"""
