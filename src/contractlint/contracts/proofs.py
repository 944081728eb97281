"""Chooses the conflict whose witness a finding shows."""

from msgspec import UNSET

from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.shapes.judging import judge
from contractlint.shapes.selection import Missing, Slot
from contractlint.shapes.verdicts import Marker, Sized

_MAX_WITNESS_TRIES = 8


def best_proof(conflicts: list[Conflict], blamed: Side) -> Conflict | None:
    proofs = [conflict for conflict in conflicts if conflict.difference.probe is not UNSET]
    proofs.sort(
        key=lambda proof: (proof.difference.slips_through, blamed not in (proof.writer, proof.reader))
    )
    tried = proofs[:_MAX_WITNESS_TRIES]
    return next(filter(_is_borne_out, tried), None) or next(filter(_shows_the_place, tried), None)


def _is_borne_out(conflict: Conflict) -> bool:
    """Whether the whole witness is accepted on one side and refused on the other."""
    difference = conflict.difference
    taker, refuser = (
        (conflict.reader, conflict.writer) if difference.slips_through else (conflict.writer, conflict.reader)
    )
    if not difference.hops and (difference.probe is Marker.ABSENT or difference.code == "field-drift"):
        return True
    value = difference.witness()
    return (
        value is not UNSET
        and isinstance(taker.reads, Slot)
        and isinstance(refuser.reads, Slot)
        and not judge(taker.reads.shape, value).refused
        and judge(refuser.reads.shape, value).refused
    )


def _shows_the_place(conflict: Conflict) -> bool:
    """A value too large to build whole still shows where the difference is, unless the reader takes it."""
    difference, reader = conflict.difference, conflict.reader.reads
    if isinstance(difference.probe, Sized | list | dict) or difference.about == "reader lacks":
        return False
    value = difference.witness()
    if value is UNSET or not difference.hops or isinstance(reader, Missing):
        return True
    return not judge(reader.shape, value).accepted
