"""Finds the paths of `deny` that no import could match, since they would guard nothing."""

import re
from collections.abc import Iterator

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import Unresolved, suggestion
from contractlint.core.findings import Finding
from contractlint.languages.suffixes import as_folder_file
from contractlint.project.checkout import Project
from contractlint.project.globs import fixed_start, glob_matcher
from contractlint.project.paths import child, is_outside, is_within, join, parent

_CHOICE = r"\{([^{}]*)\}"
_MAX_CHOICES = 100


def idle_paths(project: Project, rule: Rule[BoundaryOptions]) -> Iterator[Finding]:
    for index, entry in enumerate(listed(rule.options.deny)):
        if _is_path(project, entry) and (problem := _absent(project, entry) or _never_denied(rule, entry)):
            yield problem.finding(rule.span("deny", index), "deny", entry)


def _never_denied(rule: Rule[BoundaryOptions], entry: str) -> Unresolved | None:
    """An `each` that lacks its `/*` makes one folder of all that should be kept apart."""
    folders = listed(rule.options.each or [])
    if len(folders) != 1 or re.search(r"[*?{]", folders[0]):
        return None
    folder = join("", folders[0])
    if not is_within(fixed_start(entry), folder):
        return None
    return Unresolved(
        f"`{entry}` denies nothing, as what is inside the folder of `each` is never denied",
        help=f"To keep its subfolders apart, write `each: {child(folder, '*')}`.",
    )


def _absent(project: Project, entry: str) -> Unresolved | None:
    for place in map(_required_place, _spelled_out(entry)):
        if not _exists(project, place):
            hint = suggestion(place.rpartition("/")[2], project.list_dir(parent(place)))
            return Unresolved(
                f"`{entry}` denies nothing, as there is no {place}{hint}",
                help="Mend the path, or remove it. It starts at the checked folder.",
            )
    return None


def _is_path(project: Project, entry: str) -> bool:
    """Without its `./`, an entry may name a library, unless it is a glob in one of the project's folders."""
    top, _, rest = entry.partition("/")
    return entry.startswith(("./", "../", "/")) or ("*" in rest and project.is_dir(top))


def _spelled_out(glob: str) -> list[str]:
    """One glob for each choice between folders."""
    globs: list[str] = []
    waiting = [glob]
    while waiting and len(globs) < _MAX_CHOICES:
        glob = waiting.pop()
        choice = re.search(_CHOICE, glob)
        if choice and "/" in glob[choice.end() :]:
            waiting += [glob[: choice.start()] + part + glob[choice.end() :] for part in choice[1].split(",")]
        else:
            globs.append(glob)
    return globs


def _required_place(glob: str) -> str:
    """A plain path must exist. A glob needs only its folder, as it may be about files yet to be written."""
    path = glob.removeprefix("./").rstrip("/")
    return parent(path.partition("**")[0]) if re.search(r"[*?]", path) else path


def _exists(project: Project, place: str) -> bool:
    from contractlint.project.listing import Ignores

    if is_outside(place):
        return False
    if place == "." or project.is_dir(place) or project.is_file(place):
        return True
    is_named = glob_matcher([place])
    if any(is_named(path) or is_named(as_folder_file(path)) for path in project.all_files):
        return True
    # What git ignores may be there only after a build.
    ignores = project.service(Ignores)
    return ignores.is_ignored(place) or ignores.is_ignored_folder(place)
