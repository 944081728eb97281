"""Phrases that many messages share."""

from collections.abc import Sequence


def some_of(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    left_out = len(items) - most
    return separator.join(items[:most]) + (f" and {left_out} more" if left_out > 0 else "")
