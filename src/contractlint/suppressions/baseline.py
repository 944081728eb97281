"""contractlint-baseline.json: findings that are accepted for now. It hides only what it recorded."""

import fnmatch
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError, UsageError
from contractlint.core.findings import Finding, Report, with_new_facts
from contractlint.core.source import Source
from contractlint.project.checkout import Project
from contractlint.suppressions import BASELINE_NAME
from contractlint.suppressions.coverage import Coverage

T = TypeVar("T")
VERSION = 2
_RECOVERY = "restore it from git, or delete it and run `contractlint baseline`"


class AcceptedFinding(Struct, frozen=True, order=True, omit_defaults=True):
    """A finding that is accepted, as far as it went when it was recorded."""

    rule: str
    code: str
    subject: tuple[str, ...]
    id: str
    facts: tuple[str, ...]
    details: tuple[str, ...] = ()
    """Version 1 had none, so its entries are held to their facts alone."""

    def lacks(self, finding: Finding) -> list[str]:
        """What the finding has gained since it was recorded."""
        if self.details and finding.details:
            return sorted(Counter(finding.details) - Counter(self.details))
        return sorted(Counter(finding.facts) - Counter(self.facts))

    def narrowed_to(self, finding: Finding) -> "AcceptedFinding":
        """The entry without what has been mended. An entry without details gains them here."""
        if not self.lacks(finding):
            return _accept(finding)
        facts = tuple((Counter(self.facts) & Counter(finding.facts)).elements())
        details = tuple((Counter(self.details) & Counter(finding.details)).elements())
        # With no details left it would pass for an entry of version 1, and hide more than it did.
        return _accept(replace(finding, facts=facts, details=details or self.details))


_Pairs = list[tuple[Finding, AcceptedFinding | None]]


class _Header(Struct):
    version: int


class _File(_Header):
    findings: list[AcceptedFinding]


class Baseline:
    def __init__(self, project: Project, coverage: Coverage) -> None:
        self.project = project
        self.coverage = coverage
        self.entries = {entry.id: entry for entry in self._load()} if project.is_file(BASELINE_NAME) else {}
        self._targets: dict[str, Callable[[str, str], bool]] = {}
        """For a contract, whether two paths lead to one field."""

    def can_record(self, finding: Finding) -> bool:
        """Hiding a gap would let a rule pass on what it never checked."""
        return finding.code != "stale-exception" and not self.coverage.is_gap(finding)

    def apply(self, report: Report) -> Report:
        """The findings that are new or have grown, then one for each entry that is no longer needed."""
        pairs = self._pairs(report.findings)
        shown = []
        for finding, entry in pairs:
            if entry is None:
                shown.append(finding)
            elif grown := entry.lacks(finding):
                shown.append(with_new_facts(finding, "New since the baseline", grown))
        summary = {**report.summary, "baselined": len(report.findings) - len(shown)}
        return Report(findings=[*shown, *map(self._stale, self._mended(pairs))], summary=summary)

    def recorded(self, findings: list[Finding]) -> list[AcceptedFinding]:
        """Today's findings, and the old entries of rules that were not seen in full."""
        kept = {entry.id: entry for entry in self.entries.values() if not self.coverage.saw_rule(entry.rule)}
        return list(
            (kept | {finding.id: _accept(finding) for finding in filter(self.can_record, findings)}).values()
        )

    def pruned(self, findings: list[Finding]) -> list[AcceptedFinding]:
        """The old entries, less all that has been mended. Nothing is added."""
        kept = {entry.id: entry for entry in self.entries.values() if not self.coverage.saw_rule(entry.rule)}
        for finding, entry in self._pairs(findings):
            if entry:
                kept.setdefault(finding.id, entry.narrowed_to(finding))
        return list(kept.values())

    def write(self, entries: Iterable[AcceptedFinding]) -> None:
        """Through a rename, so that a run that is killed leaves the old file or the new one."""
        data = msgspec.to_builtins(_File(VERSION, sorted(entries)))
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
        path = os.path.join(self.project.root, BASELINE_NAME)
        draft = f"{path}.{os.urandom(4).hex()}.draft"
        try:
            with open(draft, "x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
        except OSError as error:
            raise UsageError(f"cannot write {BASELINE_NAME}: {error.strerror}") from None
        finally:
            # Those of earlier runs that were killed, too.
            for name in fnmatch.filter(os.listdir(self.project.root), f"{BASELINE_NAME}.????????.draft"):
                with suppress(OSError):
                    os.remove(os.path.join(self.project.root, name))

    def _pairs(self, findings: list[Finding]) -> _Pairs:
        """Each finding with the entry that records it, if any.

        Repeats in a file are numbered in their order, so one that has moved is known by its details.
        """
        unclaimed: dict[Hashable, list[AcceptedFinding]] = {}
        for entry in self.entries.values():
            if entry.details:
                unclaimed.setdefault(_repeat_key(entry), []).append(entry)
        same: dict[int, AcceptedFinding] = {}
        for index, finding in enumerate(findings):
            if alike := unclaimed.get(_repeat_key(finding)):
                same[index] = alike.pop(0)
        claimed = {entry.id for entry in same.values()}
        pairs: _Pairs = []
        for index, finding in enumerate(findings):
            found = (
                (same.get(index) or self._entry_for(finding, claimed)) if self.can_record(finding) else None
            )
            if found is None or (not found.details and found.lacks(finding)):
                found = self._entry_by_other_paths(finding) or found
            pairs.append((finding, found))
        return pairs

    def _entry_by_other_paths(self, finding: Finding) -> AcceptedFinding | None:
        """One entry with all that version 1 recorded for the finding's field, by whatever path."""
        old = self._old_drift.get((finding.rule, finding.code), ())
        entries = [entry for entry in old if self._is_about_same_field(entry, finding)]
        facts = {fact for entry in entries for fact in entry.facts}
        return replace(entries[0], facts=tuple(facts)) if entries else None

    @cached_property
    def _old_drift(self) -> dict[tuple[str, str], list[AcceptedFinding]]:
        """The entries of version 1 that name a field path, by rule and code."""
        entries: dict[tuple[str, str], list[AcceptedFinding]] = {}
        for entry in self.entries.values():
            if not entry.details and entry.code.endswith("-drift") and len(entry.subject) == 1:
                entries.setdefault((entry.rule, entry.code), []).append(entry)
        return entries

    def _is_about_same_field(self, entry: AcceptedFinding, finding: Finding) -> bool:
        rule = self.coverage.rule_named(entry.rule)
        if rule is None or rule.section != "contracts":
            return False
        if rule.name not in self._targets:
            # This reads the declarations again, which only an entry that no longer fits calls for.
            from contractlint.suppressions.other_paths import FieldTargets

            self._targets[rule.name] = FieldTargets(self.project, rule).are_same
        return self._targets[rule.name](entry.subject[0], finding.field or "")

    def _entry_for(self, finding: Finding, claimed: set[str]) -> AcceptedFinding | None:
        if finding.id in self.entries or not (finding.members and finding.facts):
            return None if finding.id in claimed else self.entries.get(finding.id)
        # A cycle that loses a member gets a new id, yet all that is left of it was recorded.
        entry = self._entry_by_fact.get((finding.rule, finding.facts[0]))
        return (
            entry if entry and entry.code == finding.code and set(finding.facts) <= set(entry.facts) else None
        )

    @cached_property
    def _entry_by_fact(self) -> dict[tuple[str, str], AcceptedFinding]:
        return {(entry.rule, fact): entry for entry in self.entries.values() for fact in entry.facts}

    def _mended(self, pairs: _Pairs) -> Iterator[AcceptedFinding]:
        """The entries whose findings are gone."""
        findings = [finding for finding, _ in pairs]
        # A cycle that has shrunk is still hidden by its old entry, which is stale all the same.
        ids = {entry.id for finding, entry in pairs if entry and not finding.members}
        ids.update(finding.id for finding in findings if finding.members or not self.can_record(finding))
        ids |= self._found_by_other_paths(findings, ids)
        cycle_by_fact = _cycle_ids_by_fact(findings)
        for entry in self.entries.values():
            # A cycle that gains a member is reported as a cycle; its old entry is not news as well.
            cycles = {cycle_by_fact.get((entry.rule, fact)) for fact in entry.facts}
            has_grown = len(cycles) == 1 and None not in cycles
            if entry.id not in ids and not has_grown and self.coverage.saw_rule(entry.rule):
                yield entry

    def _found_by_other_paths(self, findings: list[Finding], known: set[str]) -> set[str]:
        """The ids of further entries of version 1, whose drift is now listed by another path."""
        return {
            entry.id
            for finding in findings
            for entry in self._old_drift.get((finding.rule, finding.code), ())
            if entry.id not in known and self._is_about_same_field(entry, finding)
        }

    def _stale(self, entry: AcceptedFinding) -> Finding:
        about = f" ({', '.join(filter(None, entry.subject))})" if any(entry.subject) else ""
        return Finding(
            code="stale-exception",
            rule=entry.rule,
            severity=self.coverage.severity(entry.rule),
            message=f"the baseline records a finding that is gone: {entry.code}{about}",
            locations=(self._source.span(*self._id_spans.get(entry.id, (0, 0))).locate("no longer needed"),),
            subject=(BASELINE_NAME, entry.id),
            help="Run `contractlint baseline --prune`, and commit the file.",
            mistake_kind="the baseline records findings that are gone",
        )

    @cached_property
    def _source(self) -> Source:
        return self.project.source(BASELINE_NAME)

    @cached_property
    def _id_spans(self) -> dict[str, tuple[int, int]]:
        return {found[1]: found.span() for found in re.finditer(r'"id":\s*"(\w+)"', self._source.text)}

    def _load(self) -> list[AcceptedFinding]:
        version = self._decode(_Header).version
        if version > VERSION:
            raise UsageError(
                f"{BASELINE_NAME} has version {version}, and this contractlint reads {VERSION}; upgrade it"
            )
        if version < 1:
            raise UsageError(f"{BASELINE_NAME} is damaged: there is no version {version}; {_RECOVERY}")
        return self._decode(_File).findings

    def _decode(self, type_: type[T]) -> T:
        # Not msgspec's parser, which refuses the lone surrogates that a literal in JavaScript may hold.
        try:
            return msgspec.convert(json.loads(self._source.text), type_)
        except json.JSONDecodeError as error:
            place = self._source.span(error.pos)
            raise UsageError(f"the baseline is damaged: {error.msg}; {_RECOVERY}", place) from None
        except (msgspec.ValidationError, InputError, ValueError, RecursionError) as error:
            raise UsageError(f"{BASELINE_NAME} is damaged: {error}; {_RECOVERY}") from None


def _accept(finding: Finding) -> AcceptedFinding:
    facts, details = tuple(sorted(finding.facts)), tuple(sorted(finding.details))
    return AcceptedFinding(finding.rule, finding.code, finding.subject, finding.id, facts, details)


def _cycle_ids_by_fact(findings: list[Finding]) -> dict[tuple[str, str], str]:
    """For each rule and import, the id of the cycle that the import is a part of."""
    cycles = (finding for finding in findings if finding.members)
    return {(cycle.rule, fact): cycle.id for cycle in cycles for fact in cycle.facts}


def _repeat_key(item: AcceptedFinding | Finding) -> Hashable:
    """Repeats differ only in the number that ends their subject, which the first may lack."""
    is_numbered = bool(item.subject) and item.subject[-1].isdigit()
    return item.rule, item.code, item.subject[: -1 if is_numbered else None], tuple(sorted(item.details))
