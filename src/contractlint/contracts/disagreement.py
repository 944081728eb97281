"""All the conflicts of one code at one field, and the account of them that a finding gives."""

from functools import cached_property

from msgspec import Struct

from contractlint.contracts.claims import Claim
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.core.findings import Member
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.selection import Missing, Slot, select


class Disagreement:
    """`sides` are all those of the contract, and `outer` is the path to the part that it compares."""

    def __init__(self, sides: list[Side], outer: FieldPath, conflicts: list[Conflict]) -> None:
        self.sides, self.outer, self.conflicts = sides, outer, conflicts
        self.code = conflicts[0].difference.code
        self.path = conflicts[0].difference.path
        self.field = format_path((*outer, *self.path))

    @cached_property
    def slots(self) -> dict[Side, Slot | Missing]:
        """What each side has at the field."""
        return {side: select(side.stated, self.path) for side in self.sides}


class Account(Struct, kw_only=True):
    """The parts of a finding that depend on the kind of drift. `Finding` explains most of them."""

    message: str
    claims: list[Claim]
    """In the order of blame."""
    facts: set[str]
    offenders: set[str]
    """The sides that have what others refuse or lack, so that a baseline notices one more of them."""
    members: list[Member]
    cause: str
    mistake_kind: str = ""
    help: str = ""
    """Empty where the usual advice for the code holds."""


def own_name(path: FieldPath) -> str:
    """The innermost field of a path, which is the same by whatever way its type is reached."""
    return next((step for step in reversed(path) if isinstance(step, str)), "")
