"""Where a declaration lives. Namesakes in one home are neighbours; in two, one may be a copy of the other."""

from msgspec import Struct

from contractlint.contracts.sides import Side
from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent

_SPREAD_OVER_A_FOLDER = (".graphql", ".graphqls", ".gql", ".proto")
"""Such documents are the parts of one schema, so their folder is their home."""


class Home(Struct, frozen=True, order=True):
    folder: str
    """The first folder inside its package, or inside the package's `src`. A document is its own home."""
    language: str


def home_of(project: Project, path: str) -> Home:
    language = language_of(path)
    if language is None:
        return Home(parent(path) if path.endswith(_SPREAD_OVER_A_FOLDER) else path, "")
    folder = project.service(Scope).package_of(path)
    for name in path.removeprefix(folder).strip("/").split("/")[:-1]:
        folder = child(folder, name)
        if name != "src":
            break
    return Home(folder, language.name)


def may_be_copies(project: Project, first: Side, second: Side) -> bool:
    """Neighbours in one notation, such as the props of two components, are often equal by chance.

    Where they do meet, their compiler compares them. Folders at the very top may be separate programs.
    """
    if first.declaration.notation.name != second.declaration.notation.name:
        return True
    paths = [side.options.path for side in (first, second)]
    one, other = (home_of(project, path) for path in paths)
    packages = {project.service(Scope).package_of(path) for path in paths}
    are_siblings = len(packages) == 1 and parent(one.folder) == parent(other.folder) != ""
    return one != other and not (are_siblings and one.language)
