"""The files that a rule is about. A glob that names none is a finding, as the rule would check nothing."""

from collections.abc import Iterable
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import ScopedOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import Unreadable, Unresolved
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.project.checkout import Project, closed_folder
from contractlint.project.globs import exceptions_in, glob_matcher, is_exception, may_name_below


class Scope(Struct):
    files: list[str]
    """They are sorted."""
    findings: list[Finding]


class Finder:
    """Finds the files that a rule can read."""

    what = "file"

    def __init__(self, project: Project) -> None:
        self.project = project

    def named_by(self, glob: str) -> list[str]:
        return self.project.files_matching(glob)

    def without(self, paths: list[str], globs: list[str]) -> list[str]:
        return list(filterfalse(glob_matcher(globs), paths)) if globs else paths


def select(
    project: Project,
    rule: Rule[ScopedOptions],
    key: str,
    globs: Iterable[tuple[str, Span]],
    finder: Finder | None = None,
) -> Scope:
    """The files of the option `key`, less `exclude`. Each glob comes with the place where it stands.

    Exceptions alone leave all else.
    """
    stated = dict(globs)
    places = {glob: span for glob, span in stated.items() if not is_exception(glob)}
    if stated and not places:
        places["**"] = rule.span(key)
    finder = finder or Finder(project)
    files: dict[str, None] = {}
    findings = []
    reported: set[str] = set()
    for glob, span in places.items():
        named = finder.named_by(glob)
        kept = finder.without(finder.without(named, listed(rule.options.exclude)), exceptions_in(stated))
        files |= dict.fromkeys(kept)
        closed = _closed_folders(project, glob, [*listed(rule.options.exclude), *exceptions_in(stated)])
        findings += [problem.finding(span, folder) for folder, problem in closed if folder not in reported]
        reported.update(folder for folder, _ in closed)
        if not kept and not closed:
            why = " that is not excluded" if named else ""
            problem = Unresolved(
                f"`{key}` names no {finder.what}{why}: {glob}",
                help="Mend the glob, or remove it. Git-ignored and excluded files do not count.",
            )
            findings.append(problem.finding(span, key, glob))
    if not places and not listed(rule.options.from_):
        findings.append(Unresolved(f"`{key}` is empty, so nothing is checked").finding(rule.span(key), key))
    if not files:
        findings = [replace(finding, voids_rule=finding.code == "unresolved") for finding in findings]
    return Scope(sorted(files), findings)


def _closed_folders(project: Project, glob: str, exclude: list[str]) -> list[tuple[str, Unreadable]]:
    """The folders that cannot be listed, and may hold files that the glob names."""
    return [
        (folder, closed_folder(folder, cause))
        for folder, cause in sorted(project.contents.closed.items())
        if may_name_below(glob, folder) and not glob_matcher([*project.exclude, *exclude])(f"{folder}/")
    ]
