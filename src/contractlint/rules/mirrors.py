"""The `mirrors` section: declarations that share a name across some sets of files must agree."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import Aspect, DeclarationOptions, MirrorOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts.contract import Contract
from contractlint.contracts.ignores import Ignores
from contractlint.core.errors import InputError, Unreadable, Unresolved, UsageError
from contractlint.core.findings import NOT_CHECKED, Code, Finding
from contractlint.languages.table import language_of, open_module
from contractlint.pairing.clusters import clusters
from contractlint.pairing.listing import declared_names
from contractlint.pairing.names import stem
from contractlint.pairing.pairs import Pair
from contractlint.pairing.sides import Declared, Pairing, files_by_side, shared_names
from contractlint.project.checkout import Project
from contractlint.project.globs import is_exception
from contractlint.project.memory import remember

_ON_PRESENCE: tuple[Code, ...] = ("required-drift", "nullable-drift", "default-drift")
"""These tell of the field itself, and not of its values or its type."""


class _Listing(Struct):
    names: list[str] = []
    problems: list[Finding] = []


class _Outcome(Struct):
    """Of the declarations that share one name."""

    compared: int
    findings: list[Finding]
    idle_ignores: set[str]
    """The ids of the findings on those entries of `ignore` and `ignore-values` that hid nothing here."""


def check(project: Project, rule: Rule[MirrorOptions]) -> Iterator[Finding]:
    """What could not be read is a warning, which `check` counts, and lists only on request."""
    project.counts.setdefault("unread_in_mirrors", 0)
    sides = _sides(rule)
    if "*" in listed(rule.options.ignore):
        raise UsageError("`ignore` leaves out every field of this mirror", rule.span("ignore"))
    exceptions = [side for side in rule.options.sides if isinstance(side, str) and is_exception(side)]
    files = files_by_side(project, {index: side.at for index, side in sides.items()}, exceptions)
    if empty := [index for index in sides if not files[index]]:
        yield from (_names_no_file(rule, index, sides[index].at) for index in empty)
        return
    declared, problems = _declarations(project, rule, files)
    groups = shared_names(declared)
    excepted = {entry: _excepted(entry.removeprefix("!"), groups) for entry in listed(rule.options.except_)}
    kept = {key for entry, keys in excepted.items() if is_exception(entry) for key in keys}
    left_out = {key for keys in excepted.values() for key in keys} - kept
    outcomes = [
        remember(
            project,
            f"mirror {rule.name} {group!r}",
            _Outcome,
            partial(_compare, project, rule, sides, key, group),
            paths=[one.path for one in group],
        )
        for key, group in groups.items()
        if key not in left_out
    ]
    findings = _once_each([*problems, *(finding for outcome in outcomes for finding in outcome.findings)])
    project.counts["declarations"] += sum(outcome.compared for outcome in outcomes)
    unread = sum(finding.code in NOT_CHECKED for finding in findings)
    project.counts["unread_in_mirrors"] += unread
    yield from findings
    if not any(outcome.compared for outcome in outcomes):
        yield _pairs_nothing(rule, unread)
    elif not problems:
        yield from _stale_exceptions(rule, excepted)
        idle = set.intersection(*(outcome.idle_ignores for outcome in outcomes))
        yield from (finding for finding in _ignores(rule, sides, []).stale() if finding.id in idle)


def _sides(rule: Rule[MirrorOptions]) -> dict[int, DeclarationOptions]:
    """By their places in the list, where an entry that starts with `!` is no side."""
    stated = (DeclarationOptions(at=side) if isinstance(side, str) else side for side in rule.options.sides)
    sides = {index: side for index, side in enumerate(stated) if not side.at.startswith("!")}
    if len(sides) < 2:
        raise UsageError("a mirror needs two sides", rule.span("sides"))
    for index, side in sides.items():
        if "#" in side.at or side.match is not None or side.rev:
            message = "a side of a mirror is a glob of files; `#name`, `match` and `rev` need a contract"
            raise UsageError(message, rule.span("sides", index))
    return sides


def _declarations(
    project: Project, rule: Rule[MirrorOptions], files: dict[int, list[str]]
) -> tuple[list[Declared], list[Finding]]:
    declared, problems = [], []
    for index, paths in files.items():
        for path in paths:
            listing = remember(
                project, f"names {path}", _Listing, partial(_list, project, rule, path), paths=[path]
            )
            declared += [Declared(index, path, name) for name in listing.names]
            problems += listing.problems
    return declared, problems


def _list(project: Project, rule: Rule[MirrorOptions], path: str) -> _Listing:
    names: list[str] = []
    try:
        names = declared_names(project, path)
        module = open_module(project, path) if language_of(path) else None
        if module and (damage := module.syntax_error_over(len(module.source.text))):
            raise Unreadable("a syntax error may hide a declaration", damage)
    except InputError as error:
        return _Listing(names, [replace(error.finding(rule.span(), path), severity="warning")])
    return _Listing(names)


def _excepted(entry: str, groups: dict[str, list[Declared]]) -> list[str]:
    if "*" not in entry:
        return [stem(entry)] if stem(entry) in groups else []
    return [key for key, group in groups.items() if any(fnmatchcase(one.name, entry) for one in group)]


def _compare(
    project: Project,
    rule: Rule[MirrorOptions],
    sides: dict[int, DeclarationOptions],
    key: str,
    group: list[Declared],
) -> _Outcome:
    ignores = _ignores(rule, sides, [one.name for one in group])
    pairing = Pairing(project, sides, group)
    aspects: list[Aspect] = listed(rule.options.only)
    by_field: dict[str, list[Pair]] = {} if aspects else {"": pairing.pairs}
    for field, pair in pairing.parts(aspects):
        by_field.setdefault(field, []).append(pair)
    compared = chain(*by_field.values(), pairing.records() if "types" in aspects else ())
    findings = []
    for side, at, error in pairing.unread:
        error.message = f"{at} was not compared: {error.message}"
        findings.append(error.finding(rule.span("sides", side), at))
    for field, pairs in by_field.items():
        whole = f"{key}.{field}" if field else key
        for number, joined in enumerate(clusters(pairs, lambda pair: pair.entries)):
            name = f"{whole} {number + 1}" if number else whole
            found = _drift(project, pairing, joined, ignores)
            findings += (replace(finding, subject=(name, *finding.subject)) for finding in found)
    skipped: list[Code] = listed(rule.options.skip)
    return _Outcome(
        compared=len({entry.at for pair in compared for entry in pair.entries}),
        findings=[
            replace(finding, severity="warning") if finding.code in NOT_CHECKED else finding
            for finding in findings
            if finding.code not in skipped and not (aspects and finding.code in _ON_PRESENCE)
        ],
        idle_ignores={finding.id for finding in ignores.stale()},
    )


def _drift(project: Project, pairing: Pairing, pairs: list[Pair], ignores: Ignores) -> list[Finding]:
    """The pairs are one contract, in which only those that are paired are held to each other."""
    entries = dict.fromkeys(entry for pair in pairs for entry in pair.entries)
    contract = Contract([entry.side(project, pairing.side_of[entry]) for entry in entries], ignores=ignores)
    paired = {frozenset((pair.first.at, pair.second.at)) for pair in pairs}
    return contract.findings(
        conflict
        for conflict in contract.conflicts()
        if conflict.writer is conflict.reader or {conflict.writer.key, conflict.reader.key} in paired
    )


def _ignores(rule: Rule[MirrorOptions], sides: dict[int, DeclarationOptions], names: list[str]) -> Ignores:
    """An entry of `ignore` may start with one of the names, and then holds for that contract alone."""
    lists = [rule.options.ignore, *(side.ignore for side in sides.values())]
    entries = [entry for stated in lists for entry in listed(stated)]
    starts = {entry.partition(".")[0] for entry in entries if "." in entry}
    ignores = Ignores(tuple(name for name in names if name in starts)[:1])
    ignores.add(rule, rule.options)
    for index, side in sides.items():
        ignores.add(rule, side, "sides", index, side_index=index, side_key=side.at)
    return ignores


def _once_each(findings: list[Finding]) -> list[Finding]:
    """Drift shows again in each type that holds or inherits it. The shortest way to it is kept."""
    firsts: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda finding: (len(finding.field or ""), finding.subject)):
        places = frozenset((place.path, place.line, place.column) for place in finding.locations)
        members = frozenset(member.name.rpartition(".")[2] for member in finding.drifted)
        firsts.setdefault((finding.code, places, members), finding)
    kept = set(map(id, firsts.values()))
    return [finding for finding in findings if id(finding) in kept]


def _names_no_file(rule: Rule[MirrorOptions], index: int, glob: str) -> Finding:
    problem = Unresolved(f"this side has no file of its own: {glob}", help="Mend the glob, or remove it.")
    return replace(problem.finding(rule.span("sides", index), "sides", glob), voids_rule=True)


def _pairs_nothing(rule: Rule[MirrorOptions], unread: int) -> Finding:
    shared = "nothing that `only` names" if rule.options.only else "no name"
    cause = "no namesakes could be read" if unread else f"its sides have {shared} in common"
    advice = "`contractlint check --list-unread` says why." if unread else "Mend `sides`, or remove the rule."
    problem = Unresolved(f"this mirror pairs nothing, so it checks nothing: {cause}", help=advice)
    return replace(problem.finding(rule.span(), "no pairs"), voids_rule=True)


def _stale_exceptions(rule: Rule[MirrorOptions], excepted: dict[str, list[str]]) -> Iterator[Finding]:
    for index, (entry, keys) in enumerate(excepted.items()):
        if not keys:
            yield Finding(
                code="stale-exception",
                message=f"`except` lists `{entry}`, which no two sides declare",
                locations=(rule.span("except", index).locate(),),
                subject=("except", entry),
                help="Remove it, or mend its spelling.",
            )
