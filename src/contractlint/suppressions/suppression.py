"""Comments of the form `contractlint: ignore[CODE] reason`, on or above any line of a finding."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import get_args

from msgspec import Struct

from contractlint.core.errors import suggestion
from contractlint.core.findings import Code, Finding, Location
from contractlint.core.source import Source, Span
from contractlint.languages.comments import find_comments, without_comments
from contractlint.suppressions.coverage import Coverage

# It must open a comment or one of its lines, so that prose may mention it.
_DIRECTIVE = re.compile(
    r"(?:^|(?<=[#/*!-]))[ \t]*+"
    r"(?P<head>contractlint:[ \t]*+ignore\b(?:[ \t]*+\[(?P<codes>[^\]\n]*+)\])?)(?P<reason>[^\n]*+)",
    re.MULTILINE,
)
# What is left of a line that holds only comments, a JSX comment, a Rust attribute or a decorator.
_PREAMBLE = re.compile(r"|\{ +\}|#\[.*\]|@[\w.]+(?:\(.*\))?")
_CODES = [code for code in get_args(Code) if code != "stale-exception"]
_FORM = "Write it as `contractlint: ignore[CODE] reason`."


class Suppression(Struct):
    """One code of one comment."""

    code: str
    reason: str
    span: Span
    line: int
    used: bool = False

    @property
    def fault(self) -> str:
        if not self.code:
            return "it names no code"
        if self.code == "stale-exception":
            return "`stale-exception` cannot be suppressed"
        if self.code not in _CODES:
            return f"there is no code `{self.code}`{suggestion(self.code, _CODES)}"
        return "" if self.reason else "it gives no reason"


class _File:
    """The suppressions of one source, by the line of code that they reach."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.by_reach: dict[int, list[Suppression]] = {}
        for suppression in _parse(source):
            self.by_reach.setdefault(self._reaches[suppression.line], []).append(suppression)

    def covering(self, location: Location) -> list[Suppression]:
        line = location.line
        # A location in a past revision has the same path, and other lines.
        if not self.by_reach or location.source not in ("", *self.source.lines[line - 1 : line]):
            return []
        return [each for each in self.by_reach.get(self._reaches.get(line, 0), ()) if each.line <= line]

    @cached_property
    def _reaches(self) -> dict[int, int]:
        """Beside code, a comment is for that line. Alone, it reaches past comments and attributes."""
        reaches: dict[int, int] = {}
        for line, code in reversed(list(enumerate(without_comments(self.source).split("\n"), 1))):
            leads_on = self.source.lines[line - 1].strip() and _PREAMBLE.fullmatch(code.strip())
            reaches[line] = reaches.get(line + 1, line) if leads_on else line
        return reaches


class Suppressions:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._files = {source.path: _File(source) for source in sources}

    def excuse(self, finding: Finding) -> bool:
        matching = [
            suppression
            for location in finding.locations
            if location.path in self._files
            for suppression in self._files[location.path].covering(location)
            if suppression.code == finding.code and not suppression.fault
        ]
        for suppression in matching:
            suppression.used = True
        return bool(matching)

    def stale(self, coverage: Coverage) -> Iterator[Finding]:
        for path, file in sorted(self._files.items()):
            seen: Counter[str] = Counter()
            for suppression in chain.from_iterable(file.by_reach.values()):
                code, fault = suppression.code, suppression.fault
                if not fault and (suppression.used or not coverage.saw_code(code)):
                    continue
                seen[code] += 1
                yield Finding(
                    code="stale-exception",
                    rule="suppression",
                    message=f"this comment excuses nothing: {fault or f'there is no `{code}` here'}",
                    locations=(suppression.span.locate(),),
                    subject=(path, code, str(seen[code])),
                    help=_FORM
                    if fault
                    else "Delete it, or move it onto or just above a line of the finding.",
                )


def _parse(source: Source) -> Iterator[Suppression]:
    for comment in find_comments(source):
        for found in _DIRECTIVE.finditer(comment.text):
            span = source.span(comment.start + found.start("head"), comment.start + found.end("head"))
            # The rest of the line may hold only the comment's closing marker, which is no reason.
            reason = found["reason"].strip() if re.search(r"\w", found["reason"]) else ""
            line = source.position(span.start)[0]
            for code in dict.fromkeys(code.strip() for code in (found["codes"] or "").split(",")):
                yield Suppression(code, reason, span, line)
