"""Runs the rules of a config on a project, and applies the suppression comments."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.import_settings import ImportSettings
from contractlint.config.loading import CONFIG_NAME, Config, load_config
from contractlint.config.options import RuleOptions
from contractlint.config.rule import Rule
from contractlint.core.errors import InputError, Unreadable, UsageError, suggestion
from contractlint.core.findings import NOT_CHECKED, Finding, Report
from contractlint.core.source import SUPPRESSION_MARK, Source
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.memory import InexactRecall, remember, remembering
from contractlint.project.reading import FileReader
from contractlint.suppressions.coverage import Coverage


class Run(Struct):
    """What some rules found, after suppression comments and before the baseline."""

    project: Project
    coverage: Coverage
    findings: list[Finding]
    rules: int
    unread: list[Finding] = []
    """What a rule came across by itself and could not read. It is counted, and listed only on request."""


def run_config(root: str, config_file: str | None, only: Sequence[str], *, cache: bool) -> Run:
    return run_loaded(root, load_config(root, config_file, cache=cache), only, cache=cache)


def run_loaded(root: str, config: Config, only: Sequence[str] = (), *, cache: bool) -> Run:
    for name in only:
        if name not in config.rules:
            raise UsageError(f"there is no rule `{name}`{suggestion(name, config.rules)}")
    rules = [rule for rule in config.rules.values() if not only or rule.name in only]
    try:
        project, found = _run_rules(root, config, rules, cache=cache, recall=True)
    except InexactRecall:
        project, found = _run_rules(root, config, rules, cache=cache, recall=False)
    findings = [*config.findings, *(finding for finding in found if not _is_only_counted(config, finding))]
    unread = [finding for finding in found if _is_only_counted(config, finding)]
    has_other_config = project.is_file(CONFIG_NAME) and all(
        source.path != CONFIG_NAME for source in config.sources
    )
    coverage = Coverage(config, only, has_other_config=has_other_config)
    if marked := _marked_sources(project, config):
        from contractlint.suppressions.suppression import Suppressions

        suppressions = Suppressions(marked)
        kept = suppressions.apply(findings)
        project.counts["suppressed"] = len(findings) - len(kept)
        coverage.note_gaps(kept)
        findings = [*kept, *suppressions.stale(coverage)]
    coverage.note_gaps(findings)
    return Run(project, coverage, findings, len(rules), unread)


def _is_only_counted(config: Config, finding: Finding) -> bool:
    is_discovered = config.rules[finding.rule].section == "mirrors" and not finding.voids_rule
    is_unread = finding.code in NOT_CHECKED and finding.severity == "warning"
    return finding.is_only_counted or (is_discovered and is_unread)


def _marked_sources(project: Project, config: Config) -> list[Source]:
    """The files that may hold a suppression. Only those that the rules read are looked at."""
    return [
        source for source in (*config.sources, *project.sources.values()) if SUPPRESSION_MARK in source.text
    ]


def _run_rules(
    root: str, config: Config, rules: list[Rule[RuleOptions]], *, cache: bool, recall: bool
) -> tuple[Project, list[Finding]]:
    """A rule whose result is recalled from the cache is not even imported."""
    project = Project(root, config.exclude, use_cache=cache)
    project.service(ImportSettings).adopt(config.imports)
    name = f"rules-{digest(ascii([rule.name for rule in rules]).encode()).hex()}"
    statement = "\0".join(f"{source.path}\0{source.text}" for source in config.sources)
    # A contract rests on few files, unless it follows a rule that has shared all that it read.
    contracts_first = sorted(rules, key=lambda rule: rule.section not in ("contracts", "mirrors"))
    with remembering(project, name, statement, _scan, recall=recall):
        found = {
            rule.name: remember(project, f"rule {rule.name}", list[Finding], partial(run_rule, project, rule))
            for rule in contracts_first
        }
    return project, [finding for rule in rules for finding in found[rule.name]]


def _scan(reader: FileReader, paths: list[str]) -> Iterable[bytes]:
    """An edit that keeps what a rule learned from a file, such as its imports, keeps the outcome."""
    from contractlint.endpoints.summaries import summarize_again

    return summarize_again(reader, paths)


def run_rule(project: Project, rule: Rule[RuleOptions]) -> list[Finding]:
    findings: list[Finding] = []
    try:
        findings.extend(import_module(f"contractlint.rules.{rule.section}").check(project, rule))
    except InputError as error:
        findings.append(error.finding(rule.span()))
    except RecursionError:
        findings.append(Unreadable("what this rule names is nested too deeply").finding(rule.span()))
    options = rule.options
    return [
        replace(
            finding,
            rule=rule.name,
            reason=options.reason,
            severity="warning" if options.severity == "warning" else finding.severity,
        )
        for finding in findings
    ]


def make_report(project: Project, findings: Iterable[Finding], rules: int) -> Report:
    summary = {"rules": rules, "files": 0, "declarations": 0, "imports": 0, **project.counts}
    summary["files"] = max(summary["files"], len(project.sources))
    return Report(findings=list(map(with_help, findings)), summary=summary)


def with_help(finding: Finding) -> Finding:
    """Where a rule has nothing particular to say, the first sentence of the code's advice stands in."""
    if finding.help:
        return finding
    from contractlint.explain.pages import read_page

    advice = " ".join(read_page(finding.code).advice.split()).partition(". ")[0].rstrip(".")
    return replace(finding, help=f"{advice}. `contractlint explain {finding.code}` says more.")
