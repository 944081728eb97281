"""Comments of the form `contractlint: ignore[CODE] reason`, on or above any line of a finding."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import get_args

from msgspec import Struct

from contractlint.comments import find_comments, without_comments
from contractlint.errors import suggestion
from contractlint.excuses.coverage import Coverage
from contractlint.findings import Code, Finding, Location
from contractlint.source import Source, Span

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
    lines: range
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

    def covers(self, location: Location) -> bool:
        # A location in a past revision has the same path, and other lines.
        return location.line in self.lines and location.source in (
            "",
            self.span.source.lines[location.line - 1],
        )


class Suppressions:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_path = {source.path: list(_parse(source)) for source in sources}

    def excuse(self, finding: Finding) -> bool:
        matching = [
            suppression
            for location in finding.locations
            for suppression in self._by_path.get(location.path, ())
            if suppression.code == finding.code and suppression.covers(location) and not suppression.fault
        ]
        for suppression in matching:
            suppression.used = True
        return bool(matching)

    def stale(self, coverage: Coverage) -> Iterator[Finding]:
        for path, suppressions in sorted(self._by_path.items()):
            seen: Counter[str] = Counter()
            for suppression in suppressions:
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
    code_lines: list[str] = []
    for comment in find_comments(source):
        for found in _DIRECTIVE.finditer(comment.text):
            code_lines = code_lines or without_comments(source).split("\n")
            span = source.span(comment.start + found.start("head"), comment.start + found.end("head"))
            # The rest of the line may hold only the comment's closing marker, which is no reason.
            reason = found["reason"].strip() if re.search(r"\w", found["reason"]) else ""
            lines = _reach(source, code_lines, source.position(span.start)[0])
            for code in dict.fromkeys(code.strip() for code in (found["codes"] or "").split(",")):
                yield Suppression(code, reason, span, lines)


def _reach(source: Source, code_lines: list[str], first: int) -> range:
    """Beside code, a comment is for that line. Alone, it reaches past comments and attributes to the next."""
    last = first
    while last < len(code_lines) and source.lines[last - 1].strip():
        if not _PREAMBLE.fullmatch(code_lines[last - 1].strip()):
            break
        last += 1
    return range(first, last + 1)
