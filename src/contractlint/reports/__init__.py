"""Output formats. Each is one module here with `render(report, target) -> str`, and one row of `FORMATS`.

`plain` has the wording that formats share, and `excerpts` the annotated line of source. `graphs`, `chains`
and `audit/` show what is not a list of findings: the results of `graph`, `why` and `audit`.
"""

import os
import posixpath
from functools import cached_property
from importlib import import_module

from msgspec.structs import replace

from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding, Report
from contractlint.project.disk import git_top
from contractlint.project.paths import relative_to

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")


class Target:
    """Where a report is shown. Without a root, its paths already start at the top of the checkout."""

    def __init__(self, root: str | None = None, color: bool = False) -> None:
        self.root = root
        self.color = color

    def from_repository(self, finding: Finding) -> Finding:
        """With paths from the top of the git checkout, which is where CI services look for them."""
        locations = tuple(
            replace(location, path=posixpath.normpath(posixpath.join(self._prefix, location.path)))
            for location in finding.locations
        )
        return replace(finding, locations=locations)

    @cached_property
    def _prefix(self) -> str:
        if self.root is None:
            return ""
        root = os.path.realpath(self.root)
        return relative_to(root, git_top(root) or root)


def render(report: Report, format_: str, target: Target) -> str:
    if format_ not in FORMATS:
        raise UsageError(f"there is no format `{format_}`; there are {', '.join(FORMATS)}")
    return str(import_module(f"{__name__}.{format_}").render(report, target))
