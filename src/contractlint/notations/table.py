"""Which reader takes which file. A reader is a module that is imported when first needed and has:

read(project, reference) -> Found        raises Unresolved or Unreadable
symbols(project, path) -> list[str]      the fragments of the file that may state a contract
symbol_span(project, reference) -> Span  the whole text of one symbol; only for code

Where a symbol may be declared in several places, `further_spans(project, reference)` lists the others.
"""

import posixpath
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Protocol, cast, get_args

from msgspec import Struct

from contractlint.config.options import GoTag
from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Span
from contractlint.languages.table import LANGUAGES, language_of
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project


class Row(Struct, frozen=True):
    """A reader, and the files that it takes."""

    module: str
    """Its name within this package."""
    language: str = ""
    """It takes the source files of the language that has this name in the table of languages."""
    suffixes: tuple[str, ...] = ()
    """The endings of a format that is not a language."""
    names: tuple[str, ...] = ()
    """Globs of whole file names, such as `.env.*`. A row that knows the suffix comes first."""
    folders: bool = False
    """It also takes a folder that holds files with its suffixes, at any depth."""
    folder_names: tuple[str, ...] = ()
    """Globs of the other folders that it takes, whatever their files are."""
    folder_signs: tuple[str, ...] = ()
    """If set, such a folder must hold a Python file with one of these. The row then comes first."""
    signs: tuple[str, ...] | None = None
    """Set if most of its files hold no declaration. One that no config names is opened only for a sign."""
    types: str = ""
    """The module whose `read_type` turns a type that the language's code states into a declaration."""


ROWS = [
    Row("typescript.reader", language="typescript", types="typescript.stated"),
    Row("python.reader", language="python", types="python.stated"),
    Row("rust.reader", language="rust", types="rust.stated"),
    Row("go.reader", language="go", types="go.stated"),
    Row(
        "json_schema.reader",
        suffixes=(".json", ".jsonc", ".yaml", ".yml", ".toml"),
        signs=('"openapi"', "openapi: ", '"swagger"', "swagger: ", "json-schema.org/"),
    ),
    Row("databases.prisma.reader", suffixes=(".prisma",), folders=True),
    Row(
        "databases.sql.reader",
        suffixes=(".sql",),
        folders=True,
        folder_names=("*migrat*", "*alembic", "*versions"),
        signs=(),
    ),
    Row(
        "databases.django_migrations.reader",
        folder_names=("*migrations*",),
        folder_signs=("migrations.Migration)", "django.db.migrations", "django.db import migrations"),
    ),
    Row("protobuf.reader", suffixes=(".proto",)),
    Row("graphql.reader", suffixes=(".graphql", ".graphqls", ".gql"), folders=True),
    Row("environment.dotenv", names=(".env", ".env[._-]*", "*.env", "*.env.*", "env.*ample"), signs=()),
    Row("markdown", suffixes=(".md", ".mdx", ".markdown"), signs=()),
]


class Orm(Struct, frozen=True):
    """A library whose models are declared in code. They are read ahead of the language's own types."""

    module: str
    """Its name within `databases.orms`."""
    language: str
    signs: tuple[str, ...]
    """A file that has none of these words is not searched for its models."""


ORMS = [
    Orm("drizzle", "typescript", ("drizzle-orm", "Table(", ".table(")),
    Orm("typeorm", "typescript", ("Entity(",)),
    Orm("sqlalchemy", "python", ("Column(", "mapped_column", "Mapped[", "__tablename__")),
    Orm("django", "python", ("django", "CharField(")),
]

_READINGS: dict[str | None, str] = {"columns": "databases.catalog", "inserts": "databases.inserts"}
"""The values of `as` that choose a reader, whatever the file is."""
_SOURCE_SUFFIXES = {language.name: language.suffixes for language in LANGUAGES}
READERS = {row.module: _SOURCE_SUFFIXES.get(row.language, row.suffixes) for row in ROWS}
"""The suffixes that each reader takes."""


class Reader(Protocol):
    def read(self, project: Project, reference: Reference) -> Found: ...

    def symbols(self, project: Project, path: str) -> list[str]: ...

    def symbol_span(self, project: Project, reference: Reference) -> Span: ...


def row_for(path: str) -> Row | None:
    name = posixpath.basename(path).lower()
    language, suffix = language_of(name), posixpath.splitext(name)[1]
    by_suffix = (
        row for row in ROWS if suffix in row.suffixes or (language and row.language == language.name)
    )
    by_name = (row for row in ROWS for glob in row.names if fnmatchcase(name, glob))
    return next(by_suffix, None) or next(by_name, None)


def reader_for(path: str) -> Reader:
    row = row_for(path)
    if row is None:
        hint = "Add `match` with a regular expression to take values from any text file."
        raise Unreadable(f"no reader knows the notation of {path}", help=hint)
    return load_reader(row.module)


def has_reader(path: str) -> bool:
    return row_for(path) is not None


def may_declare(project: Project, path: str) -> bool:
    """Whether it is worth asking a file's reader for its symbols."""
    row = row_for(path)
    if row is None or not row.signs:
        return row is None or row.signs is None
    project.dependencies.use(path)
    data = project.read_unshared(path)
    return any(sign.encode() in data for sign in row.signs)


def read(project: Project, reference: Reference) -> Found:
    if reference.as_ in get_args(GoTag) and getattr(language_of(reference.path), "name", "") != "go":
        raise Unreadable(
            f"`as: {reference.as_}` chooses the tags of a Go struct, and {reference.path} is not Go"
        )
    if reference.as_ in _READINGS:
        project.dependencies.start_at(reference.path)
        return load_reader(_READINGS[reference.as_]).read(project, reference)
    if reference.match is None and (row := row_for_folder(project, reference.path)):
        project.dependencies.start_at(reference.path)
        return load_reader(row.module).read(project, reference)
    require_file(project, reference.path)
    project.dependencies.start_at(reference.path)
    if reference.match is not None:
        return load_reader("matches").read(project, reference)
    model = load_reader("databases.orms.reader") if orms_of(project, reference.path) else None
    return (model and model.read(project, reference)) or reader_for(reference.path).read(project, reference)


def orms_of(project: Project, path: str) -> list[Orm]:
    """Those whose models a file may declare."""
    language = language_of(path)
    if not (orms := [orm for orm in ORMS if language and orm.language == language.name]):
        return []
    source = project.linked_source(path)
    signed = (orm for orm in orms if any(sign in source.text for sign in orm.signs))
    return compute_once_on(source, "orms", lambda: list(signed), list)


def files_below(project: Project, folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """The files of a folder that a reader takes as a whole. A config names it, so none is excluded."""
    found = []
    for name in project.list_dir(folder):
        path = posixpath.normpath(posixpath.join(folder, name))
        if name.lower().endswith(suffixes) and project.is_file(path):
            found.append(path)
        elif not name.startswith(".") and name != "node_modules" and project.is_dir(path):
            found += files_below(project, path, suffixes)
    return found


def require_file(project: Project, path: str) -> None:
    if project.is_file(path):
        return
    folder, name = posixpath.split(path)
    project.require_open(folder)
    nearby = [posixpath.join(folder, other) for other in project.list_dir(folder)]
    moved = (other for other in project.files if posixpath.basename(other) == name)
    hint = suggestion(path, nearby, cutoff=1 - 4 / max(len(path), 10)) or suggestion(path, moved, cutoff=0)
    raise Unresolved(f"there is no file {path}{hint}", help="Paths are relative to the checked folder.")


def load_reader(module: str) -> Reader:
    return cast("Reader", import_module(f"contractlint.notations.{module}"))


def row_for_folder(project: Project, path: str) -> Row | None:
    if project.is_file(path) or not project.is_dir(path):
        return None
    by_content = (row for row in ROWS if row.folders and files_below(project, path, row.suffixes))
    by_name = [row for row in ROWS for glob in row.folder_names if fnmatchcase(path.lower(), glob)]
    by_sign = (row for row in by_name if row.folder_signs and _holds_sign(project, path, row.folder_signs))
    others = (row for row in by_name if not row.folder_signs)
    return next(by_sign, None) or next(by_content, None) or next(others, None)


def _holds_sign(project: Project, folder: str, signs: tuple[str, ...]) -> bool:
    paths = (posixpath.join(folder, name) for name in project.list_dir(folder) if name.endswith(".py"))
    texts = (project.source(path).text for path in paths if project.is_file(path))
    return any(sign in text for text in texts for sign in signs)
