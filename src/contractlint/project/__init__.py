"""The checked folder: its files, their past revisions, and the cache.

- `checkout.Project` is where every read goes. It is a `folder.Folder`, which asks `disk` and `reading` and
  notes what it asked. `listing`, `ignoring` and `repository` decide which files count.
- `cache` stores a value with the marks of its inputs. `memory` does so for each unit of work, such as a rule,
  in a `ledger`; `dependencies` and `search` tell it what each unit rests on. `names` makes a search quick.
- Through `git`, `revisions` shows the folder as it was, and `staging` as it is being committed.
- `parallel` spreads work over the cores. `jobs` runs one part of a rule beside the rest and caches it by
  itself, in the form that `packing` gives it.
"""
