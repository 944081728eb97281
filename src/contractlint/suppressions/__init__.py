"""The two ways to accept a finding outside the config.

`suppression` applies comments, and `baseline` then hides what its file records. Both ask `coverage` which
rules were seen in full, since only an excuse for one of those can be called stale.
"""

BASELINE_NAME = "contractlint-baseline.json"
SUPPRESSION_MARK = "contractlint:"
"""A file without this text has no suppression, and need not be lexed."""
