"""The order of Alembic's revisions, and the database that they are run on."""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from contractlint.core.errors import Unreadable
from contractlint.notations.databases.sql.tokens import DialectName
from contractlint.project.checkout import Project
from contractlint.project.paths import child, upward
from contractlint.project.search import files_holding

_ASSIGNMENT = r"^(?:{})\s*(?::[^=\n]*)?=\s*(\([^)]*\)|\[[^\]]*\]|.*)"
_OWN = re.compile(_ASSIGNMENT.format("revision"), re.M)
_EARLIER = re.compile(_ASSIGNMENT.format("down_revision|depends_on"), re.M)
_PARENTS = re.compile(_ASSIGNMENT.format("down_revision"), re.M)
_NAMES = re.compile(_ASSIGNMENT.format("revision|branch_labels"), re.M)
_DRIVERS: dict[DialectName, re.Pattern[str]] = {
    "postgres": re.compile(r"psycopg|asyncpg|pg8000|dialects(?: import |\.)postgresql", re.I),
    "mysql": re.compile(r"pymysql|mysqlclient|aiomysql|asyncmy|mariadb|dialects(?: import |\.)mysql", re.I),
}
_MANIFESTS = ("pyproject.toml", "requirements.txt", "setup.py", "Pipfile")


def is_revision(text: str) -> bool:
    return "down_revision" in text and _OWN.search(text) is not None


def in_order(project: Project, paths: Sequence[str]) -> list[str]:
    """Each after those that it revises. The names of the files say nothing of that."""
    texts = {path: project.source(path).text for path in sorted(paths)}
    by_id = {name: path for path, text in texts.items() for name in _named(_OWN, text)}
    earlier = {
        path: [by_id[name] for name in _named(_EARLIER, text) if name in by_id]
        for path, text in texts.items()
    }
    try:
        return list(TopologicalSorter(earlier).static_order())
    except CycleError as error:
        first = project.source(error.args[1][0])
        raise Unreadable("these revisions follow each other in a circle", first.span(0, 0)) from None


def require_parents(project: Project, paths: Sequence[str]) -> None:
    """Alembic runs nothing if a `down_revision` is missing. It may lie in another folder of versions."""

    def names_in(files: Sequence[str]) -> set[str]:
        return {name for file in files for name in _named(_NAMES, project.source(file).text)}

    known = names_in(paths)
    for source in map(project.source, paths):
        for stated in _PARENTS.finditer(source.text):
            for name in sorted(set(_named(_PARENTS, stated[0])) - known):
                code = (path for path in project.files if path.endswith(".py"))
                if name not in names_in(files_holding(project, code, name)):
                    message = f"this follows the revision `{name}`, which does not exist"
                    raise Unreadable(message, source.span(*stated.span()))


def dialect_of_revisions(project: Project, paths: Sequence[str]) -> DialectName:
    """The strictest that the revisions or the dependencies name. SQLite needs no driver."""
    manifests = (child(folder, name) for folder in upward(paths[0]) for name in _MANIFESTS)
    texts = [project.source(path).text for path in (*paths, *filter(project.is_file, manifests))]
    return next((name for name, sign in _DRIVERS.items() if any(map(sign.search, texts))), "sqlite")


def _named(assignment: re.Pattern[str], text: str) -> list[str]:
    values = (re.sub("#.*", "", value) for value in assignment.findall(text))
    return [name for value in values for name in re.findall(r"""["']([^"']+)["']""", value)]
