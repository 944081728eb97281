"""Which reader takes which file. A reader is a module that is imported when first needed and has:

read(project, reference) -> Found        raises Unresolved or Unreadable
symbols(project, path) -> list[str]      the fragments of the file that may state a contract
symbol_span(project, reference) -> Span  the whole text of one symbol; only for code

Where a symbol may be declared in several places, `further_spans(project, reference)` lists the others.
"""

import posixpath
from importlib import import_module
from typing import Protocol, cast

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

READERS = {
    "typescript.reader": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    "python.reader": (".py", ".pyi"),
    "rust.reader": (".rs",),
    "go.reader": (".go",),
    "json_schema.reader": (".json", ".jsonc", ".yaml", ".yml", ".toml"),
    "markdown": (".md", ".mdx", ".markdown"),
}
SIGNS = {
    "json_schema.reader": ('"openapi"', "openapi: ", '"swagger"', "swagger: ", "json-schema.org/"),
    "markdown": (),
}
"""Most files of these readers hold no declaration. One that no config names is opened only for a sign."""


class Reader(Protocol):
    def read(self, project: Project, reference: Reference) -> Found: ...

    def symbols(self, project: Project, path: str) -> list[str]: ...

    def symbol_span(self, project: Project, reference: Reference) -> Span: ...


def reader_for(path: str) -> Reader:
    name = _reader_name(path)
    if name is None:
        hint = "Add `match` with a regular expression to take values from any text file."
        raise Unreadable(f"no reader knows the notation of {path}", help=hint)
    return _load(name)


def has_reader(path: str) -> bool:
    return _reader_name(path) is not None


def may_declare(project: Project, path: str) -> bool:
    """Whether it is worth asking a file's reader for its symbols."""
    signs = SIGNS.get(_reader_name(path) or "")
    return signs is None or bool(files_holding(project, [path], *signs))


def read(project: Project, reference: Reference) -> Found:
    require_file(project, reference.path)
    project.dependencies.start_at(reference.path)
    if reference.match is not None:
        return _load("matches").read(project, reference)
    return reader_for(reference.path).read(project, reference)


def require_file(project: Project, path: str) -> None:
    if project.is_file(path):
        return
    folder, name = posixpath.split(path)
    project.require_open(folder)
    nearby = [posixpath.join(folder, other) for other in project.list_dir(folder)]
    moved = (other for other in project.files if posixpath.basename(other) == name)
    hint = suggestion(path, nearby, cutoff=1 - 4 / max(len(path), 10)) or suggestion(path, moved, cutoff=0)
    raise Unresolved(f"there is no file {path}{hint}", help="Paths are relative to the checked folder.")


def _reader_name(path: str) -> str | None:
    suffix = posixpath.splitext(path)[1].lower()
    return next((name for name, suffixes in READERS.items() if suffix in suffixes), None)


def _load(name: str) -> Reader:
    return cast("Reader", import_module(f"contractlint.notations.{name}"))
