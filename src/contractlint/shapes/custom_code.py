"""Custom code in a comparison: reporting what was not evaluated, and trying code on whole objects."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.conditions import Condition
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, not_understood
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Const, Object, Shape, Unchecked
from contractlint.shapes.normal import normalize
from contractlint.shapes.probe_values import landmarks, landmarks_of_hints, probes
from contractlint.shapes.scalars import JSON_KINDS
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.verdicts import Marker, Probe, Validator, Verdict
from contractlint.shapes.walking import slots_holding
from contractlint.shapes.witnesses import Hop, build_witness, sample

_MAX_WHOLE_VALUES = 128
_MAX_VALUES_OF_A_FIELD = 24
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


def refused_by_object_code(writer: Shape, reader: Shape, writing: Notation) -> Iterator[Difference]:
    """Tries the reader's code for whole objects on values of the writer, varying the fields that it reads."""
    options = [option for option in normalize(reader).open if isinstance(option.shape, Object)]
    for check in dict.fromkeys(check for option in options for check in option.checks):
        names = [] if isinstance(check, Condition) else list(check.hints(()).fields)
        for member in normalize(writer).shapes(Object) if names else ():
            yield from _Trials(check, names, member, writer, reader).differences(writing)


class _Trials:
    def __init__(self, check: Validator, names: list[str], member: Object, writer: Shape, reader: Shape):
        self._member = member
        self._is_writer_known = all(
            code.fields is not None and code.fields.isdisjoint(names) for code in normalize(writer).unchecked
        )
        self._choices = {name: _choices(check, member, name) for name in names if name in member.fields}
        self._written: list[tuple[dict[str, Json], Verdict]] = []
        for value in self._values():
            if judge(writer, value, coerce=False).accepted:
                verdict = judge(reader, value)
                # What the fields refuse on their own is found when they are compared.
                if verdict.accepted or not check.judge((), value).accepted:
                    self._written.append((value, verdict))

    def _values(self) -> Iterator[dict[str, Json]]:
        """Each value of each field comes first, since there may be too many combinations to try."""
        for plain in sample(self._member):
            single = [{name: value} for name, values in self._choices.items() for value in values]
            combined = islice(product(*self._choices.values()), _MAX_WHOLE_VALUES)
            for changes in (*single, *(dict(zip(self._choices, row, strict=True)) for row in combined)):
                yield {name: value for name, value in (plain | changes).items() if value is not Marker.ABSENT}

    def differences(self, writing: Notation) -> Iterator[Difference]:
        for _, verdict in self._written:
            if verdict.outcome == "undecided" and verdict.in_refinement:
                doubt = not_understood(verdict.span, verdict.message or "this cannot be evaluated")
                yield replace(doubt, about="custom code")
                break
        if not self._is_writer_known:
            return  # The writer's own code may rule out the same values.
        refused = [(value, v) for value, v in self._written if v.refused and v.in_refinement]
        listed = list(self._listed_and_always_refused()) if refused else []
        yield from listed
        # A plain type cannot state how fields depend on each other, so it abstains on that.
        if refused and not listed and writing.has_limits:
            value, verdict = refused[0]
            yield Difference(
                code="limit-drift",
                written_at=self._member.span,
                read_at=verdict.span,
                probe=value,
                by_refinement=True,
            )

    def _listed_and_always_refused(self) -> Iterator[Difference]:
        for name in self._choices:
            shape = self._member.fields[name].shape
            for const in normalize(shape).shapes(Const):
                verdicts = [v for value, v in self._written if value.get(name, Marker.ABSENT) == const.value]
                others = (v for value, v in self._written if value.get(name, Marker.ABSENT) != const.value)
                is_refused = verdicts and all(v.refused and v.in_refinement for v in verdicts)
                if is_refused and any(verdict.accepted for verdict in others):
                    yield Difference(
                        code="nullable-drift" if const.value is None else "value-drift",
                        written_at=const.span,
                        read_at=verdicts[0].span,
                        probe=const.value,
                        by_refinement=True,
                        hops=(Hop(name, self._member),),
                    )


def _choices(check: Validator, member: Object, name: str) -> list[Probe]:
    slot = select(Slot(member, member.span), (name,))
    assert isinstance(slot, Slot)
    own, hinted = landmarks(slot.shape), landmarks_of_hints(check.hints((name,)))
    hinted.lengths.append(1)
    hinted.bounds.append(0)
    candidates = (probe for kind in JSON_KINDS for probe in probes(kind, own, hinted))
    written = (probe for probe in candidates if judge(slot.shape, probe, coerce=False).accepted)
    values = [build_witness((), slot.shape, probe) for probe in islice(written, _MAX_VALUES_OF_A_FIELD)]
    return [*values, Marker.ABSENT] if slot.optional else values
