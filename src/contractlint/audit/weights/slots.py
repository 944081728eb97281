"""Questions about the place of a difference."""

from contractlint.audit.cases import Case, End
from contractlint.audit.names import fold
from contractlint.shapes.model import Const, Field, Foreign, Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Variant
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import Kind, spell
from contractlint.shapes.selection import Slot, select


def objects_at(end: End, path: FieldPath) -> list[Object]:
    slot = select(end.side.meant, path)
    return normalize(slot.shape).shapes(Object) if isinstance(slot, Slot) else []


def fields_at(end: End, path: FieldPath) -> list[Field]:
    return [field for shape in objects_at(end, path) for field in shape.fields.values()]


def overlap(case: Case, path: FieldPath) -> float:
    ours, theirs = ({fold(field.name) for field in fields_at(end, path)} for end in case.ends)
    return len(ours & theirs) / len(ours | theirs) if ours and theirs else 1.0


def is_flattened(case: Case, around: FieldPath) -> bool:
    """One side has a single loose record where the other has a union of exact ones."""
    path = around[:-1] if around and isinstance(around[-1], Variant) else around
    fewer, more = sorted(len(objects_at(end, path)) for end in case.ends)
    return fewer == 1 < more


def is_loosely_tagged(case: Case) -> bool:
    """On the way, a variant was paired with one of several because that one takes any tag."""
    path = case.difference.path
    return any(
        len(members := objects_at(end, path[:length])) > 1
        and any(step.tag in each.fields and normalize(each.fields[step.tag].shape).open for each in members)
        for length, step in enumerate(path)
        if isinstance(step, Variant)
        for end in case.ends
    )


def listed_values(slot: Slot) -> set[str]:
    values = landmarks(slot.shape).values
    return {spell(value) for value in values if value is not None and not isinstance(value, bool)}


def kinds(slot: Slot) -> set[Kind | None]:
    return normalize(slot.shape).kinds - {"null"}


def is_tag(slot: Slot) -> bool:
    normal = normalize(slot.shape)
    return len(normal.options) == 1 and bool(normal.shapes(Const))


def never_travels(slot: Slot) -> bool:
    """A date, a function, a handle that holds functions, or a generator's wrapper for a union."""
    normal = normalize(slot.shape)
    fields = (field for shape in normal.shapes(Object) for field in shape.fields.values())
    return bool(normal.foreign) or any(
        field.name == "actual_instance" or normalize(field.shape).shapes(Foreign) for field in fields
    )
