"""Tries the reader's code for whole objects, such as a model validator, on values that the writer allows.

Running code is slow, so values are made and judged only until each question has its answer.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, product

from msgspec import Struct
from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.conditions import Condition
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, not_understood
from contractlint.shapes.judging import field_named, judge
from contractlint.shapes.model import Const, Object, Shape
from contractlint.shapes.normal import checks_of, normalize
from contractlint.shapes.probe_values import landmarks, landmarks_of_hints, probes
from contractlint.shapes.scalars import JSON_KINDS
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.verdicts import Marker, Probe, Validator, Verdict
from contractlint.shapes.witnesses import Hop, build_witness, sample

_MAX_COMBINATIONS = 128
_MAX_VALUES_OF_A_FIELD = 24

_Changes = dict[str, Probe]
"""New values for some fields of the writer's smallest object."""


def refused_by_object_code(writer: Shape, reader: Shape, writing: Notation) -> Iterator[Difference]:
    """The fields that the code reads are varied, and the others keep one value."""
    options = [option for option in normalize(reader).open if isinstance(option.shape, Object)]
    for check in checks_of(options):
        if isinstance(check, Condition):
            continue
        names = list(check.hints(()).fields)
        for member in normalize(writer).shapes(Object) if names else ():
            for base in sample(member):
                if not _is_refused_by_other_fields(base, names, reader):
                    yield from _Search(check, names, member, base, writer, reader).differences(writing)


def _is_refused_by_other_fields(value: dict[str, Json], varied: list[str], reader: Shape) -> bool:
    """Then no change to the varied fields gets the value as far as the code."""

    def refuses(record: Object) -> bool:
        fields = ((field_named(record, name), item) for name, item in value.items() if name not in varied)
        return any(field and judge(field.shape, item).refused for field, item in fields)

    return all(
        isinstance(option.shape, Object) and refuses(option.shape) for option in normalize(reader).open
    )


class _Trial(Struct):
    """A value that the writer allows, and the reader's verdict on it."""

    value: dict[str, Json]
    verdict: Verdict

    @property
    def is_refused_by_code(self) -> bool:
        return self.verdict.refused and self.verdict.in_refinement


class _Search:
    """Tries one piece of code on one member of the writer's union."""

    def __init__(
        self, check: Validator, names: list[str], member: Object, base: Json, writer: Shape, reader: Shape
    ) -> None:
        self._check, self._member, self._base = check, member, base
        self._writer, self._reader = writer, reader
        self._varied = [name for name in names if name in member.fields]
        self._is_writer_known = all(
            code.fields is not None and code.fields.isdisjoint(names) for code in normalize(writer).unchecked
        )
        self._values_by_field: dict[str, list[Probe]] = {}
        self._tried: dict[str, _Trial | None] = {}

    def differences(self, writing: Notation) -> Iterator[Difference]:
        yield from islice(self._doubts(), 1)
        if not self._is_writer_known:
            return  # The writer's own code may rule out the same values.
        listed = list(self._listed_and_always_refused())
        yield from listed
        # A plain type cannot state how fields depend on each other, so it abstains on that.
        if not listed and writing.has_limits:
            yield from islice(self._refused_combinations(), 1)

    def _doubts(self) -> Iterator[Difference]:
        for trial in self._trials(self._all_changes()):
            verdict = trial.verdict
            if verdict.outcome == "undecided" and verdict.in_refinement:
                doubt = not_understood(verdict.span, verdict.message or "this cannot be evaluated")
                yield replace(doubt, about="custom code")

    def _refused_combinations(self) -> Iterator[Difference]:
        for trial in self._trials(self._all_changes()):
            if trial.is_refused_by_code:
                yield Difference(
                    code="limit-drift",
                    written_at=self._member.span,
                    read_at=trial.verdict.span,
                    probe=trial.value,
                    by_refinement=True,
                )

    def _listed_and_always_refused(self) -> Iterator[Difference]:
        for name in self._varied:
            for const in normalize(self._member.fields[name].shape).shapes(Const):
                if refusal := self._refusal_of(name, const.value):
                    yield Difference(
                        code="nullable-drift" if const.value is None else "value-drift",
                        written_at=const.span,
                        read_at=refusal.span,
                        probe=const.value,
                        by_refinement=True,
                        hops=(Hop(name, self._member),),
                    )

    def _refusal_of(self, name: str, value: Json) -> Verdict | None:
        """The code's verdict, if it refuses this value of a field beside all others, and takes some other."""
        refusal, takes_another = None, False
        companions = self._settings_beside(name)
        beside = [{name: value} | setting for setting in companions]
        for trial in self._trials(chain([{name: value}], beside, self._all_changes())):
            if trial.value.get(name, Marker.ABSENT) != value:
                takes_another |= trial.verdict.accepted
            elif trial.is_refused_by_code:
                refusal = refusal or trial.verdict
            else:
                return None
        return refusal if takes_another and self._was_tried_in_full(name, value) else None

    def _settings_beside(self, name: str) -> list[_Changes]:
        """Each value of each other field, and then all of those fields filled in at once."""
        others = {other: self._values_of(other) for other in self._varied if other != name}
        settings = [{other: value} for other, values in others.items() for value in values]
        filled = {other: value for other, values in others.items() for value in values if _is_given(value)}
        return [*settings, filled]

    def _was_tried_in_full(self, name: str, value: Json) -> bool:
        """Whether the code saw this value beside each other field, whose absence may be all it refuses."""
        values = (trial.value for trial in self._tried.values() if trial and trial.value.get(name) == value)
        # The code of a nested record may have refused it first.
        seen = [tried for tried in values if self._check.judge((), tried).refused]
        others = (other for other in self._varied if other != name)
        return all(any(_is_given(tried.get(other)) for tried in seen) for other in others)

    def _all_changes(self) -> Iterator[_Changes]:
        """Each value of each field comes first, since there may be too many combinations to try."""
        for name in self._varied:
            yield from ({name: value} for value in self._values_of(name))
        for values in islice(product(*map(self._values_of, self._varied)), _MAX_COMBINATIONS):
            yield dict(zip(self._varied, values, strict=True))

    def _trials(self, changes: Iterable[_Changes]) -> Iterator[_Trial]:
        for change in changes:
            key = repr(change)
            if key not in self._tried:
                self._tried[key] = self._try(change)
            if trial := self._tried[key]:
                yield trial

    def _try(self, changes: _Changes) -> _Trial | None:
        value = {name: item for name, item in (self._base | changes).items() if item is not Marker.ABSENT}
        if not judge(self._writer, value, coerce=False).accepted:
            return None
        verdict = judge(self._reader, value)
        # What the fields refuse on their own is found when they are compared.
        is_up_to_code = verdict.accepted or not self._check.judge((), value).accepted
        return _Trial(value, verdict) if is_up_to_code else None

    def _values_of(self, name: str) -> list[Probe]:
        if name not in self._values_by_field:
            self._values_by_field[name] = _values_to_try(self._check, self._member, name)
        return self._values_by_field[name]


def _is_given(value: Probe) -> bool:
    return value is not None and value is not Marker.ABSENT


def _values_to_try(check: Validator, member: Object, name: str) -> list[Probe]:
    slot = select(Slot(member, member.span), (name,))
    assert isinstance(slot, Slot)
    own, hinted = landmarks(slot.shape), landmarks_of_hints(check.hints((name,)))
    hinted.lengths.append(1)
    hinted.bounds.append(0)
    candidates = (probe for kind in JSON_KINDS for probe in probes(kind, own, hinted))
    written = (probe for probe in candidates if judge(slot.shape, probe, coerce=False).accepted)
    values = [build_witness((), slot.shape, probe) for probe in islice(written, _MAX_VALUES_OF_A_FIELD)]
    # No probe has the fields that a record requires.
    records = (found for record in normalize(slot.shape).shapes(Object) for found in sample(record))
    values += (record for record in records if record not in values)
    return [*values, Marker.ABSENT] if slot.optional else values
