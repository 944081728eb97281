"""Where a declaration lives. Namesakes in one home are neighbours; in two, one may be a copy of the other."""

from collections.abc import Iterable

from msgspec import Struct

from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent

_SPREAD_OVER_A_FOLDER = (".graphql", ".graphqls", ".gql", ".proto")
"""Such documents are the parts of one schema, so their folder is their home."""


class Home(Struct, frozen=True, order=True):
    """A party: the code of one language in one folder, or a document."""

    folder: str
    language: str


def package_home(project: Project, path: str) -> Home:
    language = language_of(path)
    return Home(project.service(Scope).package_of(path), language.name) if language else Home(path, "")


def folder_home(project: Project, path: str) -> Home:
    """The first folder inside its package, or inside the package's `src`."""
    language = language_of(path)
    if language is None:
        return Home(parent(path) if path.endswith(_SPREAD_OVER_A_FOLDER) else path, "")
    folder = project.service(Scope).package_of(path)
    for name in path.removeprefix(folder).strip("/").split("/")[:-1]:
        folder = child(folder, name)
        if name != "src":
            break
    return Home(folder, language.name)


def are_neighbours(project: Project, first: str, second: str) -> bool:
    """Whether two files are parts of one program. Folders at the very top may be separate ones."""
    one, other = folder_home(project, first), folder_home(project, second)
    is_one_package = package_home(project, first) == package_home(project, second)
    return one == other or (is_one_package and parent(one.folder) == parent(other.folder) != "")


def joined_homes(project: Project, calls: Iterable[tuple[str, str]]) -> set[frozenset[Home]]:
    """Each two packages of which one calls the other. A call is given by the files of its two ends."""
    return {frozenset(package_home(project, path) for path in ends) for ends in set(calls)}
