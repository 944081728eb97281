"""How likely a true difference between two declarations is to be a bug, from 0 to 1."""

from contractlint.audit.names import Likeness, fold
from contractlint.audit.pairing import Pair, is_evident
from contractlint.rules.contracts.pairs import Conflict
from contractlint.rules.contracts.sides import Side
from contractlint.shapes.model import Const, Foreign, Object, Probed
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.probing import landmarks
from contractlint.shapes.scalars import Kind, is_fraction, kind_of
from contractlint.shapes.selection import Slot, select

CONFIDENT = 0.5
_DOUBTFUL = 0.25


def certainty(pair: Pair) -> float:
    """That the two state one contract, and were written to be the same."""
    if pair.is_linked:
        return 1.0
    first, second = pair.first, pair.second
    by_name = {Likeness.SAME: 0.75, Likeness.SIMILAR: 0.55}.get(pair.names, 0.4)
    certain = min(1.0, by_name + 0.3 * pair.overlap) * (1 if is_evident(pair) else 0.6)
    if first.language != second.language:
        return certain
    # Within one language a type can be imported, so two declarations are more often two things.
    is_plain = {first.kind, second.kind} <= {"type", "values"}
    is_whole = first.part == second.part == "whole"
    is_mirror = is_plain and first.kind != second.kind and first.path == second.path
    if pair.names != Likeness.SAME:
        return certain * (0.9 if is_whole and first.notation != second.notation and not is_plain else 0.5)
    if (first.is_private or second.is_private) and first.path != second.path:
        return certain * 0.45
    if is_mirror or not (is_plain or first.notation == second.notation):
        return certain
    return certain * (0.8 if first.package != second.package else 0.48)


def weigh(conflict: Conflict, pair: Pair) -> float:
    return certainty(pair) * _Weighing(conflict, pair).weight()


class _Weighing:
    def __init__(self, conflict: Conflict, pair: Pair) -> None:
        self._pair = pair
        self._writer, self._reader, self._difference = conflict.writer, conflict.reader, conflict.difference
        self._path = self._difference.path
        self._written = _slot(self._writer, self._path, writing=True)
        self._read = _slot(self._reader, self._path)
        self._writing, self._reading = (
            side.declaration.notation.kind for side in (self._writer, self._reader)
        )

    def weight(self) -> float:
        name = self._path[-1] if self._path else ""
        if self._surroundings() < 0.5 or (isinstance(name, str) and name.startswith("_")):
            return _DOUBTFUL / 2
        # An enum has only its values; whether a field of it may be null or absent is that field's affair.
        if self._pair.first.form == "enum" and self._difference.code not in ("value-drift", "default-drift"):
            return _DOUBTFUL / 2
        # A validator that lets more through than its type is only lax.
        if self._writing == "validator" and not (
            self._difference.code == "value-drift" and self._is_listed()
        ):
            return _DOUBTFUL / 2
        weight: float = getattr(self, f"_{self._difference.code.removesuffix('-drift')}")()
        return weight

    def _surroundings(self) -> float:
        """The least overlap of fields on the way down. Where it is low, one name holds two things."""
        least = 1.0
        for length in range(1, len(self._path)):
            if isinstance(self._path[length], str):
                least = min(least, self._overlap(self._path[:length]))
        return least

    def _overlap(self, path: FieldPath) -> float:
        slots = [_slot(side, path) for side in (self._writer, self._reader)]
        normals = [normalize(slot.shape) for slot in slots if slot]
        if len(normals) < 2 or any(normal.shapes(Probed) for normal in normals):
            return 1.0
        ours, theirs = (
            {fold(name) for each in normal.shapes(Object) for name in each.fields} for normal in normals
        )
        return len(ours & theirs) / len(ours | theirs) if ours and theirs else 1.0

    def _is_listed(self) -> bool:
        """The value is one that the writer names, and not one of an open type."""
        if self._difference.about != "probe" or not self._written or isinstance(self._difference.probe, bool):
            return False
        return self._difference.probe in landmarks(self._written.shape).values

    def _value(self) -> float:
        if not self._is_listed() or not self._read or not self._written:
            return _DOUBTFUL
        ours, theirs = (
            {repr(value) for value in landmarks(slot.shape).values if value is not None}
            for slot in (self._written, self._read)
        )
        shared = len(ours & theirs)
        is_respelled = self._pair.names == Likeness.SAME and _same_but_for_case(ours, theirs)
        if not theirs or not (shared or is_respelled or len(ours) == len(theirs) == 1):
            return _DOUBTFUL
        # A list of half the values or fewer is a chosen subset.
        return 0.4 if theirs < ours and len(theirs) * 2 <= len(ours) and len(ours) > 2 else 1.0

    def _default(self) -> float:
        return _DOUBTFUL if self._difference.about == "reader lacks" else 0.95

    def _type(self) -> float:
        difference = self._difference
        if difference.about == "anything" or difference.note or is_fraction(difference.probe):
            return _DOUBTFUL
        if not self._written or not self._read:
            return _DOUBTFUL
        written, read = normalize(self._written.shape), normalize(self._read.shape)
        if read.foreign or written.foreign or not _kinds(read) or _holds_code(read) or _holds_code(written):
            return _DOUBTFUL
        if read.shapes(Probed):
            return 0.8 if len(_kinds(written)) == 1 else _DOUBTFUL
        if _kinds(written).isdisjoint(_kinds(read)):
            return 0.8
        return 0.45 if kind_of(difference.probe) not in read.kinds else _DOUBTFUL

    def _required(self) -> float:
        if not self._written or not self._read or not self._written.declared:
            return _DOUBTFUL
        is_filled_in = self._written.default is not None or self._read.default is not None
        is_tag = len(normalize(self._read.shape).options) == 1 and bool(
            normalize(self._read.shape).shapes(Const)
        )
        # Go leaves out zero values, which says little about whether they occur.
        if is_filled_in or is_tag or self._writer.declaration.notation.name == "Go":
            return _DOUBTFUL
        return {"validator": 0.9, "parser": 0.7, "schema": 0.55}.get(self._reading, 0.45)

    def _nullable(self) -> float:
        if self._writer.declaration.notation.name == "Go" or not self._read:
            return _DOUBTFUL
        if self._written and any(code.kind == "transform" for code in self._written.passed):
            return _DOUBTFUL  # It has a serialiser of its own.
        if self._read.optional and self._writing == "parser":
            # Whether its encoder drops the null is not in the declaration; only a parser would refuse it.
            return 0.55 if self._reading == "parser" and self._read.default is None else _DOUBTFUL
        return {"validator": 0.6, "parser": 0.65, "schema": 0.55}.get(self._reading, 0.45)

    def _limit(self) -> float:
        if not self._written or not self._read:
            return _DOUBTFUL
        marks = landmarks(self._written.shape)
        if (
            len(marks.bounds + marks.lengths)
            >= len(landmarks(self._read.shape).bounds + landmarks(self._read.shape).lengths)
            > 0
        ):
            return 0.75
        return 0.55 if self._writing == self._reading == "parser" else _DOUBTFUL

    def _field(self) -> float:
        name, around = self._path[-1], self._path[:-1]
        lacker, holder = (self._reader, self._writer)
        if self._difference.about == "writer lacks":
            lacker, holder = holder, lacker
        near = _slot(lacker, around)
        others = [
            each for shape in (normalize(near.shape).shapes(Object) if near else ()) for each in shape.fields
        ]
        if isinstance(name, str) and fold(name) in map(fold, others):
            declared = (
                f.named_explicitly
                for side in (holder, lacker)
                if (s := _slot(side, around))
                for shape in normalize(s.shape).shapes(Object)
                for f in shape.fields.values()
            )
            return 0.85 if any(declared) else _DOUBTFUL
        held = _slot(holder, self._path)
        is_tag = (
            held is not None
            and len(normalize(held.shape).options) == 1
            and bool(normalize(held.shape).shapes(Const))
        )
        overlap = (
            self._overlap(around)
            if around and not isinstance(around[-1], Variant)
            else min(self._overlap(around), 1.0)
        )
        if (
            is_tag
            or overlap < 0.7
            or (held and (normalize(held.shape).foreign or _holds_code(normalize(held.shape))))
        ):
            return _DOUBTFUL
        is_refused = self._difference.about == "writer lacks" and self._reading != "type"
        return 0.72 if is_refused else 0.58


def _slot(side: Side, path: FieldPath, *, writing: bool = False) -> Slot | None:
    slot = select(side.writes if writing else side.stated, path)
    return slot if isinstance(slot, Slot) else None


def _kinds(normal: Normal) -> set[Kind | None]:
    return {*normal.kinds} - {"null"}


def _holds_code(normal: Normal) -> bool:
    """A handle or a client, which stands in for data and does not travel as it is."""
    fields = (field for shape in normal.shapes(Object) for field in shape.fields.values())
    return any(normalize(field.shape).shapes(Foreign) for field in fields)


def _same_but_for_case(ours: set[str], theirs: set[str]) -> bool:
    return not set(map(fold, ours)).isdisjoint(map(fold, theirs))
