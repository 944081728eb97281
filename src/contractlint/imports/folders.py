"""The folders that `each` and `between` name."""

from collections.abc import Iterable

from contractlint.project.checkout import Project
from contractlint.project.globs import exact_matcher, exceptions_in, glob_matcher, is_exception
from contractlint.project.paths import join, parent, upward


def folders_named(project: Project, globs: Iterable[str]) -> dict[str, list[str]]:
    """For each glob, the folders with files that it names and no exception does."""
    globs = list(globs)
    is_excepted = glob_matcher(exceptions_in(globs))
    return {
        glob: sorted(folder for folder in _folders_of(project, glob) if not is_excepted(f"{folder}/"))
        for glob in globs
        if not is_exception(glob)
    }


def _folders_of(project: Project, glob: str) -> Iterable[str]:
    if not join("", glob):
        return [""]
    holders = set(map(parent, project.files_matching(glob)))
    return filter(exact_matcher(glob), {above for folder in holders for above in upward(folder) if above})
