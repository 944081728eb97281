"""Tests and cuts at the start of a string, by which wrappers tell a path from a whole URL."""

import re

from contractlint.evaluate.origins.queries import spellings, string
from contractlint.evaluate.origins.values import Literal, Origin, Site, Text, alternatives, one_of

_STARTS_WITH_A_SCHEME = re.compile(r"/\^[(?:]*(?:http|ws|\[a-z)")


def starts_with(text: Origin, site: Site) -> Origin | None:
    prefix, starts = string(site.argument(0)), _starts(text)
    if (
        prefix is None
        or starts is None
        or any(prefix.startswith(start) and prefix != start for start in starts)
    ):
        return None
    answers = {start.startswith(prefix) for start in starts}
    return Literal(site.span, answers.pop()) if len(answers) == 1 else None


def pattern_test(pattern: Origin, site: Site) -> Origin | None:
    """Only that a path does not start with a scheme."""
    text = site.argument(0) if _STARTS_WITH_A_SCHEME.match(pattern.span.text) else None
    starts = _starts(text) if text else None
    return Literal(site.span, False) if starts and all(start[0] == "/" for start in starts) else None


def without_start(text: Origin, site: Site) -> Origin | None:
    """As `slice(1)` gives it."""
    count = getattr(site.argument(0), "value", None) if len(site.form.arguments) == 1 else None
    starts = _starts(text) if type(count) is int and count >= 0 else None
    if not isinstance(count, int) or starts is None or any(len(start) < count for start in starts):
        return None
    ways = ((start[count:], *way[1:]) for start, way in zip(starts, spellings(text), strict=True))
    parts = ([Literal(site.span, part) if isinstance(part, str) else part for part in way] for way in ways)
    return one_of(site.span, (Text(site.span, tuple(way)) for way in parts))


def _starts(text: Origin) -> list[str] | None:
    """What each spelling starts with; None unless all start with something that is known."""
    if not all(isinstance(choice, Text | Literal) for choice in alternatives(text)):
        return None
    ways = spellings(text)
    starts = [way[0] for way in ways if way and isinstance(way[0], str) and way[0]]
    return starts if len(starts) == len(ways) else None
