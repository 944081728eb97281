"""`check --since`"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from contractlint.config.loading import Config, load_config
from contractlint.config.options import CallOptions
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding, Report
from contractlint.running import Run, run_loaded
from contractlint.since.base import Base, base_of
from contractlint.since.novelty import new_findings
from contractlint.suppressions import BASELINE_NAME


def new_in_check(report: Report, run: Run, config: Config, only: Sequence[str], revision: str) -> Report:
    """A rule that checks nothing is reported however old that is, or the run would pass on nothing."""
    with base_of(run.project, revision) as base:
        if not report.findings:
            return report
        statement = repr([only, _texts(config)])
        past = base.remembered("check", statement, list[Finding], lambda: _past(base, config, only))
        own_files = {source.path for source in config.sources}
        voids = [
            found for found in report.findings if run.coverage.is_gap(found) and _voids(found, own_files)
        ]
        others = [found for found in report.findings if found not in voids]
        findings = [*voids, *new_findings(others, past, base.changes.renamed)]
        lost = list(_lost_calls(base, config, findings))
    summary = {**report.summary, "already_there": len(report.findings) - len(findings)}
    return Report(findings=[*lost, *findings], summary=summary)


def _lost_calls(base: Base, config: Config, news: list[Finding]) -> Iterator[Finding]:
    """A server that seems to be elsewhere is only a warning, unless the base shows that it was here."""
    doubts = (found for found in news if (found.code, found.severity) == ("missing-endpoint", "warning"))
    for name in dict.fromkeys(finding.rule for finding in doubts):
        from contractlint.since.lost_calls import lost_calls

        options = config.rules[name].options
        if isinstance(options, CallOptions) and options.severity == "error":
            lost = lost_calls(base, options, name, news)
            yield from (replace(finding, reason=options.reason) for finding in lost)


def _voids(finding: Finding, config_files: set[str]) -> bool:
    return finding.voids_rule or finding.locations[0].path in config_files


def _texts(config: Config) -> list[tuple[str, str]]:
    return [(source.path, source.text) for source in config.sources]


def _past(base: Base, config: Config, only: Sequence[str]) -> list[Finding]:
    """Today's rules find the old faults that a new rule shows. The old rules know where files used to be."""
    cache = base.present.use_cache
    findings = []
    with suppress(UsageError):
        findings += _findings(run_loaded(base.root, config, only, cache=cache))
    with suppress(UsageError):
        former = load_config(base.root, os.path.join(base.root, config.sources[0].path), cache=cache)
        if _texts(former) != _texts(config):
            findings += _findings(run_loaded(base.root, former, cache=cache))
    return findings


def _findings(run: Run) -> list[Finding]:
    """With the entries of its baseline that were stale even then."""
    if not run.project.is_file(BASELINE_NAME):
        return run.findings
    from contractlint.suppressions.baseline import Baseline

    shown = Baseline(run.project, run.coverage).apply(Report(findings=run.findings, summary={}))
    return [*run.findings, *(found for found in shown.findings if found.locations[0].path == BASELINE_NAME)]
