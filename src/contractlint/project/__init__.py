"""The checkout: its files, their past revisions, and the cache."""
