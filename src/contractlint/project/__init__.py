"""The checked folder: its files, their past revisions, and the cache.

Every read goes through `checkout.Project`, which asks `disk` and notes what it asked. `cache` keeps a result
with those notes, and `outcomes` does so for whole rules. `listing`, `ignoring` and `repository` decide which
files count. Through `git`, `revisions` shows the folder as it was, and `staging` as it is being committed.
`parallel` spreads work over the cores.
"""
