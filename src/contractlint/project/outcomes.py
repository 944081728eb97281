"""Remembers what each rule found and counted, so that one whose inputs are unchanged is not even imported."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from contractlint.excuses import SUPPRESSION_MARK
from contractlint.findings import Finding
from contractlint.project.cache import Entry, Summarize, observed, recall, store
from contractlint.project.checkout import Project
from contractlint.project.disk import digest


class _Outcome(Struct, array_like=True):
    statement: bytes
    findings: list[Finding]
    counts: dict[str, int]
    tallies: dict[str, dict[str, int]]
    marked: list[str]
    """The sources that may hold a suppression, which the run goes on to look at."""


class Outcomes:
    """A rule may be answered from what earlier ones read, so it is remembered along with which those were."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._names = self._statements = b""

    def of(
        self, name: str, statement: str, run: Callable[[], list[Finding]], summarize: Summarize
    ) -> list[Finding]:
        """What `run` gives. `statement` is all else that it depends on, such as the rule's file."""
        project = self._project
        self._names = digest(self._names + name.encode(errors="replace"))
        self._statements = digest(self._statements + statement.encode(errors="replace"))
        key = f"rule-{self._names.hex()}"
        entry = recall(project, key, _Outcome, summarize)
        if entry and entry.value.statement == self._statements:
            outcome = entry.value
        else:
            outcome = self._run_apart(run)
            if project.use_cache:
                store(project, key, Entry(observed(project), outcome))
        project.counts.update(outcome.counts)
        for counted, amounts in outcome.tallies.items():
            project.count_once(counted, amounts)
        for path in outcome.marked:
            project.source(path)
        return outcome.findings

    def _run_apart(self, run: Callable[[], list[Finding]]) -> _Outcome:
        """Runs with empty counts, so that what it adds to them is its own."""
        project = self._project
        earlier = project.counts, project.tallies
        project.counts, project.tallies, project.seen.scanned = Counter(), {}, {}
        try:
            findings = run()
            project.count_once("files", dict.fromkeys(project.sources, 1))
            project.counts.subtract(
                {name: sum(amounts.values()) for name, amounts in project.tallies.items()}
            )
            marked = [path for path, source in project.sources.items() if SUPPRESSION_MARK in source.text]
            return _Outcome(self._statements, findings, dict(project.counts), project.tallies, marked)
        finally:
            project.counts, project.tallies = earlier
