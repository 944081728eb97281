"""Turns conflicts between pairs of sides into one finding for each field and code, which lists all sides."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET

from contractlint.contracts.claims import locations
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.disagreement import Account, Disagreement
from contractlint.contracts.field_drift import account_of_field
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.proofs import best_proof
from contractlint.contracts.renamed_fields import Renames
from contractlint.contracts.sides import Side
from contractlint.contracts.value_drift import account_of_values
from contractlint.core.findings import Code, Finding
from contractlint.shapes.paths import FieldPath

_HELP: dict[Code, str] = {
    "value-drift": "List the same values everywhere, or name those left out on purpose in `ignore-values`.",
    "type-drift": "Give it one type everywhere; a side that only writes or reads can say so with `side`.",
    "nullable-drift": "Allow null on every side or on none.",
    "required-drift": "Make it optional on every side or on none.",
    "limit-drift": "State the same limits on every side, or accept the gap with `skip: [limit-drift]`.",
    "field-drift": "Declare the field on every side, or name it in `ignore` if it is left out on purpose.",
}


def drift_findings(
    sides: list[Side], outer: FieldPath, conflicts: Iterable[Conflict], ignores: Ignores | None = None
) -> Iterator[Finding]:
    groups: dict[tuple[FieldPath, Code], list[Conflict]] = {}
    for conflict in conflicts:
        groups.setdefault((conflict.difference.path, conflict.difference.code), []).append(conflict)
    renames = Renames(ignores or Ignores())
    for group in groups.values():
        disagreement = Disagreement(sides, outer, group)
        if disagreement.code == "field-drift":
            yield _finding(disagreement, account_of_field(disagreement, renames))
        else:
            yield _finding(disagreement, account_of_values(disagreement))


def _finding(disagreement: Disagreement, account: Account) -> Finding:
    proof = best_proof(disagreement.conflicts, account.claims[0].side)
    advice = account.help or _HELP[disagreement.code]
    if proof and proof.difference.slips_through:
        advice += f" The witness is a bad value, which {proof.reader.name} lets through."
    return Finding(
        code=disagreement.code,
        message=account.message,
        locations=locations(account.claims),
        subject=(disagreement.field,),
        facts=tuple(sorted(account.facts)),
        details=tuple(sorted(account.facts | account.offenders)),
        drifted=tuple(account.members),
        field=disagreement.field or None,
        witness=proof.difference.witness(*disagreement.outer) if proof else UNSET,
        help=advice,
        mistake_kind=account.mistake_kind,
        cause=_cause(account),
    )


def _cause(account: Account) -> str:
    """Of two sides, either may be the cause. Against `expect` or a majority, only the odd one is."""
    claims = account.claims
    is_blame_clear = len(claims) > 2 or any(claim.side.is_expectation for claim in claims)
    return f"{account.cause} at {claims[0].span!r}" if is_blame_clear else account.cause
