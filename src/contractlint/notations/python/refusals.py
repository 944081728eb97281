"""Small checks that a library makes, and that a shape has no place for."""

from collections.abc import Callable

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Probe, Verdict


class Undecided(Struct, eq=False):
    """Code that may accept or refuse any value."""

    span: Span
    reason: str

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        return Verdict("undecided", self.span, self.reason)

    def hints(self, path: FieldPath) -> Hints:
        return Hints(self.span)


class TextLimit(Struct, eq=False):
    """A further test of a string."""

    span: Span
    allows: Callable[[str], bool]
    lengths: tuple[int, ...] = ()

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if isinstance(probe, str) and not self.allows(probe):
            return Verdict("refused", self.span, facet="limit")
        return Verdict("accepted", self.span)

    def hints(self, path: FieldPath) -> Hints:
        return Hints(self.span, lengths=list(self.lengths))
