"""The import graph, and the questions asked of it. Every language comes in through `languages.table`.

`scanning` finds the imports in a file's bytes, and `graph` has each language's linker turn them into `edges`,
for many files, in parallel and through the cache. Whether a compiler erases an import is costly to learn, so
the graph settles that only where a rule depends on it.

On top of the graph, `levels` and `packages` group files into nodes, `implied` adds what an import runs
without naming it, `walks` follows chains, and `cycles` finds groups with `digraphs`. `naming` matches the
entries of `allow` and `deny`, and `queries` serves the commands. `summaries` tells the cache whether an edit
matters.
"""
