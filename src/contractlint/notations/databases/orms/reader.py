"""Answers references to the models of an ORM: `schema.ts#users`, or `models.py#User.state`."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.classes import find_member
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Origin, alternatives
from contractlint.ir.form import Definition
from contractlint.languages.python.validity import require_valid_python
from contractlint.languages.table import open_module
from contractlint.notations.databases.references import found_in
from contractlint.notations.databases.rows import Table, table_declaration
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import orms_of
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import shape_declaration
from contractlint.shapes.model import Unknown
from contractlint.shapes.paths import parse_path


def read(project: Project, reference: Reference) -> Found | None:
    """None for any other symbol, which is left to the reader of its language."""
    name, *steps = parse_path(reference.fragment) or ("",)
    origin = origin_named(project, reference.path, str(name))
    if origin is None or reference.variable or reference.as_ not in (None, "values", "keys"):
        return None
    table = table_in(origin)
    if table is None:
        return _read_enum(reference, str(name), origin) if not steps else None
    if table.has_validator:
        return None
    is_other_member = steps and steps[0] not in table.columns and isinstance(origin, Class)
    if is_other_member and isinstance(origin, Class) and find_member(origin, str(steps[0])):
        return None
    return found_in(reference, table_declaration(table, str(name)), tuple(steps))


def table_in(origin: Origin | None) -> Table | None:
    """The table that a class or a value declares."""
    match alternatives(origin):
        case [only]:
            return compute_once_on(only, "table", lambda: _table_in(only), lambda: None)
    return None


def tables_of(project: Project, path: str) -> Iterator[tuple[str, Table]]:
    """Those that one file declares, with their symbols."""
    for definition in open_module(project, path).outline() if orms_of(project, path) else ():
        origin = _origin_of(project, definition)
        if (
            origin
            and (table := table_in(origin))
            and table.span.source.path == path
            and not table.is_abstract
        ):
            yield definition.name, table


def doubts_of(project: Project, path: str) -> list[Unknown]:
    """A syntax error may hide a model or a column, though the rest of its file is read."""
    try:
        if path.endswith(".py"):
            require_valid_python(project.source(path))
    except Unreadable as error:
        return [Unknown(error.span or project.source(path).span(), error.message)]
    return []


def _table_in(origin: Origin) -> Table | None:
    path = origin.span.source.path
    frame = (
        origin.frame if isinstance(origin, Class) else getattr(getattr(origin, "site", None), "frame", None)
    )
    for orm in orms_of(frame.tracer.project, path) if frame else ():
        table: Table | None = import_module(f"{__package__}.{orm.module}").read_table(origin)
        if table:
            return table
    return None


def _read_enum(reference: Reference, name: str, origin: Origin) -> Found | None:
    from contractlint.notations.databases.orms.drizzle_columns import DRIZZLE, enum_shape

    shape = enum_shape(origin)
    return found_in(reference, shape_declaration(name, shape, DRIZZLE), ()) if shape else None


def origin_named(project: Project, path: str, name: str) -> Origin | None:
    # The reader of the language reports what is broken.
    with suppress(InputError):
        for definition in open_module(project, path).outline():
            if definition.name == name and (origin := _origin_of(project, definition)):
                return origin
    return None


def _origin_of(project: Project, definition: Definition) -> Origin | None:
    if definition.kind != "class" and not (definition.kind == "variable" and "(" in definition.extent.text):
        return None
    return project.service(Tracer).origin_of(definition, definition.span)
