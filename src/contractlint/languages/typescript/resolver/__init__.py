"""Resolves the specifiers of scripts, for symbol lookup and the import graph alike.

`resolving` is the way in. `surroundings`, `workspaces`, `tsconfig` and `bundlers` say what a name stands for,
and `entry_points` finds the source file behind a path or a package.
"""
