"""The stages of an audit: gather the evidence, compare, rank; then the cycles."""

from collections.abc import Iterator
from functools import partial

from msgspec import msgpack
from msgspec.structs import replace

from contractlint.audit.assessment import Assessment, Judged, Owners, assess
from contractlint.audit.cycles import Imports, follow_imports
from contractlint.audit.effects import Effect
from contractlint.audit.evidence.calls import calls_of
from contractlint.audit.evidence.specs import specs_of
from contractlint.audit.evidence.table import WEAK, gather_findings, gather_pairs, start_jobs
from contractlint.audit.grouping import Candidate, form_groups
from contractlint.audit.inventory import Inventory
from contractlint.audit.results import Audit
from contractlint.audit.usage import Usage
from contractlint.core.findings import Finding
from contractlint.core.progress import Progress
from contractlint.languages.unread import count_by_language
from contractlint.notations.table import has_reader
from contractlint.pairing.catalog import CONTAINED
from contractlint.pairing.homes import Home, joined_homes
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.memory import remember


def run_stages(project: Project, progress: Progress, *, everything: bool) -> Audit:
    """What rests on few files comes first, so that the cache can keep it when others change."""
    inventory = Inventory(project, progress)
    start_jobs(inventory)
    pairs = gather_pairs(inventory, everything=everything)
    candidates = form_groups(
        *([pair for pair in pairs if (pair.evidence == WEAK) is weak] for weak in (False, True))
    )
    assessed = list(_assessments(inventory, candidates, progress, everything))
    progress("Following imports", 0, 1)
    imports = remember(project, "imports", Imports, partial(follow_imports, project))
    progress("Linking calls", 0, 1)
    judged = [Judged(finding, effect) for finding, effect in gather_findings(inventory)]
    calls = inventory.service(calls_of)
    joined = joined_homes(project, (ends for route in calls.routes for ends in route.ends))
    for candidate, assessment in assessed:
        judged += _in_use(inventory, candidate, assessment, joined)
    inventory.counts["unreadable"] += inventory.count_unread_namesakes()
    files = {*inventory.code, *inventory.declared}
    summary = {
        "files": len(files),
        "declarations": sum(map(len, inventory.declared.values())),
        "imports": project.counts["imports"],
        "groups": len(assessed),
        "left_out": sum(map(has_reader, project.files)) - len(inventory.files),
        **inventory.counts,
        **calls.counts,
    }
    return Audit(
        findings=sorted([*_ranked(judged), *imports.cycles], key=lambda finding: finding.severity),
        groups=[assessment.group for _, assessment in assessed],
        summary=summary,
        specs=inventory.service(specs_of).paths,
        contracts=inventory.contracts,
        table_sources=inventory.table_sources,
        routes=calls.routes,
        doubted=calls.doubted | inventory.service(specs_of).doubted,
        not_read=count_by_language(path for path in inventory.product if not has_reader(path)),
        unread=inventory.unread,
        package_arcs=imports.package_arcs,
    )


def _assessments(
    inventory: Inventory, candidates: list[Candidate], progress: Progress, everything: bool
) -> Iterator[tuple[Candidate, Assessment]]:
    project, owners = inventory.project, _owners(candidates)
    for done, candidate in enumerate(candidates):
        progress("Comparing", done, len(candidates))
        # The reason counts the namesakes that agree, so an edit to any of them may reword it.
        unworded = replace(candidate, pairs=[replace(pair, why="") for pair in candidate.pairs])
        key = digest(msgpack.encode(unworded, order="deterministic")).hex()
        compare = partial(assess, project, candidate, owners, everything=everything)
        paths = [entry.path for entry in candidate.entries]
        try:
            found = remember(project, key, Assessment, compare, paths=paths)
            while (now := {mark: owners.get(mark) for mark in found.owners}) != found.owners:
                key = digest(f"{key} {now}".encode(errors="replace")).hex()
                found = remember(project, key, Assessment, compare, paths=paths)
        except CONTAINED:
            inventory.counts["unreadable"] += 1
        else:
            inventory.counts["unreadable"] += len(found.unread)
            found.group.why = candidate.pairs[0].why
            yield candidate, found


def _owners(candidates: list[Candidate]) -> Owners:
    """A record's own group comes before that of a union which holds it, and a sure one before a weak one."""
    owners: Owners = {}
    for form in ("record", "union"):
        for candidate in candidates:
            entries = (entry for entry in candidate.entries if entry.form == form)
            for fingerprint in sorted(found for entry in entries for found in entry.fingerprints):
                if candidate.pairs[0].evidence != WEAK:
                    owners.setdefault(fingerprint, candidate.name)
    return owners


def _in_use(
    inventory: Inventory, candidate: Candidate, assessment: Assessment, joined: set[frozenset[Home]]
) -> Iterator[Judged]:
    """It also notes on the group which of its findings are confident."""
    entries = {entry.at: entry for entry in candidate.entries}
    usage, judged_lines = inventory.service(Usage), inventory.service(calls_of).judged_lines
    for judged in assessment.judged:
        finding = judged.finding
        ends = [(entries[gap.holder], entries[gap.lacker], gap.spellings) for gap in judged.gaps]
        used = [(lacker, words) for holder, lacker, words in ends if usage.are_used(holder, lacker)]
        if not used:
            continue
        in_calls = [(place.path, place.line) in judged_lines for place in finding.locations]
        # One side travels and its namesake does not, or both do and the calls show the difference to be safe.
        is_overruled = any(in_calls) and (not all(in_calls) or judged.effect > Effect.VALUE)
        # Where two parties call each other, the calls show what travels between them.
        is_joined = joined.issuperset(frozenset((holder.home, lacker.home)) for holder, lacker, _ in ends)
        is_doubt = (judged.is_inferred and is_overruled) or (judged.is_loose and is_joined)
        is_known = (usage.knows(lacker, words) for lacker, words in used)
        if finding.severity == "error" and not is_doubt and not all(is_known):
            assessment.group.reported.append((finding.code, finding.field or ""))
            yield judged
        else:
            yield replace(judged, finding=replace(finding, severity="warning"))


def _ranked(found: list[Judged]) -> Iterator[Finding]:
    """By what they break, and without repeats.

    Two lists that differ are the cause of what a call shows of them. Of any other fault, the call says more.
    """
    listed = {
        value for one in found if one.causes and one.finding.severity == "error" for value in _values(one)
    }
    seen: set[str] = set()
    shown: set[tuple[str, str, int]] = set()
    for judged in sorted(found, key=lambda one: (one.finding.severity, one.effect, -len(one.causes))):
        finding = judged.finding
        places = {(finding.code, location.path, location.line) for location in finding.locations}
        if judged.causes:
            if shown.isdisjoint(places) and len(judged.causes & seen) * 2 < len(judged.causes):
                yield finding
            seen |= judged.causes
        elif not (values := _values(judged)) or not values <= listed:
            shown |= places
            yield finding


def _values(judged: Judged) -> set[tuple[str, str]]:
    finding = judged.finding
    members = finding.drifted if finding.code == "value-drift" else ()
    places = finding.locations if judged.causes else finding.locations[:2]
    return {(place.path, member.name) for place in places for member in members}
