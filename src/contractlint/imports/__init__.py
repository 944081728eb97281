"""The import graph, and the questions asked of it.

`scanners/` finds the imports in a file's bytes, `resolvers/` says where each leads, and `linking` joins the two
into `edges`. `graph` does that for many files, in parallel and through the cache. Whether the compiler erases
an import is costly to learn, so `kinds` settles it only for the edges that a rule is about to report.

On top of the graph: `levels` and `packages` group files into nodes, `walks` follows chains, `cycles` finds the
groups with `digraphs`, `naming` matches the entries of `allow` and `deny`, and `queries` serves the commands.
"""
