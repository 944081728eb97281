"""The import graph, and the questions asked of it.

`scanners/` finds the imports in a file's bytes, `resolvers/` says where each leads, and `linking` makes
the two into `edges`. `graph` does that for many files, in parallel and through the cache. Whether the
compiler erases an import is costly to learn, so `kinds` settles it only where a rule depends on it.

On top of the graph: `levels` and `packages` group files into nodes, `walks` follows chains, `cycles` finds
groups with `digraphs`, `naming` matches the entries of `allow` and `deny`, and `queries` serves the commands.
`probes` notes what a rule learned from each file, so that the cache can tell whether an edit matters.
"""
