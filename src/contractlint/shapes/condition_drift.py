"""Finds values that the writer allows and that a condition of the reader refuses."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.documents.nodes import Json
from contractlint.shapes.condition_trials import Trials
from contractlint.shapes.conditions import Condition, OverlapIndex, conditions_among, tags_of
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, not_understood
from contractlint.shapes.judging import judge, judge_option
from contractlint.shapes.model import Intersection, Object, Shape
from contractlint.shapes.normal import Option, checks_of, normalize
from contractlint.shapes.scalars import kind_of, shape_kind
from contractlint.shapes.verdicts import Marker, Sized
from contractlint.shapes.witnesses import build_witness

_CONTAINERS = ("object", "array", None)


def condition_differences(
    writer: Shape, reader: Shape, writing: Notation, reading: Notation
) -> list[Difference]:
    """The objects and arrays that the writer allows, and that a condition of the reader refuses."""
    conditions = conditions_of(reader)
    if not conditions:
        return []
    search = _Search(writer, reader, writing, reading)
    return [difference for condition in conditions for difference in search.refused_by(condition)]


def container_options(shape: Shape) -> list[Option]:
    """The alternatives that may be an object or an array."""
    return [option for option in normalize(shape).open if shape_kind(option.shape) in _CONTAINERS]


def conditions_of(shape: Shape) -> list[Condition]:
    return conditions_among(checks_of(container_options(shape)))


class _Search:
    def __init__(self, writer: Shape, reader: Shape, writing: Notation, reading: Notation) -> None:
        self._writer, self._reader = writer, reader
        self._writes_any_key = writing.kind == "schema"
        self._abstains_on = () if writing.has_limits and reading.has_limits else ("limit-drift",)
        self._options = container_options(writer)

    def refused_by(self, condition: Condition) -> list[Difference]:
        """A value that the writer allows, and that only this condition keeps the reader from taking."""
        trials = Trials(writes_any_key=self._writes_any_key)
        bases = [
            _outline(option.shape) for option in normalize(self._reader).open if condition in option.checks
        ]
        try:
            for option, value in self._candidates(condition, trials):
                code = condition.refusal(value)
                if code is None or code in self._abstains_on:
                    continue
                written, read = judge_option(option, value), judge(self._reader, value)
                if written.refused or read.accepted or _all_refuse(bases, value):
                    continue
                if written.accepted and read.refused:
                    at = option.shape.span
                    return [Difference(code=code, written_at=at, read_at=condition.span, probe=value)]
                trials.is_complete = False
        except Unreadable as error:
            return [not_understood(error.span or condition.span, error.message)]
        reason = "this keyword cannot be tried on all the values that the other side allows"
        return [] if trials.is_complete else [not_understood(condition.span, reason)]

    def _candidates(self, condition: Condition, trials: Trials) -> Iterator[tuple[Option, Json]]:
        for option in self._subject_to(condition):
            own = conditions_among(option.checks)
            if any(check.fingerprint == condition.fingerprint for check in own):
                continue
            clues = [check.clues for check in own]
            needs_search = condition.counterexamples is None
            for value in self._samples(option.shape, condition.counterexamples or [], trials):
                yield option, value
                # Another kind of condition may rule out the smallest counterexample, and allow a larger.
                refusing = [check for check in own if condition.refusal(value) and check.refusal(value)]
                needs_search |= bool(refusing) and not any(check.separates_alternatives for check in refusing)
            if needs_search:
                yield from ((option, v) for v in trials.containers(option.shape, [condition.clues], clues))

    def _subject_to(self, condition: Condition) -> Iterator[Option]:
        """The alternatives of the writer whose values may have to pass the condition."""
        readers = container_options(self._reader)
        holders = OverlapIndex([reader.shape for reader in readers if condition in reader.checks])
        for place, option in enumerate(self._options):
            # Two lists of alternatives that run side by side are compared in pairs.
            twin = readers[place] if len(readers) == len(self._options) else None
            if twin and condition not in twin.checks and _outward(twin.shape) == _outward(option.shape):
                continue
            if next(holders.places(option.shape), None) is not None:
                yield option

    def _samples(self, member: Shape, shapes: list[Shape], trials: Trials) -> Iterator[Json]:
        """The smallest objects and arrays that the writer shares with each shape."""
        for shape in shapes:
            both = Intersection(shape.span, (member, shape))
            for probe in (Marker.SOME_OBJECT, Sized(0), Sized(1)):
                value = build_witness((), both, probe)
                keys = value if kind_of(value) == "object" else ()
                if not isinstance(member, Object) or all(trials.may_hold(member, key) for key in keys):
                    yield value


def _all_refuse(options: list[Option], value: Json) -> bool:
    return all(judge_option(option, value).refused for option in options)


def _outward(shape: Shape) -> object:
    names = set(shape.fields) if isinstance(shape, Object) else None
    return shape_kind(shape), names, tags_of(shape)


def _outline(shape: Shape) -> Option:
    """What the comparison of fields and items has already answered for."""
    return Option(replace(shape, keys=None) if isinstance(shape, Object) else shape)
