"""The operations of an OpenAPI document, and the handlers that answer at the same routes."""

import posixpath
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.evidence.calls import survey_of
from contractlint.audit.folding import SPEC_RULE
from contractlint.audit.inventory import Inventory
from contractlint.core.findings import Code, Finding
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.pairing.catalog import CONTAINED
from contractlint.project.checkout import Project
from contractlint.project.memory import remember
from contractlint.shapes.names import folded

_SERVED_SHARE = 0.6
"""A document with fewer of its operations in the code describes some other server."""
_SET_BY_SERVERS = frozenset({"id", "createdat", "updatedat", "deletedat"})
_OMISSIONS = ("the code has it", "the code allows")
_EFFECTS: dict[Code, Effect] = {
    "value-drift": Effect.VALUE,
    "default-drift": Effect.DEFAULT,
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
    doubted: set[str] = set()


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

    specs = Specs()
    # One document is often kept twice, as JSON and as YAML.
    for path in {posixpath.splitext(path)[0]: path for path in documents_among(project, paths)}.values():
        try:
            survey = project.service(survey_of)
            code = [endpoint for endpoint in survey.endpoints if not endpoint.from_document]
            operations = read_document(project, path).fitted_to(one.path for one in code) if code else []
            routes = {(one.method, identity(one.path)) for one in operations}
            served = routes.intersection((one.method, identity(one.path)) for one in code)
            if served and len(served) >= _SERVED_SHARE * len(routes):
                known = {finding.id for finding in specs.findings}
                for finding in spec_findings(survey, path, strict=False):
                    if (weighed := _weighed(finding, path)).id not in known:
                        specs.findings.append(weighed)
                    if finding.severity != weighed.severity and not _is_harmless(finding):
                        specs.doubted.add(weighed.id)
                specs.operations += len(served)
                specs.paths.append(path)
        except CONTAINED:
            specs.unreadable += 1
    return specs


def _weighed(finding: Finding, path: str) -> Finding:
    """A document does harm where a client that follows it is refused, ignored, or given another default.

    What it only leaves out, also of its required fields, misleads little, and the fields of a handler's
    response are seldom all known.
    """
    is_on_a_response = finding.code == "field-drift" and finding.subject[-2] == "response"
    is_doubtful = is_on_a_response or finding.code not in _EFFECTS or _is_harmless(finding)
    severity = "warning" if is_doubtful else finding.severity
    # A document that has fallen behind is brought up to date at once, with its copies in other formats.
    folder = f"{posixpath.dirname(path)}/"
    kind = {"missing-endpoint": f"{folder} routes", "default-drift": ""}.get(finding.code, folder)
    return replace(finding, rule=SPEC_RULE, severity=severity, mistake_kind=kind)


def _is_harmless(finding: Finding) -> bool:
    is_omission = finding.facts and all(fact.startswith(_OMISSIONS) for fact in finding.facts)
    is_filled_in = any(fact.startswith("the default is {") for fact in finding.facts)
    return is_omission or is_filled_in or _is_taken_anyway(finding)


def _is_taken_anyway(finding: Finding) -> bool:
    """The server sets such a field itself, or has it from the path, or reads it in any case, as Go does."""
    name = (finding.field or "").rpartition(".")[2]
    if finding.code != "field-drift":
        return False
    is_recased = any(fact.lower().endswith(f"calls it `{name.lower()}`") for fact in finding.facts)
    is_in_go = any(place.path.endswith(GO_SUFFIX) for place in finding.locations)
    return folded(name) in _SET_BY_SERVERS or f"{{{name}}}" in finding.message or (is_recased and is_in_go)
