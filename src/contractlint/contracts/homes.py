"""Where a declaration lives. Namesakes in one home are neighbours; in two, one may be a copy of the other."""

from msgspec import Struct

from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.paths import child


class Home(Struct, frozen=True, order=True):
    folder: str
    """The first folder inside its package, or inside the package's `src`. A document is its own home."""
    language: str


def home_of(project: Project, path: str) -> Home:
    language = language_of(path)
    if language is None:
        return Home(path, "")
    folder = project.service(Scope).package_of(path)
    for name in path.removeprefix(folder).strip("/").split("/")[:-1]:
        folder = child(folder, name)
        if name != "src":
            break
    return Home(folder, language.name)
