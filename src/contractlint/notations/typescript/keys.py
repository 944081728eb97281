"""The keys of JavaScript objects as they are on the wire."""

from contractlint.core.source import Span
from contractlint.shapes.model import String


def numeric_key(span: Span) -> String:
    """JSON has only strings as keys, so a key of the type `number` travels as its digits."""
    return String(span, patterns=(r"^-?[0-9]+(\.[0-9]+)?$",))
