"""Chooses the route reader for a file, and gives its routes as a value list."""

import posixpath
from collections.abc import Callable, Iterable
from pkgutil import resolve_name

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.notations.references import Found, Reference
from contractlint.notations.routes.model import Entry, Gap, Route, RouteList, identity, placed, spellings
from contractlint.notations.table import READERS
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import VALUE_LIST
from contractlint.shapes.model import Const, Shape, Union

_MODULES = {
    "typescript.reader": "javascript",
    "python.reader": "python",
    "rust.reader": "axum",
    "json_schema.reader": "openapi",
    "markdown": "tables",
}
_KNOWN = "Routes are read from OpenAPI, Markdown tables, Hono, Express, FastAPI, Flask and axum."


def read(project: Project, reference: Reference) -> Found:
    suffix = posixpath.splitext(reference.path)[1].lower()
    module = next((module for reader, module in _MODULES.items() if suffix in READERS[reader]), None)
    if module is None:
        raise Unreadable(f"the routes of {reference.path} cannot be read", help=_KNOWN)
    routes: Callable[[Project, Reference], Iterable[Entry]]
    routes = resolve_name(f"contractlint.notations.routes.{module}:routes")
    entries = list(routes(project, reference))
    if not entries:
        place = "#".join(filter(None, (reference.path, reference.fragment)))
        raise Unresolved(f"no routes were found in {place}", help=_KNOWN)
    base = ""
    if module == "openapi" and not reference.prefix:
        base = resolve_name("contractlint.notations.routes.openapi:base_path")(project, reference.path)
    members: dict[object, Shape] = {}
    for entry in (placed(reference.prefix or base, each) for each in entries):
        if isinstance(entry, Gap):
            members.setdefault((entry.span, entry.prefix), entry)
        elif isinstance(entry, Route):
            for spelling in spellings(entry.method, entry.path):
                members.setdefault(identity(spelling), Const(entry.span, spelling))
    shape = Union(entries[0].span, tuple(members.values()))
    name = posixpath.basename(reference.path) + f"#{reference.fragment}" * bool(reference.fragment)
    return Found(RouteList(name, shape.span, VALUE_LIST, shape, shape, base=base))
