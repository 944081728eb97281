"""How sure it is that a pair of declarations states one contract."""

from contractlint.audit.entries import Entry
from contractlint.audit.names import Likeness, is_generic
from contractlint.audit.pairing import Pair, is_evident


def certainty(pair: Pair) -> float:
    """That the two state one contract, and were written to be the same."""
    first, second = pair.first, pair.second
    if any(entry.is_stored or entry.takes_a_type for entry in (first, second)):
        return 0.3
    if pair.is_linked:
        return 1.0
    by_name = {Likeness.SAME: 0.75, Likeness.SIMILAR: 0.55}.get(pair.names, 0.4)
    certain = min(1.0, by_name + 0.3 * pair.overlap) * (1 if is_evident(pair) else 0.6)
    if any(map(_is_for_its_own_use, (first, second))):
        certain *= 0.45
    if first.language != second.language:
        return certain
    # Within one language a type can be imported, so two declarations are more often two things.
    is_plain = {first.kind, second.kind} <= {"type", "values"}
    is_companion = {first.notation, second.notation} == {
        "Pydantic",
        "Python",
    } and first.package == second.package
    is_restated = first.notation != second.notation and not is_plain and not is_companion
    if pair.names != Likeness.SAME or (is_generic(first.names[0]) and not is_restated):
        return certain * (
            0.9 if is_restated and first.form == "record" and first.part == second.part == "whole" else 0.5
        )
    if (first.is_private or second.is_private) and first.path != second.path:
        return certain * 0.45
    if is_restated or (is_plain and first.kind != second.kind and first.path == second.path):
        return certain
    return certain * (0.8 if first.package != second.package else 0.48)


def _is_for_its_own_use(entry: Entry) -> bool:
    """A private Python name, or a new name for what was not found: `type Run = Api["RunResponse"]`."""
    if entry.language == "python" and entry.at.partition("#")[2].startswith("_"):
        return True
    return entry.is_alias and entry.form == "record" and entry.language != "data"


def is_outdone(pair: Pair) -> bool:
    """One has a closer counterpart beside the other, as a client's `Run` has in `RunResponse`."""
    return not pair.is_linked and any(
        each.overlap > pair.overlap or (each.overlap == pair.overlap and each.is_qualified)
        for entry, other in ((pair.first, pair.second), (pair.second, pair.first))
        for each in entry.counterparts
        if each.home == (other.language, other.package) and each.at != other.at
    )
