"""Header names have no case, so the sides of a contract on headers are given one spelling of each."""

from msgspec.structs import replace

from contractlint.contracts.sides import Side, read_side
from contractlint.documents.nodes import Json
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Judged
from contractlint.shapes.normal import normalize
from contractlint.shapes.rewriting import Rename
from contractlint.shapes.selection import Missing, Slot
from contractlint.shapes.variants import field_names, members_of
from contractlint.shapes.verdicts import Verdict


def with_one_spelling(project: Project, sides: list[Side], field: str = "") -> list[Side]:
    """The spelling is that of `field`, or else that of the first side in code."""
    if not any(side.declaration.caseless for side in sides):
        return sides
    ordered = sorted(sides, key=lambda side: side.declaration.caseless)
    names = [field, *(name for side in ordered for name in _names(side.stated))]
    spellings = {name.lower(): name for name in reversed(names)}

    def respell(name: str) -> str:
        return spellings.get(name.lower(), name)

    respelled = [read_side(project, side.options, field, side.index, respell) for side in sides]
    for side in respelled:
        side.reads, side.writes = _caseless(side.reads, respell), _caseless(side.writes, respell)
    return respelled


def _names(slot: Slot | Missing) -> list[str]:
    members = members_of(normalize(slot.shape)) if isinstance(slot, Slot) else []
    return [name for member in members for name in field_names(member)]


def _caseless(slot: Slot | Missing, respell: Rename) -> Slot | Missing:
    """An example may spell the names in any case."""
    if isinstance(slot, Missing):
        return slot

    def decide(value: Json) -> Verdict:
        is_map = isinstance(value, dict)
        return judge(slot.shape, {respell(name): item for name, item in value.items()} if is_map else value)

    return replace(slot, shape=Judged(slot.shape.span, slot.shape, decide))
