"""One way in which a writer can produce what a reader does not take."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from contractlint.core.findings import Code
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.model import Shape, Unchecked, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Step
from contractlint.shapes.verdicts import Probe, Verdict
from contractlint.shapes.witnesses import MAX_WITNESS_DEPTH, Hop, build_witness


class Difference(Struct, eq=False, kw_only=True):
    code: Code
    written_at: Span
    read_at: Span
    probe: Probe | UnsetType = UNSET
    """The value that is written and refused; UNSET where the difference is not in what is accepted."""
    shape: Shape | None = None
    """The writer's shape that the probe belongs to."""
    about: Literal["probe", "any of its kind", "anything", "writer lacks", "reader lacks", "custom code"] = (
        "probe"
    )
    """What the probe stands for, or which side has no such field or default."""
    note: str = ""
    """Why something is unreadable, a type that has no JSON value, or the reader's spelling of a field."""
    skips: Unchecked | None = None
    """The custom code that was not evaluated, if this only reports that."""
    by_refinement: bool = False
    slips_through: bool = False
    """The other way round: the reader lets the probe through, and the writer's own notation refuses it."""
    hops: tuple[Hop, ...] = ()
    origin: "Difference | None" = None

    @property
    def path(self) -> FieldPath:
        return tuple(hop.step for hop in self.hops)

    def under(self, step: Step, writer: Shape, reader: Shape) -> "Difference":
        # What proves that a field goes unchecked is a value of the side that lacks it.
        hop = Hop(step, reader if self.slips_through else writer)
        return replace(self, hops=(hop, *self.hops), origin=self.origin or self)

    def witness(self, *outer: Step) -> Json | UnsetType:
        """A whole value that holds the probe, inside the bare steps of `outer`."""
        if self.probe is UNSET or len(self.hops) > MAX_WITNESS_DEPTH:
            return UNSET
        return build_witness((*map(Hop, outer), *self.hops), self.shape, self.probe)


def not_understood(span: Span, reason: str, code: Code = "unreadable") -> Difference:
    return Difference(code=code, written_at=span, read_at=span, note=reason)


def unknown_parts(shape: Shape) -> list[Difference]:
    """The alternatives of a shape that are not understood."""
    return [not_understood(part.span, part.reason, part.code) for part in normalize(shape).shapes(Unknown)]


def doubt_about(verdict: Verdict, *shapes: Shape) -> Difference:
    """Why one of the shapes could not decide. A refinement's doubt leaves the rest of the field checked."""
    for difference in (part for shape in shapes for part in unknown_parts(shape)):
        if difference.written_at == verdict.span:
            return difference
    difference = not_understood(verdict.span, verdict.message or "this cannot be evaluated")
    return replace(difference, about="custom code") if verdict.in_refinement else difference
