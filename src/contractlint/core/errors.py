"""The two ways a run goes wrong: it cannot start, or something that a rule names cannot be checked."""

from collections.abc import Iterable
from typing import ClassVar

from contractlint.core.findings import Code, Finding
from contractlint.core.source import Span


class UsageError(Exception):
    """The command or its config is wrong. Nothing was checked, and the exit status is 2."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(f"{span!r}: {message}" if span else message)


class InputError(Exception):
    """A file or symbol could not be checked. It becomes a finding, never a pass."""

    code: ClassVar[Code]

    def __init__(self, message: str, span: Span | None = None, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.help = help

    def finding(self, named_at: Span, *subject: str) -> Finding:
        """`named_at` is where the input was asked for; it stands in when the error has no place."""
        location = (self.span or named_at).locate()
        return Finding(
            code=self.code, message=self.message, locations=(location,), subject=subject, help=self.help
        )


class Unresolved(InputError):
    code = "unresolved"


class Unreadable(InputError):
    code = "unreadable"


def suggestion(wanted: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence ending that names the nearest known word, or nothing if none is near."""
    from difflib import get_close_matches

    by_folded = {word.casefold(): word for word in known}
    nearest = get_close_matches(wanted.casefold(), by_folded, 1, cutoff)
    return f"; did you mean `{by_folded[nearest[0]]}`?" if nearest else ""
