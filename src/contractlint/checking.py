"""The `check` command: finds the folder and its config, runs the rules, and hides what is accepted."""

import os
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from contractlint.config.loading import CONFIG_NAME, find_root, load_config
from contractlint.core.causes import merge_by_cause
from contractlint.core.errors import UsageError
from contractlint.core.findings import Report
from contractlint.project.checkout import Project
from contractlint.running import make_report, run_loaded, with_help
from contractlint.suppressions import BASELINE_NAME


def check(
    folder: str | None = None,
    config_file: str | None = None,
    only: Sequence[str] = (),
    *,
    cache: bool = True,
    baseline: bool = True,
    since: str | None = None,
    list_unread: bool = False,
) -> Report:
    root = choose_root(folder, config_file)
    config = load_config(root, config_file, cache=cache)
    run = run_loaded(root, config, only, cache=cache)
    report = make_report(run.project, run.findings, run.rules)
    if baseline and run.project.is_file(BASELINE_NAME):
        from contractlint.suppressions.baseline import Baseline

        report = Baseline(run.project, run.coverage).apply(report)
    if since is not None:
        from contractlint.since.checks import new_in_check

        report = new_in_check(report, run, config, only, since)
    if list_unread:
        report.findings += map(with_help, run.unread)
    return replace(report, findings=merge_by_cause(report.findings))


def choose_root(folder: str | None, config_file: str | None) -> str:
    return folder or ("." if config_file else find_root("."))


def open_project(folder: str | None, *, cache: bool) -> Project:
    """For a command that needs no config, yet keeps to the folder and the `exclude` of one that is there."""
    with suppress(UsageError):
        folder = folder or find_root(".")
    root = folder or "."
    has_config = os.path.isfile(os.path.join(root, CONFIG_NAME))
    exclude = load_config(root, needs_rules=False, cache=cache).exclude if has_config else ()
    return Project(root, exclude, use_cache=cache)
