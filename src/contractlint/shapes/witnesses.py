"""Builds whole values: one that a shape allows, and one that holds a probe at a path."""

from collections.abc import Sequence

from msgspec import Struct

from contractlint.core.budget import Budget
from contractlint.documents.nodes import Json
from contractlint.shapes.judging import item_shape, judge, judge_option, required_fields
from contractlint.shapes.model import Array, Const, Object, Probed, Shape, Tuple, remembered
from contractlint.shapes.normal import Option, normalize
from contractlint.shapes.paths import Items, Step, Values, Variant
from contractlint.shapes.probe_values import Landmarks, hints_of, landmarks, probes
from contractlint.shapes.scalars import JSON_KINDS, Kind, kind_of, shape_kind, value_key
from contractlint.shapes.selection import field_slot, inside
from contractlint.shapes.verdicts import Marker, Probe, Sized

MAX_VALUES = 2_000
MAX_FIELDS = 256
"""An object that requires more is not filled in, or its findings would together grow with its square."""
MAX_PROBED_DEPTH = 6
MAX_WITNESS_DEPTH = 64


class Hop(Struct, frozen=True):
    """A step of a path, and the writer's shape that it is taken in. Without one, nothing is filled in."""

    step: Step
    within: Shape | None = None


class _NoValue(Exception):
    pass


def build_witness(hops: Sequence[Hop], shape: Shape | None, probe: Probe) -> Json:
    """`shape` is the writer's shape at the end of the path. Parts that cannot be filled in are left out."""
    sampler = _Sampler()
    try:
        value = sampler.concrete(shape, probe)
    except _NoValue:
        value = {} if kind_of(probe) == "object" else []
    for hop in reversed(hops):
        try:
            value = sampler.around(hop.step, hop.within, value)
        except _NoValue:
            value = sampler.around(hop.step, None, value)
    return None if value is Marker.ABSENT else value


def sample(shape: Shape) -> list[Json]:
    """A small value that the shape allows, in a list that is empty if none was found."""
    try:
        return [_Sampler().value(shape)]
    except _NoValue:
        return []


def refused_sample(shape: Shape, allowed_by: Shape | None = None) -> list[Json]:
    """A value that the shape refuses, in a list that is empty if none was found."""
    for kind in JSON_KINDS:
        for probe in probes(kind, landmarks(allowed_by) if allowed_by else Landmarks(), landmarks(shape)):
            if judge(shape, probe).refused and (not allowed_by or judge(allowed_by, probe).accepted):
                return [build_witness((), allowed_by, probe)]
    return []


class _Sampler:
    def __init__(self) -> None:
        self._budget = Budget(MAX_VALUES)
        self._entered: set[Shape] = set()

    def value(self, shape: Shape, kind: Kind | None = None, avoid: Sequence[Json] = ()) -> Json:
        if not self._budget.try_spend() or len(self._entered) > MAX_WITNESS_DEPTH // 2:
            raise _NoValue
        taken = set(map(value_key, avoid))
        # Null says least about a shape, so it comes last.
        for option in sorted(normalize(shape).options, key=lambda option: shape_kind(option.shape) == "null"):
            for probe in self._candidates(shape, option, kind, list(avoid)):
                if value_key(probe) not in taken and judge_option(option, probe).accepted:
                    try:
                        return self.concrete(option.shape, probe)
                    except _NoValue:
                        continue
        raise _NoValue

    def _candidates(self, shape: Shape, option: Option, kind: Kind | None, avoid: list[Json]) -> list[Probe]:
        own = shape_kind(option.shape)
        kinds = [
            candidate for candidate in JSON_KINDS if own in (candidate, None) and kind in (candidate, None)
        ]
        if isinstance(option.shape, Const):
            return [option.shape.value] if kinds else []
        return [probe for fitting in kinds for probe in probes(fitting, landmarks(shape), Landmarks(avoid))]

    def concrete(self, shape: Shape | None, probe: Probe) -> Json:
        if probe is Marker.ABSENT or not isinstance(probe, Marker | Sized):
            return probe
        options = normalize(shape).open if shape else []
        holder = next((option.shape for option in options if judge_option(option, probe).accepted), None)
        if holder in self._entered or (isinstance(holder, Probed) and len(holder.path) > MAX_PROBED_DEPTH):
            raise _NoValue
        if holder is None:
            return {} if probe is Marker.SOME_OBJECT else []
        self._entered.add(holder)
        try:
            if probe is Marker.SOME_OBJECT:
                return self._fields(holder, None)
            return self._items(holder, probe.length if isinstance(probe, Sized) else 0, {})
        finally:
            self._entered.remove(holder)

    def around(self, step: Step, within: Shape | None, value: Json) -> Json:
        match step:
            case Variant(tag, tag_value):
                return {**value, tag: tag_value} if isinstance(value, dict) else value
            case Items(index):
                return self._items(within, (index or 0) + 1, {index or 0: value})
            case Values():
                keys = within.keys if isinstance(within, Object) else None
                step = str(self.value(keys)) if keys else "key"
        return self._fields(within, step) | ({} if value is Marker.ABSENT else {step: value})

    def _fields(self, shape: Shape | None, but: str | None) -> dict[str, Json]:
        if not isinstance(shape, Object | Probed):
            return {}
        names = required_fields(shape) if isinstance(shape, Object) else hints_of(shape).fields
        if len(names) > MAX_FIELDS:
            raise _NoValue
        slots = {name: field_slot(shape, name) for name in names if name != but}
        return {
            name: self._part(slot.shape) for name, slot in slots.items() if slot and slot.optional is False
        }

    def _part(self, shape: Shape) -> Json:
        """The fields around a probe are the same in the witnesses of all of an object's findings."""
        if self._entered:
            return self.value(shape)
        for value in remembered(normalize(shape), "sample", lambda: sample(shape)):
            return value
        raise _NoValue

    def _items(self, shape: Shape | None, length: int, given: dict[int, Json]) -> list[Json]:
        if isinstance(shape, Probed):
            shape = _array_for(shape, length)
        if not isinstance(shape, Array | Tuple):
            return [given.get(index) for index in range(length)]
        is_unique = isinstance(shape, Array) and shape.unique
        items: list[Json] = []
        for index in range(max(length, shape.min_items if isinstance(shape, Array) else shape.required)):
            place = item_shape(shape, index)
            if index in given:
                items.append(given[index])
            elif items and isinstance(shape, Array) and not is_unique and index > len(given):
                items.append(items[-1])
            elif place:
                items.append(self.value(place, avoid=[*items, *given.values()] if is_unique else ()))
        return items


def _array_for(shape: Probed, least: int) -> Array:
    """An array that stands in for a validator, with the shortest length from `least` on that it takes."""
    lengths = sorted({least, least + 1, *hints_of(shape).lengths})
    fitting = (length for length in lengths if length >= least and judge(shape, Sized(length)).accepted)
    return Array(shape.span, inside(shape, Items()), next(fitting, least))
