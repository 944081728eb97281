"""A group as a table: its declarations against their fields or values."""

from msgspec import Struct

from contractlint.audit.results import Group
from contractlint.contracts.sides import Side, read_side
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Array, Const, Foreign, Number, Probed, Shape, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import shape_kind, spell
from contractlint.shapes.selection import Slot, select
from contractlint.shapes.variants import field_names, members_of

_SHOWN_ALTERNATIVES = 6


class Row(Struct):
    """A field or a value across the declarations of a group."""

    name: str
    cells: list[str | None]
    """What each declaration says of it; None where it lacks it."""


def rows_of(project: Project, group: Group) -> list[Row]:
    """The declarations are read again, since only the page shows what agrees."""
    sides = [read_side(project, options) for options in group.declarations]
    slots = [side.stated for side in sides if isinstance(side.stated, Slot)]
    members = [member for slot in slots for member in members_of(normalize(slot.shape))]
    if names := dict.fromkeys(name for member in members for name in field_names(member)):
        return [Row(name, [_cell(side, name) for side in sides]) for name in names]
    listed = (side.writes for side in sides if isinstance(side.writes, Slot))
    values = {spell(value): value for slot in listed for value in landmarks(slot.shape).values}
    return [
        Row(text, ["yes" if judge(slot.shape, value).accepted else None for slot in slots])
        for text, value in values.items()
    ]


def _cell(side: Side, name: str) -> str | None:
    slot = select(side.stated, (name,))
    if not isinstance(slot, Slot):
        return None
    if not slot.declared:
        return "not checked"
    notes = ["optional"] * bool(slot.optional)
    notes += [f"default {spell(slot.default.value)}"] if slot.default and slot.default.known else []
    return ", ".join([_outline(slot.shape), *notes])


def _outline(shape: Shape, depth: int = 2) -> str:
    parts = list(dict.fromkeys(_word(option.shape, depth) for option in normalize(shape).options))
    hidden = len(parts) - _SHOWN_ALTERNATIVES
    return " | ".join([*parts[:_SHOWN_ALTERNATIVES], *[f"{hidden} more"] * (hidden > 0)]) or "never"


def _word(shape: Shape, depth: int) -> str:
    match shape:
        case Const(value=value):
            return spell(value)
        case Array(items=items) if depth:
            return f"[{_outline(items, depth - 1)}]"
        case Number(integer=True):
            return "integer"
        case Probed() if taken := [
            value for value in landmarks(shape).values if judge(shape, value).accepted
        ]:
            return " | ".join(map(spell, taken))
        case Foreign(name=name):
            return name
    return {Anything: "any", Probed: "checked in code", Unknown: "not read"}.get(type(shape)) or str(
        shape_kind(shape)
    )
