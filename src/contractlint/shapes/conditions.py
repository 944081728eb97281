"""Tests on a whole value that no shape can express, such as JSON Schema's `if`, `not` and `contains`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.findings import Code
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.model import Anything, Intersection, Object, Refined, Shape, Union, remembered
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import shape_kind
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Verdict


class Clues(Struct):
    """All that a condition can tell values apart by. The search for a witness varies nothing else."""

    shapes: list[Shape] = []
    """What it holds the value itself against."""
    names: list[str] = []
    """The fields whose presence it tests."""
    keys: list[Shape] = []
    """What it holds any key against."""
    values: list[Shape] = []
    """What it holds the value under any key against."""
    sizes: list[int] = []


class Condition(ABC):
    """A validator that, unlike custom code, is fully known: if it cannot be settled, the check fails."""

    separates_alternatives = False
    """It only refuses values that fit several alternatives at once."""

    def __init__(self, span: Span) -> None:
        self.span = span

    @abstractmethod
    def refusal(self, value: Json) -> Code | None:
        """The kind of drift that its refusal of a value shows. Raises `Unreadable` if it cannot tell."""

    @cached_property
    @abstractmethod
    def clues(self) -> Clues: ...

    @abstractmethod
    def renamed(self, rename: Callable[[str], str]) -> "Condition":
        """The same test, where each field has another name."""

    @cached_property
    def fingerprint(self) -> Hashable:
        """Equal for conditions that are certain to refuse the same values."""
        return self

    @cached_property
    def counterexamples(self) -> list[Shape] | None:
        """Shapes that hold just the values that it refuses, if it can list them."""
        return None

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or isinstance(probe, Marker | Sized):
            return Verdict("accepted", self.span)
        try:
            code = self.refusal(probe)
        except Unreadable as error:
            return Verdict("undecided", error.span or self.span, error.message)
        is_limit = code == "limit-drift" and isinstance(probe, dict | list)
        return Verdict("refused" if code else "accepted", self.span, facet="limit" if is_limit else None)

    def hints(self, path: FieldPath) -> Hints:
        if path:
            return Hints()
        marks = landmarks(self._mentioned)
        multiples = [step * times for step in marks.steps for times in (1, 2, 3)]
        values = [*marks.values, *marks.formats, *multiples]
        return Hints(self.span, values, marks.bounds, marks.lengths, marks.patterns)

    @cached_property
    def _mentioned(self) -> Shape:
        return Union(self.span, tuple(self.clues.shapes))


def conditioned(shape: Shape, condition: Condition) -> Shape:
    """Unlike a refinement, a condition also binds the values that a shape only tolerates."""
    return Intersection(shape.span, (shape, Refined(shape.span, Anything(shape.span), condition)))


def conditions_among(checks: Iterable[object]) -> list[Condition]:
    return [check for check in checks if isinstance(check, Condition)]


class OverlapIndex:
    """Finds the alternatives that may share a value with a shape, without trying all of a wide union."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        values: dict[str, set[Hashable]] = {}
        for shape in shapes:
            for name, listed in tags_of(shape).items():
                values.setdefault(name, set()).update(listed)
        self._tag = max(values, key=lambda name: len(values[name]), default="")
        self._by_value: dict[Hashable, list[int]] = {}
        self._untagged: list[int] = []
        for place, shape in enumerate(shapes):
            if self._tag not in tags_of(shape):
                self._untagged.append(place)
            for value in tags_of(shape).get(self._tag, ()):
                self._by_value.setdefault(value, []).append(place)

    def places(self, shape: Shape) -> Iterator[int]:
        """Their places among the indexed shapes, in order."""
        near: Iterable[int] = range(len(self._shapes))
        if (values := tags_of(shape).get(self._tag)) is not None:
            tagged = (place for value in values for place in self._by_value.get(value, ()))
            near = sorted({*tagged, *self._untagged})
        return (place for place in near if _may_overlap(shape, self._shapes[place]))


def _may_overlap(first: Shape, second: Shape) -> bool:
    """False if two alternatives plainly share no value. Most members of a union differ in a kind or a tag."""
    if len({shape_kind(first), shape_kind(second)} - {None}) > 1:
        return False
    own, other = tags_of(first), tags_of(second)
    return not any(own[name].isdisjoint(other[name]) for name in own if name in other)


def tags_of(shape: Shape) -> dict[str, set[Hashable]]:
    """The values of each required field that lists them."""

    def gather() -> dict[str, set[Hashable]]:
        fields = shape.fields.values() if isinstance(shape, Object) else ()
        normals = {field.name: normalize(field.shape) for field in fields if not field.optional}
        return {name: set(normal.literals) for name, normal in normals.items() if normal.is_enumeration}

    return remembered(shape, "listed fields", gather)
