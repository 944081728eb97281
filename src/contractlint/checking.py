"""Runs rules on a project and gathers one report."""

from collections.abc import Iterable, Sequence
from importlib import import_module

from msgspec.structs import replace

from contractlint.config.loading import find_root, load_config
from contractlint.config.options import RuleOptions
from contractlint.config.rule import Rule
from contractlint.errors import InputError, Unreadable, UsageError, suggestion
from contractlint.findings import Finding, Report
from contractlint.project.checkout import Project


def check(
    folder: str | None = None, config_file: str | None = None, only: Sequence[str] = (), *, cache: bool = True
) -> Report:
    root = choose_root(folder, config_file)
    config = load_config(root, config_file)
    for name in only:
        if name not in config.rules:
            raise UsageError(f"there is no rule `{name}`{suggestion(name, config.rules)}")
    project = Project(root, config.exclude, use_cache=cache)
    rules = [rule for rule in config.rules.values() if not only or rule.name in only]
    findings = [finding for rule in rules for finding in run_rule(project, rule)]
    return make_report(project, [*config.findings, *findings], len(rules))


def choose_root(folder: str | None, config_file: str | None) -> str:
    return folder or ("." if config_file else find_root("."))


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
    return Report(findings=list(findings), summary=summary)
