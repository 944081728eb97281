"""`compare` and `show`: one contract or one declaration, with no config."""

import json
import os
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from contractlint.config.options import ContractOptions, DeclarationOptions
from contractlint.config.rule import Rule
from contractlint.contracts.sides import lacks, read_side
from contractlint.core.causes import merge_by_cause
from contractlint.core.errors import InputError, UsageError
from contractlint.core.findings import Finding, Location, Report
from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.documents.nodes import Json
from contractlint.project.checkout import Project
from contractlint.project.disk import git_top
from contractlint.project.paths import relative_to
from contractlint.shapes.export import to_json_schema
from contractlint.shapes.selection import Missing

COMMAND_LINE = "<arguments>"


def compare(
    root: str, references: Sequence[str], field: str | None = None, against: str | None = None
) -> Report:
    from contractlint.running import make_report, run_rule  # `show` runs no rule, and starts sooner without.

    if against and len(references) != 1:
        raise UsageError("`--against` compares one reference with its own past; give exactly one")
    if not against and len(references) < 2:
        raise UsageError("give two or more references, or one and `--against`")
    project, references = _project_of(root, references)
    declarations: list[str | DeclarationOptions] = [*references]
    if against:
        declarations.insert(0, DeclarationOptions(at=references[0], rev=against, side="producer"))
    options = ContractOptions(declarations=declarations, field=field or "")
    stated = Source(COMMAND_LINE, json.dumps(msgspec.to_builtins(options), indent=0, ensure_ascii=False))
    findings = run_rule(project, Rule("contracts", "compare", options, parse_json(stated, comments=False)))
    return make_report(
        project, [_seen_from(root, project, finding) for finding in merge_by_cause(findings)], 1
    )


def _seen_from(folder: str, project: Project, finding: Finding) -> Finding:
    """With paths from the folder that the references were relative to."""

    def moved(location: Location) -> Location:
        if location.path == COMMAND_LINE:
            argument = location.source[location.column - 1 :][: location.width].strip('"')
            return Location(COMMAND_LINE, 1, 1, location.label, len(argument), argument)
        path = relative_to(os.path.join(project.root, location.path), os.path.realpath(folder))
        return replace(location, path=path)

    return replace(finding, locations=tuple(map(moved, finding.locations)))


def show(root: str, reference: str) -> tuple[Json, list[Finding]]:
    """The schema is None if the reference leads nowhere; findings name each part that was not understood."""
    project, (reference,) = _project_of(root, [reference])
    named_at = Source(COMMAND_LINE, reference).line_span(1)
    try:
        side = read_side(project, DeclarationOptions(at=reference))
        slot = side.meant
        if isinstance(slot, Missing):
            raise lacks(side, slot)
        schema, unknown = to_json_schema(slot)
    except InputError as error:
        return None, [_seen_from(root, project, error.finding(named_at, reference))]
    except RecursionError:
        raise UsageError(f"{reference} is nested too deeply") from None
    findings = (
        Finding(
            code=part.code, message=part.reason, locations=(part.span.locate(),), subject=(repr(part.span),)
        )
        for part in unknown
    )
    return schema, [_seen_from(root, project, finding) for finding in findings]


def _project_of(folder: str, references: Sequence[str]) -> tuple[Project, list[str]]:
    """The repository around the references, so that their imports resolve from any working directory."""
    parts = [reference.partition("#") for reference in references]
    folder = os.path.realpath(folder)
    top = os.path.join(git_top(folder) or folder, "")
    paths = [os.path.normpath(os.path.join(folder, path)) for path, _, _ in parts]
    # A link in the checkout is left to the project, which does not follow it out.
    paths = [path if path.startswith(top) else os.path.realpath(path) for path in paths]
    try:
        root = os.path.commonpath([folder, *map(os.path.dirname, paths)])
    except ValueError:
        raise UsageError("the references must be on the drive of the working directory") from None
    root = git_top(root) or root
    relative = (relative_to(path, root) for path in paths)
    return Project(root), [path + mark + rest for path, (_, mark, rest) in zip(relative, parts, strict=True)]
