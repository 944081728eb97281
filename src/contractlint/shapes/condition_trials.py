"""Builds the objects and arrays on which conditions are tried.

Values that a condition's clues cannot tell apart are tried only once. So the search is usually exhaustive,
and finding no witness proves agreement. Where it had to stop short, it says so.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, product

from contractlint.core.budget import Budget
from contractlint.documents.nodes import Json
from contractlint.shapes.conditions import Clues, conditions_among
from contractlint.shapes.judging import item_shape, judge
from contractlint.shapes.model import Anything, Array, Object, Shape, String, Tuple, Union
from contractlint.shapes.normal import checks_of, normalize
from contractlint.shapes.probe_values import landmarks, probes
from contractlint.shapes.scalars import JSON_KINDS, value_key
from contractlint.shapes.selection import field_slot
from contractlint.shapes.variants import Member, arrays_of, field_names, members_of, rest_of
from contractlint.shapes.verdicts import Marker, Sized
from contractlint.shapes.witnesses import build_witness, sample

MAX_COMBINATIONS = 2_000
MAX_VALUES = 20_000
MAX_DEPTH = 4
MAX_SIZE = 1_000


class Mentions:
    """Some clues, and those of the conditions that their shapes hold."""

    def __init__(self, sources: Sequence[Clues]) -> None:
        self.objects: list[Object] = []
        self.arrays: list[Array | Tuple] = []
        self.clues = Clues()
        pending, seen = list(sources), set()
        while pending:
            clues = pending.pop(0)
            for part in Clues.__struct_fields__:
                getattr(self.clues, part).extend(getattr(clues, part))
            for normal in map(normalize, clues.shapes):
                self.objects += normal.shapes(Object)
                self.arrays += [*normal.shapes(Array), *normal.shapes(Tuple)]
                inner = conditions_among(checks_of(normal.open))
                pending += [condition.clues for condition in inner if condition not in seen]
                seen.update(inner)
        self.clues.keys += [shape.keys for shape in self.objects if shape.keys]
        self.clues.values += [shape.extra for shape in self.objects if shape.extra]

    def names(self) -> list[str]:
        named = (name for shape in self.objects for name in shape.fields)
        return list(dict.fromkeys((*self.clues.names, *named)))

    def shapes_at(self, name: str) -> list[Shape]:
        stated = [shape.fields[name].shape for shape in self.objects if name in shape.fields]
        return stated + self.clues.values

    def tests_other_keys(self) -> bool:
        """Whether a key that no clue names, or the value under it, can make a difference."""
        is_closed = any(shape.strict for shape in self.objects)
        tests_values = any(not normalize(shape).shapes(Anything) for shape in self.clues.values)
        return bool(self.clues.keys) or is_closed or tests_values

    def tests_presence(self, name: str) -> bool:
        return name in self.clues.names or any(
            not shape.fields[name].optional if name in shape.fields else shape.strict
            for shape in self.objects
        )


class Trials:
    def __init__(self, *, writes_any_key: bool) -> None:
        """A schema allows any key that it does not forbid; other notations write only those they declare."""
        self._writes_any_key = writes_any_key
        self._budget = Budget(MAX_VALUES)
        self._known_values: dict[Hashable, list[Json]] = {}
        self.is_complete = True

    def containers(
        self, writer: Shape, clues: Sequence[Clues], own: Sequence[Clues] = (), depth: int = 0
    ) -> Iterator[Json]:
        """Values of the writer's form. `own` are the clues of its own conditions, which some must pass."""
        wanted, known = Mentions(clues), Mentions([*clues, *own])
        normal = normalize(writer)
        for member in members_of(normal):
            yield from self._spend(self._objects(member, wanted, known, depth))
        for array in arrays_of(normal):
            yield from self._spend(self._arrays(array, known, depth))

    def may_hold(self, member: Member, name: str) -> bool:
        return self._place(member, name) is not None

    def _spend(self, values: Iterator[Json]) -> Iterator[Json]:
        for value in values:
            if not self._budget.try_spend():
                self.is_complete = False
                return
            yield value

    def _values(self, writer: Shape, shapes: list[Shape], depth: int) -> list[Json]:
        """One value that the writer allows for each way in which the shapes can judge it."""
        distinct = list({normalize(shape): shape for shape in shapes}.values())
        key = (normalize(writer), frozenset(map(normalize, distinct)), depth)
        if key not in self._known_values:
            self._known_values[key] = _any_value(writer, distinct) or self._find_values(
                writer, distinct, depth
            )
        return self._known_values[key]

    def _find_values(self, writer: Shape, shapes: list[Shape], depth: int) -> list[Json]:
        mentioned = Union(writer.span, tuple(shapes))
        marks = (landmarks(writer), landmarks(mentioned))
        candidates = [
            build_witness((), writer, probe) for kind in JSON_KINDS for probe in probes(kind, *marks)
        ]
        if not normalize(mentioned).kinds.isdisjoint(("object", "array")) or _clues_of(mentioned):
            if depth < MAX_DEPTH and self._budget.left > 0:
                candidates += self.containers(writer, [Clues(shapes=shapes)], _clues_of(writer), depth + 1)
            elif not normalize(writer).kinds.isdisjoint(("object", "array", None)):
                self.is_complete = False
        distinct: dict[tuple[str, ...], Json] = {}
        for value in candidates:
            verdict = judge(writer, value, coerce=self._writes_any_key)
            self.is_complete &= verdict.outcome != "undecided"
            if verdict.accepted:
                distinct.setdefault(tuple(judge(shape, value).outcome for shape in shapes), value)
        return [distinct[outcomes] for outcomes in sorted(distinct, key=lambda o: o.count("refused"))]

    def _place(self, member: Member, name: str) -> Shape | None:
        """What the writer may put under a key; None if it never writes that key."""
        slot = field_slot(member, name)
        if slot:
            return slot.shape
        is_open = self._writes_any_key and isinstance(member, Object) and not member.strict
        return Anything(member.span) if is_open else None

    def _choices(self, member: Member, name: str, known: Mentions, depth: int) -> list[Json]:
        place, slot = self._place(member, name), field_slot(member, name)
        values = self._values(place, known.shapes_at(name), depth) if place else []
        return values if slot and slot.optional is False else [Marker.ABSENT, *values]

    def _objects(self, member: Member, wanted: Mentions, known: Mentions, depth: int) -> Iterator[Json]:
        base = build_witness((), member, Marker.SOME_OBJECT)
        table = {
            name: _telling(name, self._choices(member, name, known, depth), known) for name in known.names()
        }
        fillers: list[dict[str, Json]] = []
        if _size(table) > MAX_COMBINATIONS:
            # What only the writer's own conditions ask for is then filled in, and not varied.
            fillers = _fillers(known, table)
            table = {name: table[name] for name in wanted.names()}
        seeds = [base] + [base | {n: v for n, v in filler.items() if n not in table} for filler in fillers]
        seeds = _distinct([{n: v for n, v in seed.items() if self.may_hold(member, n)} for seed in seeds])
        changes = self._other_keys(member, wanted, known, depth)
        for chosen in self._combinations(table):
            for seed in seeds:
                value = _present(seed | chosen)
                yield value
                yield from (_present(value | change) for change in changes)

    def _combinations(self, table: dict[str, list[Json]]) -> Iterator[dict[str, Json]]:
        """Those that depart least from the first choices come first, so that witnesses are small."""
        if not all(table.values()):
            return
        self.is_complete &= _size(table) <= MAX_COMBINATIONS
        first = {name: choices[0] for name, choices in table.items()}
        varied = [name for name, choices in table.items() if len(choices) > 1]
        yield from islice(
            (
                first | dict(zip(names, values, strict=True))
                for count in range(len(varied) + 1)
                for names in combinations(varied, count)
                for values in product(*(table[name][1:] for name in names))
            ),
            MAX_COMBINATIONS,
        )

    def _other_keys(
        self, member: Member, wanted: Mentions, known: Mentions, depth: int
    ) -> list[dict[str, Json]]:
        """Changes to the keys that no clue names. These are tested one at a time, or else counted."""
        sizes = known.clues.sizes
        if not (sizes or wanted.tests_other_keys()):
            return []
        fresh, named = self._fresh_keys(member, known, depth), set(wanted.names())
        changes = [
            {name: value}
            for name in dict.fromkeys((*field_names(member), *fresh))
            if name not in named
            for value in self._choices(member, name, known, depth)
            if value is not Marker.ABSENT
        ]
        return changes + self._many_keys(changes, fresh, max(sizes)) if sizes else changes

    def _fresh_keys(self, member: Member, known: Mentions, depth: int) -> list[str]:
        """Keys that the writer may use besides its fields, one for each way in which clues judge a key."""
        any_key = String(member.span)
        own_keys = member.keys if isinstance(member, Object) and member.keys else any_key
        keys = self._values(own_keys, [*known.clues.keys, any_key], depth)
        return (
            [key for key in keys if isinstance(key, str)] if rest_of(member) or self._writes_any_key else []
        )

    def _many_keys(self, single: list[dict[str, Json]], fresh: list[str], size: int) -> list[dict[str, Json]]:
        """Changes that add ever more keys, until there are more than `size`."""
        filled = {name: value for change in reversed(single) for name, value in change.items()}
        most = self._capped(size + 1)
        entries = list(reversed(filled.items()))
        entries += [
            (f"{key}{number}", filled[key]) for key in fresh if key in filled for number in range(most)
        ]
        return [dict(entries[:length]) for length in range(2, min(len(entries), most + len(filled)) + 1)]

    def _capped(self, size: int) -> int:
        self.is_complete &= size <= MAX_SIZE
        return min(size, MAX_SIZE)

    def _arrays(self, array: Array | Tuple, known: Mentions, depth: int) -> Iterator[Json]:
        shapes = (array, *known.arrays)
        fixed = max(len(shape.items) if isinstance(shape, Tuple) else 0 for shape in shapes)
        table = {}
        for index in range(fixed + 1):
            if place := item_shape(array, index):
                mentioned = filter(None, (item_shape(shape, index) for shape in known.arrays))
                table[index] = self._values(place, list(mentioned), depth)
        sizes = [*known.clues.sizes, *(size for shape in shapes for size in landmarks(shape).lengths)]
        lengths = {self._capped(size + step) for size in (1, fixed, *sizes) for step in (-1, 0, 1)}
        for length in sorted(lengths):
            if length >= 0 and judge(array, Sized(length)).accepted:
                yield from self._arrays_of_length(array, length, table, fixed, sizes)

    def _arrays_of_length(
        self, array: Array | Tuple, length: int, table: dict[int, list[Json]], fixed: int, sizes: list[int]
    ) -> Iterator[Json]:
        """`table` has the values for each of the `fixed` places, and after those for all further items."""
        places = [table.get(min(index, fixed), []) for index in range(length)]
        # Items that differ, for a writer whose items must be unique.
        plain = build_witness((), array, Sized(length))
        yield plain
        for index, choices in enumerate(places[: min(len(plain), fixed + 1)]):
            yield from ([*plain[:index], item, *plain[index + 1 :]] for item in choices)
        for head in self._combinations({str(index): place for index, place in enumerate(places[:fixed])}):
            for tail in _runs(table.get(fixed, []), length - len(head), sizes):
                yield [*head.values(), *tail]


def _any_value(writer: Shape, shapes: list[Shape]) -> list[Json]:
    """Where all the shapes are the writer's own, one value will do. Otherwise the list is empty."""
    if any(normalize(shape) is not normalize(writer) for shape in shapes):
        return []
    return [value for value in sample(writer) if judge(writer, value).accepted]


def _fillers(known: Mentions, table: dict[str, list[Json]]) -> list[dict[str, Json]]:
    """Sets of fields that may satisfy a condition: one for each clue, and one with all of them."""
    fillers = [value for shape in known.objects for value in sample(shape)]
    fillers += [{name: value} for name in known.clues.names for value in table[name][1:2]]
    return [*fillers, {name: value for filler in fillers for name, value in filler.items()}]


def _size(table: dict[str, list[Json]]) -> int:
    return math.prod(map(len, table.values()))


def _runs(items: list[Json], length: int, sizes: list[int]) -> Iterator[list[Json]]:
    """Lists of at most two different items. Past a tuple's places, only how often each occurs can matter."""
    if length == 0:
        yield []
        return
    counts = {count + step for count in (0, *sizes) for step in (-1, 0, 1)}
    for first, second in product(items, repeat=2):
        for count in [0] if first is second else sorted(count for count in counts if 0 < count < length):
            yield [first] * count + [second] * (length - count)


def _telling(name: str, choices: list[Json], known: Mentions) -> list[Json]:
    """Leaves out a value that every clue takes, where that is no different from absence."""
    clues = known.clues
    if len(choices) < 2 or choices[0] is not Marker.ABSENT or known.tests_presence(name):
        return choices
    is_plain = all(judge(shape, choices[1]).accepted for shape in known.shapes_at(name))
    return [choices[0], *choices[2:]] if is_plain and not (clues.sizes or clues.keys) else choices


def _clues_of(shape: Shape) -> list[Clues]:
    return [condition.clues for condition in conditions_among(checks_of(normalize(shape).open))]


def _present(value: dict[str, Json]) -> dict[str, Json]:
    return {name: item for name, item in value.items() if item is not Marker.ABSENT}


def _distinct(values: list[Json]) -> list[Json]:
    by_key: dict[Hashable, Json] = {value_key(value): value for value in values}
    return list(by_key.values())
