"""The files that a rule is about. A glob that names none is a finding, as the rule would check nothing."""

from collections.abc import Callable, Iterable
from itertools import filterfalse

from msgspec import Struct

from contractlint.config.options import ScopedOptions, listed
from contractlint.config.rule import Rule
from contractlint.errors import Unresolved
from contractlint.findings import Finding
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.source import Span


class Scope(Struct):
    files: list[str]
    """Sorted."""
    findings: list[Finding]


def scope_of(
    project: Project,
    rule: Rule[ScopedOptions],
    wanted: Callable[[str], object] | None = None,
    what: str = "file",
) -> Scope:
    """The files of `from` less `exclude`. `wanted` keeps those the rule can read, and `what` names them."""
    globs = [(glob, rule.span("from", index)) for index, glob in enumerate(listed(rule.options.from_))]
    return select(project, rule, "from", globs, wanted, what)


def select(
    project: Project,
    rule: Rule[ScopedOptions],
    key: str,
    globs: Iterable[tuple[str, Span]],
    wanted: Callable[[str], object] | None = None,
    what: str = "file",
) -> Scope:
    """The same for any globs of the option `key`, each with the place where it stands."""
    excluded = glob_matcher(listed(rule.options.exclude))
    files: dict[str, None] = {}
    findings = []
    places = dict(globs)
    for glob, span in places.items():
        named = list(filter(wanted or bool, project.files_matching(glob)))
        kept = list(filterfalse(excluded, named))
        files |= dict.fromkeys(kept)
        if not kept:
            why = " that is not excluded" if named else ""
            problem = Unresolved(
                f"`{key}` names no {what}{why}: {glob}",
                help="Mend the glob, or remove it. Git-ignored and excluded files do not count.",
            )
            findings.append(problem.finding(span, key, glob))
    if not places and not listed(rule.options.from_):
        findings.append(Unresolved(f"`{key}` is empty, so nothing is checked").finding(rule.span(key), key))
    return Scope(sorted(files), findings)
