"""The names that the key of a read may be. A parameter is followed to each caller, as a wrapper needs."""

import re
from collections.abc import Iterator
from itertools import islice, product

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.calling import parameter_value
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.search import callers, through_callers
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Argument, Attribute, Literal, Origin, Text, alternatives
from contractlint.shapes.model import Const, Shape, String, Synonym, Unchecked, Unknown

ANY = "*"
"""Stands in a name for a stretch that is known only at run time."""
_MAX_WRAPPERS = 4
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
    for option in alternatives(key):
        if isinstance(option, Literal) and isinstance(option.value, str):
            yield Name(option.value, option.span)
        elif isinstance(option, Text):
            yield from _joined(tracer, option, depth)
        elif depth < _MAX_WRAPPERS and (passed := _passed(tracer, option)):
            for value, caller in passed:
                names = names_of(tracer, value, depth + 1)
                yield from (replace(name, caller=name.caller or caller) for name in names)
        elif not is_absent(option):
            yield Name(ANY, option.span)


def _passed(tracer: Tracer, origin: Origin) -> list[tuple[Origin, str]]:
    """Each value, with the file that passes it."""
    if isinstance(origin, Argument) and origin.frame.closure:
        # A wrapper may have more callers than one choice of origins holds.
        frames = callers(tracer, origin.frame.closure)
        return [
            (parameter_value(origin.parameter, frame), (frame.caller or frame).code.span.source.path)
            for frame in frames
        ]
    followed = through_callers(tracer, origin) if isinstance(origin, Attribute) else origin
    return [] if followed is origin else [(followed, "")]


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
