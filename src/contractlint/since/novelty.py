"""Decides which of today's findings an earlier commit already had, although files and lines have moved."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec.structs import replace

from contractlint.core.findings import Finding, with_new_facts

_PATH = re.compile(r"[^\s#`,]+")


def new_findings(present: list[Finding], past: list[Finding], renamed: dict[str, str]) -> list[Finding]:
    """Those that are new, or have grown by a value, a side or an import."""
    move = _mover(renamed)
    past = [version for finding in past for version in _versions(finding, move)]
    by_id: dict[str, list[Finding]] = {}
    for finding in past:
        for finding_id in _ids(finding):
            by_id.setdefault(finding_id, []).append(finding)
    present_ids = {finding.id for finding in present}
    vanished = _Vanished(finding for finding in past if finding.id not in present_ids)
    cycles = [finding for finding in past if finding.members]
    news = []
    for finding in present:
        if earlier := [old for finding_id in _ids(finding) for old in by_id.get(finding_id, ())]:
            gains = min((_gains(finding, old) for old in earlier), key=len)
            news += [with_new_facts(finding, "New in this change", gains)] if gains else []
        elif not (_is_part_of_a_cycle(finding, cycles) or vanished.claim(finding)):
            news.append(finding)
    return news


def _ids(finding: Finding) -> list[str]:
    return [finding.id, *(repeat.id for repeat in finding.repeats)]


class _Vanished:
    """Findings whose ids are gone. Each may stand for one that is the same fault under another id."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._by_mark: dict[Hashable, list[Finding]] = {}
        self._claimed: set[Hashable] = set()
        for finding in findings:
            for mark in _marks(finding):
                self._by_mark.setdefault(mark, []).append(finding)

    def claim(self, finding: Finding) -> bool:
        for mark in _marks(finding):
            for old in self._by_mark.get(mark, ()):
                # The versions of one finding differ in their ids, but not in their message and line.
                origin = (old.message, old.locations[0].line)
                if origin not in self._claimed and not _has_worsened(finding, old):
                    self._claimed.add(origin)
                    return True
        return False


def _marks(finding: Finding) -> Iterator[Hashable]:
    """What stays the same when an import is respelled, or a declaration or a call moves to another file."""
    if finding.members:
        return
    kind = (finding.code, finding.field, tuple(sorted(member.name for member in finding.drifted)))
    yield kind, finding.locations[0].path, tuple(sorted(finding.details or finding.facts)) or finding.message
    if finding.code not in ("forbidden-import", "forbidden-code"):
        yield kind, frozenset(location.source.strip() for location in finding.locations)
        yield kind, finding.message


def _has_worsened(finding: Finding, old: Finding) -> bool:
    """An audit may also grow sure of an old call, by what becomes of the calls around it. That is no news."""
    is_raised = (old.severity, finding.severity) == ("warning", "error")
    return finding.code == "missing-endpoint" and is_raised and "in use" not in old.details


def _gains(finding: Finding, old: Finding) -> list[str]:
    if _has_worsened(finding, old):
        return ["it is in use"]
    if finding.id != old.id:
        # Another finding of the same cause spoke for it then, so only its values can be compared.
        is_on_values = finding.code == "value-drift"
        gained = _values(finding) - _values(old) if is_on_values else Counter()
    elif finding.members or not (finding.details and old.details):
        gained = Counter(finding.facts) - Counter(old.facts)
    else:
        gained = Counter(finding.details) - Counter(old.details)
    return sorted(gained)


def _values(finding: Finding) -> Counter[str]:
    return Counter(member.name for member in finding.drifted)


def _is_part_of_a_cycle(finding: Finding, cycles: list[Finding]) -> bool:
    """A cycle that loses a member gets a new id, yet all that is left of it was there."""
    facts = set(finding.facts)
    return bool(finding.members) and any(
        old.rule == finding.rule and facts <= set(old.facts) for old in cycles
    )


def _versions(finding: Finding, move: Callable[[str], str]) -> Iterator[Finding]:
    """The finding, and also how it would read with today's paths."""
    yield finding
    subject = tuple(map(move, finding.subject))
    moved = replace(
        finding,
        subject=tuple(sorted(subject)) if finding.members else subject,
        facts=tuple(map(move, finding.facts)),
        details=tuple(map(move, finding.details)),
        locations=tuple(replace(place, path=move(place.path)) for place in finding.locations),
    )
    if moved != finding:
        yield moved


def _mover(renamed: dict[str, str]) -> Callable[[str], str]:
    """Replaces the former paths in a text. A folder has moved with the files that kept their names."""
    paths = dict(renamed)
    for former, present in renamed.items():
        while posixpath.basename(former) == posixpath.basename(present) and "/" in former and "/" in present:
            former, present = posixpath.dirname(former), posixpath.dirname(present)
            paths.setdefault(former, present)
    with_gaps = [path for path in renamed if not _PATH.fullmatch(path)]

    def move(text: str) -> str:
        for path in with_gaps:
            text = text.replace(path, renamed[path])
        return _PATH.sub(lambda found: paths.get(found[0], found[0]), text) if paths else text

    return move
