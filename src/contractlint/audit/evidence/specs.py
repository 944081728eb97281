"""The operations of an OpenAPI document, and the handlers that answer at the same routes."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.evidence.calls import survey_of
from contractlint.audit.inventory import CONTAINED, Inventory
from contractlint.core.findings import Code, Finding
from contractlint.project.checkout import Project
from contractlint.project.memory import remember

RULE = "spec-meets-code"
_SERVED_SHARE = 0.6
"""A document with fewer of its operations in the code describes some other server."""
_EFFECTS: dict[Code, Effect] = {
    "value-drift": Effect.VALUE,
    "default-drift": Effect.DEFAULT,
    "required-drift": Effect.ABSENCE,
    "missing-endpoint": Effect.FIELD,
    "type-drift": Effect.FIELD,
    "field-drift": Effect.FIELD,
}


class Specs(Struct):
    findings: list[Finding] = []
    paths: list[str] = []
    operations: int = 0
    """How many were held to a handler."""
    unreadable: int = 0


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    specs = inventory.service(specs_of)
    inventory.counts.update(operations=specs.operations, unreadable=specs.unreadable)
    return ((finding, _EFFECTS.get(finding.code, Effect.LIMIT)) for finding in specs.findings)


def specs_of(inventory: Inventory) -> Specs:
    paths = [path for path in inventory.files if not inventory.home_of(path).language]
    return remember(inventory.project, "specs", Specs, partial(_judge, inventory.project, paths))


def _judge(project: Project, paths: list[str]) -> Specs:
    from contractlint.endpoints.matching import identity
    from contractlint.endpoints.servers.openapi import documents_among, read_document
    from contractlint.endpoints.spec import spec_findings

    specs, survey = Specs(), project.service(survey_of)
    if survey is None or not survey.endpoints:
        return specs
    served = {(endpoint.method, identity(endpoint.path)) for endpoint in survey.endpoints}
    compared: set[object] = set()
    for path in documents_among(project, paths):
        try:
            operations = read_document(project, path).fitted_to(
                endpoint.path for endpoint in survey.endpoints
            )
            routes = served.intersection((one.method, identity(one.path)) for one in operations)
            # The same document is often kept twice, as JSON and as YAML.
            if (
                routes
                and len(routes) >= _SERVED_SHARE * len(operations)
                and len(routes & compared) * 2 < len(routes)
            ):
                specs.findings += map(_weighed, spec_findings(survey, path, strict=False))
                specs.operations += len(routes)
                specs.paths.append(path)
                compared |= routes
        except CONTAINED:
            specs.unreadable += 1
    return specs


def _weighed(finding: Finding) -> Finding:
    """What is only left undocumented misleads nobody."""
    is_omission = any(fact.startswith("the code has it") for fact in finding.facts)
    is_doubtful = is_omission or finding.code not in _EFFECTS
    return replace(finding, rule=RULE, severity="warning" if is_doubtful else finding.severity)
