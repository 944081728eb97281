"""Runs an audit: index, group, compare, rank; then the cycles."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.audit.results import Audit
from contractlint.audit.scope import current_files, is_left_out
from contractlint.audit.workers import Progress, run_job
from contractlint.core.findings import Finding
from contractlint.project import cache
from contractlint.project.checkout import Project

_GROUPS_PER_WORKER = 16
_FEW_CONTRACTS = 20
"""Among more contracts than this, a few loose differences are what chance would give."""


def audit(project: Project, progress: Progress = lambda *_: None, *, everything: bool = False) -> Audit:
    """Without `everything`, groups that could give only doubtful findings are not formed."""
    name = "audit-all" if everything else "audit"
    if entry := cache.recall(project, name, Audit):
        return entry.value
    result = _audit(project, progress, everything)
    if project.use_cache:
        cache.store(project, name, cache.Cached(cache.observed(project), result))
    return result


def _audit(project: Project, progress: Progress, everything: bool) -> Audit:
    from contractlint.audit.assessment import assess
    from contractlint.audit.grouping import form_groups, homes_of
    from contractlint.audit.indexing import SUFFIXES, index
    from contractlint.audit.ranking import rank
    from contractlint.rules.calls import discover

    known = [path for path in project.files if path.endswith(SUFFIXES)]
    files = current_files(known)
    indexed = index(project, files, progress, everything=everything)
    entries = indexed.entries
    candidates = form_groups(entries, unsure_too=everything)
    job = partial(assess, homes_of(candidates), everything, len(candidates) <= _FEW_CONTRACTS)
    assessments = run_job(project, job, candidates, _GROUPS_PER_WORKER, progress, "Comparing")
    findings = rank(assessments)
    progress("Following imports", 0, 1)
    cycles, arcs = _cycles(project)
    progress("Linking calls", 0, 1)
    broken_calls, call_counts = discover(project)
    groups = [each.group for each in assessments if each.group]
    summary = {
        "files": len(files) - indexed.left_out,
        "declarations": len(entries) + len(indexed.sketches),
        "imports": project.counts["imports"],
        "groups": len(groups),
        "left_out": len(known) - len(files) + indexed.left_out,
        "unreadable": indexed.unreadable + sum(each.unreadable for each in assessments),
        **call_counts,
    }
    findings = sorted([*broken_calls, *findings, *cycles], key=lambda finding: finding.severity)
    return Audit(findings=findings, groups=groups, summary=summary, package_arcs=arcs)


def _cycles(project: Project) -> tuple[list[Finding], list[tuple[str, str, int]]]:
    from contractlint.imports.cycles import find_cycles
    from contractlint.imports.edges import Link
    from contractlint.imports.graph import ImportGraph
    from contractlint.imports.levels import ALL_BUT_DEV, Level, Nodes, arcs_of, default_kinds
    from contractlint.rules.cycles import cycle_finding

    graph = project.service(ImportGraph)
    imports = graph.imports_of(sorted(path for path in graph.files if not is_left_out(path)))

    def at(level: Level) -> Iterator[Finding]:
        cycles = find_cycles(project, imports, level, default_kinds(level))
        for cycle in sorted(cycles, key=lambda each: -len(each.members)):
            yield replace(cycle_finding(project, cycle, level), rule=f"no-{level}-cycles")

    findings = [*at("package"), *at("file")]
    graph.save()
    links = [
        Link(path, edge) for path, file in imports.items() for edge in file.edges if edge.kind in ALL_BUT_DEV
    ]
    arcs = arcs_of(Nodes(project, "package"), links)
    return findings, [(start, end, len(found)) for (start, end), found in sorted(arcs.items())]
