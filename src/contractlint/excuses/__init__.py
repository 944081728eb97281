"""The two ways to accept a finding outside the config: suppression comments, and the baseline."""

BASELINE_NAME = "contractlint-baseline.json"
SUPPRESSION_MARK = "contractlint:"
"""A file without this text has no suppression, and need not be lexed."""
