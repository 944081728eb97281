"""An OpenAPI document that a server enforces, held to the handlers behind it."""

from collections.abc import Iterator

from msgspec import UNSET

from contractlint.core.findings import Finding
from contractlint.endpoints.links import name_of
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.survey import Survey
from contractlint.shapes.descriptions import describe_refused
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import format_path
from contractlint.shapes.scalars import value_key


def guard_findings(survey: Survey) -> Iterator[Finding]:
    """A word that a handler lists for a field of the body, and the document refuses, can never reach it."""
    for endpoint, guard in survey.enforced.items():
        taken, allowed = endpoint.exchange.body, guard.exchange.body
        if taken and allowed:
            comparison = Mismatches(taken.notation, allowed.notation, extras=False, loose=False)
            for mismatch in filter(_is_of_handled_word, comparison.between(taken.reads, allowed.reads)):
                yield _finding(endpoint, mismatch)


def _is_of_handled_word(mismatch: Mismatch) -> bool:
    """One beside values of another kind is there on purpose. An enum may be borrowed, and wider."""
    probe = mismatch.difference.probe
    if mismatch.kind != "value" or mismatch.written is None or probe is UNSET or not isinstance(probe, str):
        return False
    written = normalize(mismatch.written.shape)
    return value_key(probe) in written.literals and bool(written.kinds - {"string", "null"})


def _finding(endpoint: Endpoint, mismatch: Mismatch) -> Finding:
    difference = mismatch.difference
    field, value = format_path(difference.path), describe_refused(difference)
    return Finding(
        code=difference.code,
        message=f"{name_of(endpoint)} takes {value} as `{field}`, which its enforced document refuses",
        locations=(
            difference.read_at.locate(f"does not allow {value}"),
            difference.written_at.locate(f"takes {value}"),
        ),
        subject=("guard", name_of(endpoint), field),
        field=field,
        witness=difference.witness(),
        help="Allow the same values on both sides.",
    )
