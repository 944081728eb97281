"""The names that the key of a read may be."""

import re
from collections.abc import Iterator
from itertools import islice, product

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.queries import is_from
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Literal, Origin, Result, Site, Text
from contractlint.ir.form import Member
from contractlint.notations.environment.keys import Keys
from contractlint.shapes.model import Const, Shape, String, Synonym, Unchecked, Unknown

ANY = "*"
"""Stands in a name for a stretch that is known only at run time."""
_TO_CAPITALS = ("upper", "toUpperCase", "to_uppercase", "to_ascii_uppercase")
_MAX_NESTING = 5
_MAX_NAMES = 2000


class Name(Struct, frozen=True):
    text: str
    span: Span
    is_synonym: bool = False
    """It is read too, but it is not the usual spelling."""
    caller: str = ""
    """The file that passes it to a wrapper, if one does."""

    @property
    def pattern(self) -> str:
        return f"^{'.*'.join(map(re.escape, self.text.split(ANY)))}$"

    def shape(self, writing: bool) -> Shape:
        """A name with a stretch that is not known may be any that fits the rest of it."""
        if ANY not in self.text:
            return (Synonym if self.is_synonym else Const)(self.span, self.text)
        reason = f"which variables {excerpt(self.span)} reads is known only at run time"
        if writing:
            return Unknown(self.span, reason)
        return Unchecked(self.span, String(self.span, patterns=(self.pattern,)), "refinement", reason=reason)


def names_of(tracer: Tracer, key: Origin, depth: int = 0) -> Iterator[Name]:
    for value, caller in Keys(tracer).values(key):
        names = _spelled(tracer, value, depth + 1) if depth < _MAX_NESTING else [Name(ANY, value.span)]
        yield from (replace(name, caller=name.caller or caller) for name in names)


def _spelled(tracer: Tracer, value: Origin, depth: int) -> Iterator[Name]:
    if isinstance(value, Literal) and isinstance(value.value, str):
        yield Name(value.value, value.span)
    elif isinstance(value, Text):
        yield from _joined(tracer, value, depth)
    elif isinstance(value, Result) and (text := _put_in_capitals(value.site)):
        yield from (replace(name, text=name.text.upper()) for name in names_of(tracer, text, depth))
    else:
        yield Name(ANY, value.span)


def _put_in_capitals(site: Site) -> Origin | None:
    if is_from(site.callee, "strings.ToUpper"):
        return site.argument(0)
    if isinstance(method := site.form.callee, Member) and callee_name(site.form) in _TO_CAPITALS:
        return site.frame.trace(method.target)
    return None


def _joined(tracer: Tracer, text: Text, depth: int) -> Iterator[Name]:
    choices = [list(names_of(tracer, part, depth)) or [Name("", text.span)] for part in text.parts]
    # The part that varies most is the one that a caller writes.
    varied = max(range(len(choices)), key=lambda index: len(choices[index]), default=0)
    ways = product(*choices)
    for way in islice(ways, _MAX_NAMES):
        span = way[varied].span if way and len(choices[varied]) > 1 else text.span
        caller = max((part.caller for part in way), default="")
        yield Name(re.sub(r"\*+", ANY, "".join(part.text for part in way)), span, caller=caller)
    if next(ways, None):
        yield Name(ANY, text.span)
