"""Remembers what each rule found and counted, so that one whose inputs are unchanged is not even imported.

Services answer a rule from what earlier rules read, so an outcome rests on all that its run had read by then.
Each holds only what it added and names the outcome before it, which keeps the whole linear.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from contractlint.core.findings import Finding
from contractlint.project.cache import Inputs, Summarize, load, observed, renew, store
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.suppressions import SUPPRESSION_MARK

T = TypeVar("T")
Check = Callable[[], list[Finding]]


class _Outcome(Struct, array_like=True):
    after: int | None
    """The place of the rule that ran before it in the same run."""
    inputs: Inputs
    findings: list[Finding]
    counts: dict[str, int]
    tallies: dict[str, dict[str, int]]
    marked: list[str]
    """The sources that may hold a suppression, which the run goes on to look at."""


class _Ledger(Struct, array_like=True):
    statement: bytes
    outcomes: list[_Outcome]


def run_checks(
    project: Project, checks: Mapping[str, Check], statement: str, summarize: Summarize
) -> list[Finding]:
    """The findings of each check in turn. `statement` is all else that they depend on, such as the config."""
    if not project.use_cache:
        findings = [finding for check in checks.values() for finding in check()]
        project.count_once("files", dict.fromkeys(project.sources, 1))
        return findings
    name = f"rules-{digest(ascii(list(checks)).encode()).hex()}"
    stated = digest(statement.encode(errors="surrogatepass"))
    ledger = load(project, name, _Ledger)
    earlier = ledger.outcomes if ledger and ledger.statement == stated else []
    recalled: dict[int, _Outcome] = {}
    renewed = 0
    for place, outcome in enumerate(earlier):
        if outcome.after is None or outcome.after in recalled:
            touched = renew(project, outcome.inputs, summarize)
            if touched is not None:
                recalled[place] = outcome
                renewed += touched
    recorder = _Recorder(project)
    outcomes = [
        recalled.get(place) or recorder.run(place, check) for place, check in enumerate(checks.values())
    ]
    if renewed or len(recalled) < len(outcomes):
        store(project, name, _Ledger(stated, outcomes))
    for outcome in recalled.values():
        project.counts.update(outcome.counts)
        for counted, amounts in outcome.tallies.items():
            project.count_once(counted, amounts)
        for path in outcome.marked:
            project.source(path)
    return [finding for outcome in outcomes for finding in outcome.findings]


class _Recorder:
    """Runs checks, and notes what each adds to the project's records, all of which only grow at their end."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._last: int | None = None
        self._lengths: Counter[str] = Counter()

    def run(self, place: int, check: Check) -> _Outcome:
        project = self._project
        before = project.counts.copy()
        findings = check()
        sources = self._added("sources", project.sources)
        project.count_once("files", dict.fromkeys(sources, 1))
        seen = observed(project)
        after, self._last = self._last, place
        return _Outcome(
            after,
            Inputs(*(self._added(part, getattr(seen, part)) for part in Inputs.__struct_fields__)),
            findings,
            {
                name: total - before[name]
                for name, total in project.counts.items()
                if name not in project.tallies
            },
            {name: self._added(f"{name} counted", amounts) for name, amounts in project.tallies.items()},
            [path for path, source in sources.items() if SUPPRESSION_MARK in source.text],
        )

    def _added(self, name: str, record: dict[str, T]) -> dict[str, T]:
        known, self._lengths[name] = self._lengths[name], len(record)
        return (
            dict([*islice(reversed(record.items()), len(record) - known)][::-1]) if known else record.copy()
        )
