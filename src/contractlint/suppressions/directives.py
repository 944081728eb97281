"""The text of a suppression comment: `contractlint: ignore[CODE, CODE(NAME, NAME)] reason`."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import get_args

from msgspec import Struct

from contractlint.core.errors import suggestion
from contractlint.core.findings import Code
from contractlint.core.source import Source, Span
from contractlint.languages.comments import find_comments

STRING = r'"(?:\\.|[^"\\\n])*+"'
_NAMES = rf'\((?:{STRING}|[^")\n])*+\)'
# It must open a comment or one of its lines, so that prose may mention it.
_DIRECTIVE = re.compile(
    r"(?:^|(?<=[#/*!-]))[ \t]*+(?P<head>contractlint:[ \t]*+ignore\b"
    rf"(?:[ \t]*+\[(?P<codes>(?:{_NAMES}|[^\]\n])*+)\])?)(?P<reason>[^\n]*+)",
    re.MULTILINE,
)
_ITEM = re.compile(rf"(?:{STRING}|{_NAMES}|[^,])+")
_WITH_NAMES = re.compile(r"([\w-]+)\s*\((.*)\)")
_CODES = [code for code in get_args(Code) if code != "stale-exception"]


class Suppression(Struct, eq=False):
    """One code of one comment."""

    code: str
    names: list[str]
    """The values or fields that it is for, as written."""
    reason: str
    span: Span
    line: int

    @property
    def fault(self) -> str:
        if not self.code:
            return "it names no code"
        if self.code == "stale-exception":
            return "`stale-exception` cannot be suppressed"
        if self.code not in _CODES:
            return f"there is no code `{self.code}`{suggestion(self.code, _CODES)}"
        return "" if self.reason else "it gives no reason"


def parse_suppressions(source: Source) -> Iterator[Suppression]:
    for comment in find_comments(source):
        for found in _DIRECTIVE.finditer(comment.text):
            span = source.span(comment.start + found.start("head"), comment.start + found.end("head"))
            # The rest of the line may hold only the comment's closing marker, which is no reason.
            reason = found["reason"].strip() if re.search(r"\w", found["reason"]) else ""
            line = source.position(span.start)[0]
            for item in _items(found["codes"] or "") or [""]:
                named = _WITH_NAMES.fullmatch(item)
                code, names = (named[1], _items(named[2])) if named else (item, [])
                yield Suppression(code, names, reason, span, line)


def _items(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _ITEM.findall(text)))))


def unquoted(name: str) -> str:
    """Quotes are needed only around a name that holds a comma, a bracket or the like."""
    with suppress(ValueError):
        if re.fullmatch(STRING, name):
            return str(json.loads(name))
    return name


def spell_item(code: str, names: Iterable[str]) -> str:
    """What stands between the brackets of a comment that is for these names."""
    spelled = (
        name if re.fullmatch(rf"{STRING}|[\w.\[\]$*-]+", name) else json.dumps(name, ensure_ascii=False)
        for name in names
    )
    # A name must not close the comment that it stands in.
    return f"{code}({', '.join(spelled)})".replace("*/", "*\\/").replace("-->", "--\\u003e")
