"""Where an import leads, as a `Target`. Symbol lookup and the import graph share these.

There is one resolver for each language: `typescript`, `python` and `cargo`. All read through `manifests`.
The other modules serve `typescript`: `surroundings`, `workspaces`, `tsconfig` and `bundlers` say what a name
stands for, and `entry_points` finds the source file behind a path or a package.
"""
