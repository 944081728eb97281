"""What makes an audit doubt a difference, whichever evidence paired the two declarations."""

from contractlint.audit.effects import Case, Effect
from contractlint.audit.evidence.table import STATED, breaks
from contractlint.endpoints.naming import definition_at
from contractlint.ir.form import ClassOf
from contractlint.project.checkout import Project
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.rewriting import camel_case, snake_case

_CODECS = frozenset({"to_dict", "from_dict", "to_json", "from_json"})


def is_sure(project: Project, case: Case, unread: set[FieldPath]) -> bool:
    """Code that was not understood, at one of the paths in `unread`, may convert all that lies below it."""
    path = case.difference.path
    is_understood = unread.isdisjoint(path[:depth] for depth in range(len(path)))
    return is_understood and breaks(case) and not _writes_its_own_json(project, case)


def _writes_its_own_json(project: Project, case: Case) -> bool:
    """The fields of such a Python class are only attributes. Its values are written as they are."""
    difference = case.difference
    places = (difference.written_at, difference.read_at) if case.effect is not Effect.VALUE else ()
    holders = (definition_at(project, place) for place in places if place.source.path.endswith(".py"))
    classes = (holder.form for holder in holders if holder and "BaseModel" not in holder.derives_from)
    members = (member for one in classes if isinstance(one, ClassOf) for member in one.definitions)
    return any(member.name in _CODECS for member in members)


def lacked_spellings(case: Case) -> list[str]:
    """How a party would spell the value or field that it lacks, if it converted it or meant to omit it.

    There are none where the code itself says that the two are alike, or a close copy refuses the value.
    """
    name, probe = (case.difference.path or ("",))[-1], case.difference.probe
    if case.pair.evidence in STATED:
        return []
    if case.effect is Effect.VALUE and isinstance(probe, str):
        is_close = case.pair.is_exact or case.pair.is_close
        return [] if is_close and case.lacker.kind == "parser" else [probe]
    if case.effect is Effect.FIELD and isinstance(name, str):
        return [name, snake_case(name), camel_case(name)]
    return [name] if case.effect is Effect.SPELLING and isinstance(name, str) else []


def lacks_majority(cases: list[Case]) -> bool:
    """One of several sibling SDKs may have a field for itself. One that alone lacks it has missed it."""
    if not all(one.effect is Effect.FIELD and one.pair.evidence == "mirrors" for one in cases):
        return False
    is_minority = len({one.holder for one in cases}) < len({one.lacker for one in cases})
    return is_minority and all(one.pair.is_in_code for one in cases)


def is_loose(case: Case) -> bool:
    """Even a close copy takes only the fields and values that it needs, and may add states of its own."""
    is_telling = case.effect < Effect.NULL
    if case.effect is Effect.VALUE:
        is_telling = case.is_renamed or (case.holder.is_erased and case.lacker.kind == "parser")
    is_likeness = case.pair.evidence in ("mirrors", "values")
    return is_likeness and not (case.pair.is_close and (is_telling or not case.pair.is_in_code))
