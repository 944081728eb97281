"""The two ways to accept a finding outside the config.

`suppression` applies comments, which `directives` parses and `reach` places. `baseline` then hides what its
file records. Both ask `coverage` which rules were seen in full, since only an exception to one of those can
be called stale.
"""

BASELINE_NAME = "contractlint-baseline.json"
