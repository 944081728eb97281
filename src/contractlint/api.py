"""The library: what `contractlint check` and `contractlint compare` do, for a project's own tests."""

import os
from collections.abc import Sequence

from contractlint.checking import check as check_folder
from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding, Location, Report
from contractlint.reports import Target, render

__all__ = ["Finding", "Location", "Report", "UsageError", "check", "compare", "format_report"]


def check(
    folder: str | os.PathLike[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    rules: Sequence[str] = (),
    baseline: bool = True,
    cache: bool = True,
) -> Report:
    """Runs a config's rules on a folder; by default the nearest one, at or above this, that has a config.

    Raises `UsageError` where the command would exit with status 2.
    """
    only = [rules] if isinstance(rules, str) else rules
    return check_folder(_path_text(folder), _path_text(config), only, cache=cache, baseline=baseline)


def compare(
    *references: str, field: str = "", against: str | None = None, folder: str | os.PathLike[str] = "."
) -> Report:
    """Compares declarations such as `src/api.ts#Message`, whose paths are relative to `folder`.

    With `against`, compares one declaration with itself at that git revision.
    """
    from contractlint.comparing import compare as compare_references

    return compare_references(os.fspath(folder), references, field, against)


def format_report(report: Report, format: str = "text") -> str:
    """The report as `--format` would print it, without colour."""
    return render(report, format, Target())


def _path_text(path: str | os.PathLike[str] | None) -> str | None:
    return None if path is None else os.fspath(path)
