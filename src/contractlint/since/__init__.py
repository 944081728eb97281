"""Tells what a change broke from what was already there, by running the same check on an earlier commit."""
