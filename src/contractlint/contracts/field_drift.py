"""Words the drift of a field that some sides lack, or have under another name."""

from itertools import permutations

from msgspec.structs import replace

from contractlint.contracts.claims import Claim, clause, consensus, in_blame_order, names_of
from contractlint.contracts.conflicts import can_meet
from contractlint.contracts.disagreement import Account, Disagreement
from contractlint.contracts.renamed_fields import Renames
from contractlint.contracts.sides import Side
from contractlint.core.findings import Member
from contractlint.core.source import Span
from contractlint.shapes.model import Field
from contractlint.shapes.paths import format_path
from contractlint.shapes.selection import Missing, Slot

IN_OTHER_CASES = "the sides spell their fields in different cases"
_HELP_ON_CASE = "If the wire names are made outside the declaration, give that side a `rename`."
_HELP_ON_RENAME = "Use one name on every side, or give a side `rename` if its names change on the way."


def account_of_field(disagreement: Disagreement, renames: Renames) -> Account:
    account = _as_missing(disagreement)
    if fields := renames.fields_of(disagreement):
        account = _as_renamed(disagreement, account, fields)
    if any(isinstance(slot, Missing) and slot.in_other_case for slot in disagreement.slots.values()):
        return replace(account, mistake_kind=IN_OTHER_CASES, help=_HELP_ON_CASE)
    return account


def _as_missing(disagreement: Disagreement) -> Account:
    """The position of a claim is whether the side declares the field."""
    name = format_path((*disagreement.outer, *disagreement.path)[-1:])
    claims = in_blame_order(
        [
            Claim(side, declares, f"{'declares' if declares else 'lacks'} `{name}`", span)
            for side, (declares, span) in _who_declares(disagreement).items()
        ]
    )
    blamed = claims[0]
    gap = "declares fields that others lack" if blamed.position else "lacks fields that others declare"
    declaring = (
        conflict.writer if conflict.difference.about == "reader lacks" else conflict.reader
        for conflict in disagreement.conflicts
    )
    return Account(
        message=_message(disagreement, claims),
        claims=claims,
        facts={f"{claim.side.key} lacks it" for claim in claims if not claim.position},
        offenders={f"{side.key} declares it" for side in declaring},
        members=[
            Member(disagreement.field, tuple(claim.span.locate() for claim in claims if claim.position))
        ],
        cause=name,
        mistake_kind=f"{blamed.side.name} {gap}",
    )


def _who_declares(disagreement: Disagreement) -> dict[Side, tuple[bool, Span]]:
    votes: dict[Side, tuple[bool, Span]] = {}
    for conflict in disagreement.conflicts:
        difference = conflict.difference
        votes.setdefault(conflict.writer, (difference.about == "reader lacks", difference.written_at))
        votes.setdefault(conflict.reader, (difference.about == "writer lacks", difference.read_at))
    for side, slot in disagreement.slots.items():
        if isinstance(slot, Slot) and slot.declared:
            votes.setdefault(side, (True, slot.span))
    return votes


def _message(disagreement: Disagreement, claims: list[Claim]) -> str:
    """The side to mend comes first, and the worst effect follows."""
    having = [claim.side for claim in claims if claim.position]
    lacking = [claim.side for claim in claims if not claim.position]
    field = f"the field `{disagreement.field}`"
    if not having or not lacking:
        return f"{names_of(having or lacking)} have {field} in different members of a union"
    if claims[0].position:
        message = f"{clause(having, 'declares')} {field}, which {clause(lacking, 'lacks')}"
    else:
        message = f"{clause(lacking, 'lacks')} {field}, which {clause(having, 'declares')}"
    message += _effect_of_gap(disagreement)
    if respelled := next((conflict for conflict in disagreement.conflicts if conflict.difference.note), None):
        message += f"; {respelled.reader.name} spells it `{respelled.difference.note}`"
    return message


def _effect_of_gap(disagreement: Disagreement) -> str:
    conflicts = [
        conflict
        for conflict in disagreement.conflicts
        if not (conflict.writer.is_expectation or conflict.reader.is_expectation)
    ]
    for conflict in conflicts:
        slot = disagreement.slots[conflict.reader]
        if conflict.difference.about == "writer lacks" or (isinstance(slot, Missing) and slot.strict):
            return _refusal(conflict.writer, conflict.reader)
    return f", so {conflicts[0].reader.name} ignores its value" if conflicts else ""


def _refusal(writer: Side, reader: Side) -> str:
    return f", so {reader.name} refuses what {writer.name} sends"


def _as_renamed(disagreement: Disagreement, missing: Account, fields: dict[Side, Field]) -> Account:
    """Each name has a finding with its own id and facts. They read alike, and are shown as one."""
    claims = in_blame_order(
        [Claim(side, field.name, f"calls it `{field.name}`", field.span) for side, field in fields.items()]
    )
    old, new = str(consensus(claims)), str(claims[0].position)
    keeping = names_of(claim.side for claim in claims if claim.position == old)
    renaming = names_of(claim.side for claim in claims if claim.position == new)
    path = format_path((*disagreement.outer, *disagreement.path[:-1], old))
    # A comment may also stand on the type that lacks this name.
    places = tuple(claim.span.locate() for claim in missing.claims)
    return replace(
        missing,
        message=f"`{path}` in {keeping} is renamed to `{new}` in {renaming}{_effect_of_rename(fields)}",
        claims=claims,
        members=[Member(disagreement.field, places)],
        cause=" or ".join(sorted((old, new))),
        mistake_kind=f"{claims[0].side.name} has other names for fields",
        help=_HELP_ON_RENAME,
    )


def _effect_of_rename(fields: dict[Side, Field]) -> str:
    declared = [side for side in fields if not side.is_expectation]
    for writer, reader in permutations(declared, 2):
        is_missed = fields[writer].name != fields[reader].name and not fields[reader].optional
        if is_missed and can_meet(writer, reader):
            return _refusal(writer, reader)
    return ", so its value is lost"
