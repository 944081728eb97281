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

READERS = {
    "typescript.reader": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    "python.reader": (".py", ".pyi"),
    "rust.reader": (".rs",),
    "go.reader": (".go",),
    "json_schema.reader": (".json", ".jsonc", ".yaml", ".yml", ".toml"),
    "markdown": (".md", ".mdx", ".markdown"),
}
_BY_SUFFIX = {suffix: name for name, suffixes in READERS.items() for suffix in suffixes}


class Reader(Protocol):
    def read(self, project: Project, reference: Reference) -> Found: ...

    def symbols(self, project: Project, path: str) -> list[str]: ...

    def symbol_span(self, project: Project, reference: Reference) -> Span: ...


def reader_for(path: str) -> Reader:
    name = _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())
    if name is None:
        hint = "Add `match` with a regular expression to take values from any text file."
        raise Unreadable(f"no reader knows the notation of {path}", help=hint)
    return _load(name)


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


def _load(name: str) -> Reader:
    return cast("Reader", import_module(f"contractlint.notations.{name}"))
