"""The files that a boundary is about. With `each`, the rule is stated anew for each folder."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import BoundaryOptions, Strings, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding
from contractlint.project.checkout import Project
from contractlint.project.globs import is_exception, starting_at
from contractlint.rules.import_scope import importers, importers_of_rule
from contractlint.rules.scope import Scope


class Area(Struct):
    """A part of the project in which a boundary holds on its own."""

    rule: Rule[BoundaryOptions]
    """Its globs start at the root."""
    folder: str | None
    """None for a rule without `each`."""
    files: list[str]


def areas_of(
    project: Project, rule: Rule[BoundaryOptions], folders: list[str] | None
) -> tuple[list[Area], list[Finding]]:
    areas, findings = [], []
    for folder in [None] if folders is None else folders:
        local = rule if folder is None else _starting_at(folder, rule)
        scope = _scope(project, local)
        areas.append(Area(local, folder, scope.files))
        findings += scope.findings
    if folders:
        findings = _in_every_folder(findings, len(folders))
    if not any(area.files for area in areas):
        if not findings:
            raise UsageError(f"no file of `from` is in a layer of `{rule.name}`", rule.span("from"))
    elif folders:
        findings = [replace(finding, voids_rule=False) for finding in findings]
    return areas, findings


def layers_of(options: BoundaryOptions) -> dict[int, list[str]]:
    """The globs of each layer, by its place in the list. An exception beside the layers holds for all."""
    stated = dict(enumerate(map(listed, options.layers)))
    shared = {place: globs for place, globs in stated.items() if globs and all(map(is_exception, globs))}
    exceptions = [glob for globs in shared.values() for glob in globs]
    return {place: globs + exceptions for place, globs in stated.items() if place not in shared}


def _starting_at(folder: str, rule: Rule[BoundaryOptions]) -> Rule[BoundaryOptions]:
    def moved(globs: Strings) -> list[str]:
        return [starting_at(folder, glob) for glob in listed(globs)]

    options = rule.options
    layers: list[Strings] = list(map(moved, options.layers))
    local = replace(options, from_=moved(sources_of(options)), exclude=moved(options.exclude), layers=layers)
    return replace(rule, options=local)


def sources_of(options: BoundaryOptions) -> list[str]:
    """The globs of `from`. Exceptions alone leave all else."""
    globs = listed(options.from_)
    return [*globs, "**"] if globs and all(map(is_exception, globs)) else globs


def _scope(project: Project, rule: Rule[BoundaryOptions]) -> Scope:
    """A rule that has only layers is about the files that are in one."""
    options, scope = rule.options, importers_of_rule(project, rule)
    layered: set[str] = set()
    for place, globs in layers_of(options).items():
        spans = [(glob, rule.span("layers", place, index)) for index, glob in enumerate(globs)]
        layer = importers(project, rule, "layers", spans)
        layered.update(layer.files)
        scope.findings += layer.findings
    files = scope.files
    if options.layers and options.allow is None and not options.deny and options.entry is None:
        files = sorted(layered.intersection(files))
    distinct = {finding.subject: finding for finding in scope.findings}.values()
    voids = not scope.files or (bool(options.layers) and not layered)
    return Scope(files, [replace(finding, voids_rule=finding.voids_rule and voids) for finding in distinct])


def _in_every_folder(findings: list[Finding], folders: int) -> list[Finding]:
    """A folder may lack a layer, or hold no code. A glob is at fault only if it fits in no folder."""
    idle = [finding for finding in findings if finding.code == "unresolved"]
    counts = Counter(finding.locations[0] for finding in idle)
    first = {finding.locations[0]: finding for finding in reversed(idle)}
    others = ", nor in any other folder of `each`" if folders > 1 else ""
    return [finding for finding in findings if finding.code != "unresolved"] + [
        replace(first[place], message=first[place].message + others)
        for place, count in counts.items()
        if count == folders
    ]
