"""`contractlint baseline`"""

import sys
from collections.abc import Iterator

import click

from contractlint.checking import choose_root
from contractlint.cli import output as shared
from contractlint.core.findings import Finding
from contractlint.reports.plain import place, plural, printable, statement
from contractlint.reports.text import render_findings
from contractlint.running import run_config, with_help
from contractlint.suppressions import BASELINE_NAME
from contractlint.suppressions.baseline import AcceptedFinding, Baseline

_REMEDY = "it never hides what is unchecked or stale. Mend the code, or change the rule."


@click.command("baseline", short_help="Record today's findings, so that only new ones fail.")
@shared.folder_argument
@shared.config_option
@shared.rule_option
@click.option("--prune", is_flag=True, help="Only drop what has been mended; record nothing new.")
@shared.no_cache_option
def command(
    folder: str | None, config: str | None, rules: tuple[str, ...], prune: bool, no_cache: bool
) -> int:
    """Record today's findings in DIR/contractlint-baseline.json, so that only new ones fail.

    A finding that says a rule could not be checked is never recorded, and neither is a stale exception.
    Those are shown, and the exit status is then 1.
    """
    run = run_config(choose_root(folder, config), config, rules, cache=not no_cache)
    baseline = Baseline(run.project, run.coverage)
    if prune and not run.project.is_file(BASELINE_NAME):
        shared.emit(f"There is no {BASELINE_NAME} to prune.\n")
        return 0
    entries = baseline.pruned(run.findings) if prune else baseline.recorded(run.findings)
    baseline.write(entries)
    refused = [with_help(finding) for finding in run.findings if not (prune or baseline.can_record(finding))]
    old, new = set(baseline.entries), {entry.id for entry in entries}
    changes = f"{len(new - old):,} added, {len(old - new):,} dropped"
    lines = [f"{line}\n" for line in dict.fromkeys(_differences(baseline, entries, run.findings))]
    lines.append(f"{BASELINE_NAME} holds {plural(len(entries), 'finding')} ({changes}).\n")
    if refused:
        lines.append(f"It cannot hold the {plural(len(refused), 'finding')} above: {_REMEDY}\n")
    shared.emit(render_findings(refused, color=shared.wants_color(sys.stdout)) + "".join(lines))
    return int(any(finding.severity == "error" for finding in refused))


def _differences(
    baseline: Baseline, entries: list[AcceptedFinding], findings: list[Finding]
) -> Iterator[str]:
    """A line for each finding that is accepted anew or further than before, and for each that is dropped."""
    kept = {entry.id: entry for entry in entries}
    for finding in findings:
        old, new = baseline.entries.get(finding.id), kept.get(finding.id)
        if new and not new.lacks(finding) and (old is None or old.lacks(finding)):
            yield f"accepted {place(finding.locations[0])}: {finding.code} {statement(finding)}"
    for entry in baseline.entries.values():
        if entry.id not in kept:
            yield printable(f"dropped {entry.code} {entry.rule}: {', '.join(filter(None, entry.subject))}")
