"""The checked folder: its files, their past revisions, and the cache.

Every read goes through `checkout.Project`, which asks `disk` and notes what it asked. `cache` keeps a result
with those notes, and `outcomes` does so for whole rules. `listing` and `ignoring` decide which files count,
`revisions` shows the folder as it was in git, and `parallel` spreads work over the cores.
"""
