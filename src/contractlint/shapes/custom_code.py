"""Reports the custom code that a comparison met and could not evaluate."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.differences import Difference, not_understood
from contractlint.shapes.model import Shape, Unchecked
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.walking import slots_holding
from contractlint.shapes.witnesses import Hop

_STOCK_REASONS = {
    "refinement": "custom code that is not evaluated may refuse more",
    "transform": "custom code that is not evaluated may change what is written",
    "before-validator": "custom code that is not evaluated may change what is read",
}


def unevaluated(codes: Iterable[Unchecked]) -> Iterator[Difference]:
    """One doubt for each piece of code, under each field that it is known to touch."""
    for code in codes:
        if code.kind != "fallback":
            doubt = not_understood(code.span, code.reason or _STOCK_REASONS[code.kind])
            doubt = replace(doubt, about="custom code" if code.kind == "refinement" else "probe", skips=code)
            if code.fields is None:
                yield doubt
            for name in sorted(code.fields or ()):
                yield replace(doubt, hops=(Hop(name),))


def unevaluated_against(shape: Shape, other: Shape) -> Iterator[Difference]:
    """Code that touches only fields which the other side lacks has no bearing on the comparison."""
    for doubt in unevaluated(normalize(shape).unchecked):
        if isinstance(select(Slot(other, other.span), doubt.path), Slot):
            yield doubt


def unevaluated_around(codes: Iterable[Unchecked]) -> Iterator[Difference]:
    """The code on the objects around a field that touches it."""
    return (replace(doubt, hops=()) for doubt in unevaluated(codes))


def unevaluated_for_example(slot: Slot, example: Json) -> Iterator[Difference]:
    yield from unevaluated_around(slot.passed)
    for path, inner in slots_holding(slot, example):
        for doubt in unevaluated(normalize(inner.shape).unchecked):
            yield replace(doubt, hops=(*map(Hop, path), *doubt.hops))
