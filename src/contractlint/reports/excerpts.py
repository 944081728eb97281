"""A line of source as a terminal shows it, and where the carets go under it."""

from msgspec import Struct

from contractlint.core.findings import Location
from contractlint.reports.plain import escape_ci_commands, printable

LINE_LENGTH = 110
_LEAD = 40
"""How much of a long line is kept before the marked part."""
_TAB = "    "


class Excerpt(Struct):
    text: str
    indent: int
    width: int
    """`indent` and `width` count terminal cells."""


def excerpt(location: Location) -> Excerpt:
    before, marked, after = excerpt_parts(location)
    return Excerpt(escape_ci_commands(before + marked + after), cells(before), max(1, cells(marked)))


def excerpt_parts(location: Location) -> tuple[str, str, str]:
    """What comes before the marked part, that part, and what follows."""
    line, start = location.source.rstrip(), location.column - 1
    first = max(0, min(start - _LEAD, len(line) - LINE_LENGTH))
    last = first + LINE_LENGTH
    end = min(start + location.width, last)
    before = ("…" if first > 0 else "") + _shown(line[first:start])
    marked = _shown(line[start:end])
    after = _shown(line[end:last]) + ("…" if last < len(line) else "")
    return before, marked, after


def cells(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _shown(text: str) -> str:
    return printable(text.replace("\t", _TAB))
