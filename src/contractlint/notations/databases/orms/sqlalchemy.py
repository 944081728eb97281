"""SQLAlchemy's declarative models and its `Table`, also through Flask-SQLAlchemy."""

import posixpath
import sys
from collections.abc import Iterator
from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.classes import (
    ancestors,
    bound,
    find_member,
    member_of,
    outside_bases,
    own_classes,
)
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import is_from_under, library_names, only, string
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.evaluate.origins.types import library_type, unaliased
from contractlint.evaluate.origins.values import Class, Closure, Origin, Result, Type, Unknown, items_of
from contractlint.ir import form
from contractlint.notations.databases.orms.arguments import constrain, not_known, snake_case, stated_default
from contractlint.notations.databases.orms.library_bases import SQLALCHEMY_BASES, short_names
from contractlint.notations.databases.orms.reader import tables_of
from contractlint.notations.databases.orms.sqlalchemy_types import (
    called,
    export_name,
    is_type,
    shape_of_column,
    stored_shape,
)
from contractlint.notations.databases.rows import Column, Table, computed_default, database_notation
from contractlint.notations.django.options import FieldCall, Options, field_call
from contractlint.notations.stated import declaration_of
from contractlint.notations.table import READERS
from contractlint.shapes.model import Anything, Lazy, Number, Shape, Union
from contractlint.shapes.normal import normalize

SQLALCHEMY = database_notation("SQLAlchemy")
_COLUMN_MAKERS = ("Column", "mapped_column")
_WITHOUT_COLUMNS = (
    "sqlalchemy",
    "flask_sqlalchemy.",
    "flask_login.",
    "starlette.",
    "typing.",
    "abc.",
    "builtins.",
    "object",
)
"""The libraries whose base classes add no column."""
_FILL_IN = ("server_default", "insert_default", "default_factory")


def read_table(origin: Origin) -> Table | None:
    if isinstance(origin, Class):
        return _model(origin)
    call = called(origin, "Table")
    if call is None:
        return None
    name = string(call.site.argument(0)) or ""
    table = Table(name, call.site.span, SQLALCHEMY, stored_name=name)
    for given in call.site.positional[2:]:
        column = _column_call(given)
        if column and (key := string(column.site.argument(0, "name"))):
            table.columns[key] = _column(key, column.site.span, [column], None)
        elif not any(map(export_name, getattr(field_call(given), "classes", ()))):
            table.gap = not_known(given.span, "what is added by")
    _apply_constraints(table, list(call.site.positional[2:]))
    return table


def _model(named: Class) -> Table | None:
    span = named.name_span
    table = Table(named.form.name, span, SQLALCHEMY)
    stated_name = member_of(named, "__tablename__", span)
    table.stored_name = string(stated_name) or ""
    if stated_name is None and is_from_under(named, "flask_sqlalchemy."):
        table.stored_name = snake_case(table.name)
    table.is_abstract = _is_abstract(named)
    for base_name in short_names(library_names(named)):
        stored_name, inherited = SQLALCHEMY_BASES.get(base_name, ("", {}))
        table.stored_name = table.stored_name if stated_name else table.stored_name or stored_name
        table.columns |= {name: field.column(name, span) for name, field in inherited.items()}
    constraints: list[Origin] = []
    maps_enums = _maps_enums(named)
    for definition, value, stated in _attributes(named):
        table.columns.pop(definition.name, None)
        calls = [call for call in (_column_call(value), *_annotated_calls(stated)) if call]
        if calls or (stated and value is None):
            column = _column(definition.name, definition.span, calls, stated, maps_enums=maps_enums)
            table.columns[definition.name] = column
            constraints += (given for call in calls for given in call.site.positional)
        elif definition.name == "__table_args__" and value:
            constraints += items_of(value)
        elif value and (definition.name == "__table__" or _may_be_a_column(value)):
            table.gap = not_known(definition.span, "the value of")
    for base in ancestors(named):
        names = library_names(base)
        if any(name.startswith(("sqlmodel.", "pydantic.")) for name in names):
            return None
        is_known = any(
            name.startswith(_WITHOUT_COLUMNS) or name in SQLALCHEMY_BASES for name in short_names(names)
        )
        if not isinstance(base, Class) and not is_known:
            table.gap = not_known(base.span, "what is added by the base class")
    _apply_constraints(table, constraints)
    _leave_to_parent(table, named)
    return table if table.columns else None


def _maps_enums(named: Class) -> bool:
    """The base may choose how an annotated enum is stored, as by its values."""
    found = find_member(named, "type_annotation_map") or find_member(named, "registry")
    return found is not None and "Enum" in found[1].extent.text


def _is_abstract(named: Class) -> bool:
    """A mixin, the declarative base itself, or a class that says so."""
    if any(entry.name == "__abstract__" for entry in named.form.definitions):
        stated = member_of(named, "__abstract__", named.span)
        return stated is not None and truth_of(stated) is True
    names = short_names(library_names(named))
    is_root = len(own_classes(named)) == 1 and "sqlalchemy.DeclarativeBase" in names
    is_plain = all(library_names(base) and not _is_foreign(base) for base in outside_bases(named))
    return is_root or (is_plain and not find_member(named, "__tablename__"))


def _is_foreign(origin: Origin) -> bool:
    return any(name.partition(".")[0] not in sys.stdlib_module_names for name in library_names(origin))


def _leave_to_parent(table: Table, named: Class) -> None:
    """A parent that has a table keeps the columns that it declares."""
    bases = (base for base in own_classes(named)[1:] if not _is_abstract(base) and outside_bases(base))
    parent = next(filter(None, map(_model, bases)), None)
    if parent and parent.stored_name:
        table.leave_columns_to(
            parent, parent.columns.keys() - {entry.name for entry in named.form.definitions}
        )


def _may_be_a_column(value: Origin) -> bool:
    """It is not known, or a library that is not known makes it."""
    made = only(value)
    makers = library_names(made.site.callee) if isinstance(made, Result) else ()
    return isinstance(made, Unknown) or any(
        not name.startswith((*_WITHOUT_COLUMNS, "pydantic."))
        and name.partition(".")[0] not in sys.stdlib_module_names
        for name in makers
    )


def _attributes(named: Class) -> Iterator[tuple[form.Definition, Origin | None, Type | None]]:
    """Each with its value, and the `T` of its `Mapped[T]`. A name comes again where it is overridden."""
    for owner in reversed(own_classes(named)):
        for definition in owner.form.definitions:
            node = definition.form if definition.kind == "variable" or _may_declare(definition) else None
            if isinstance(node, form.Variable):
                value = bound(owner, definition, owner) if node.value else None
                yield definition, value, _mapped(node.annotation, owner)
            elif isinstance(node, form.Function) and isinstance(
                method := bound(owner, definition, named), Closure
            ):
                names = (name for decorator in method.decorators for name in library_names(decorator))
                if any(name.startswith("sqlalchemy.") and "declared_attr" in name for name in names):
                    yield definition, result_of(method, None, owner.frame), _mapped(node.result, owner)
            elif node:
                yield definition, Unknown(definition.span, "this cannot be parsed"), None


def _may_declare(definition: form.Definition) -> bool:
    return definition.kind == "function" and "declared_attr" in definition.extent.text


def _mapped(annotation: form.Annotation | None, owner: Class) -> Type | None:
    stated = Type(annotation, owner.frame) if annotation else None
    is_mapped = stated and export_name(library_type(stated) or "") == "Mapped"
    return unaliased(stated).arguments[0] if stated and is_mapped and unaliased(stated).arguments else None


def _annotated_calls(stated: Type | None) -> Iterator[FieldCall | None]:
    """`Annotated[int, mapped_column(…)]` gives a column the options that it does not set itself."""
    if stated is None:
        return
    meaning, name = unaliased(stated), library_type(stated) or ""
    if name.endswith(".Optional") or meaning.annotation.kind == "union":
        yield from _annotated_calls(next(iter(meaning.arguments), None))
    elif name.endswith(".Annotated"):
        extras = (extra for extra in meaning.annotation.arguments if isinstance(extra, form.Form))
        yield from (_column_call(meaning.frame.trace(extra)) for extra in extras)


def _column_call(origin: Origin | None) -> FieldCall | None:
    deferred = called(origin, "deferred")
    return called(deferred.site.argument(0) if deferred else origin, *_COLUMN_MAKERS)


def _column(
    name: str, span: Span, calls: list[FieldCall], stated: Type | None, *, maps_enums: bool = False
) -> Column:
    options = Options(calls[0].site.span if calls else span)
    for call in reversed(calls):
        options.given |= call.options.given
        options.is_complete &= call.options.is_complete
    positional = [given for call in calls for given in call.site.positional]
    sql_type = options.given.get("type_") or next(filter(is_type, positional), None)
    annotated = _annotated_shape(stated)
    is_key = options.flag("primary_key")
    # Only `mapped_column` takes null from the annotation.
    is_classic = annotated is None or any(kind == "Column" for call in calls for kind in call.kinds)
    is_optional = is_classic or (annotated is not None and "null" in normalize(annotated).kinds)
    is_nullable = options.flag("nullable", is_optional and not is_key)
    if is_nullable is None:
        return Column(name, span, not_known(options.span, "what is set by"))
    keys = [key for given in positional if (key := called(given, "ForeignKey"))]
    if sql_type is None and annotated is None and keys:
        shape: Shape = Lazy(options.span, partial(_referred_shape, keys[0]))
    else:
        shape = shape_of_column(sql_type, annotated, options.span)
    column = Column(name, span, shape, is_nullable)
    column.stored_name = string(options.given.get("name") or next(iter(positional), None)) or name
    column.stored_shape = stored_shape(sql_type, stated, span)
    if column.stored_shape and sql_type is None and maps_enums:
        column.stored_shape = Anything(span)
    column.default = stated_default(options.given.get("default"))
    is_counted = is_key and not isinstance(shape, Lazy) and normalize(column.shape).shapes(Number)
    if column.default is None and (is_counted or not options.given.keys().isdisjoint(_FILL_IN)):
        column.default = computed_default(options.span)
    return column


def _referred_shape(key: FieldCall) -> Shape:
    """A column that states no type has that of the column to which its foreign key leads."""
    span, project = key.site.span, key.site.frame.tracer.project
    wanted = (string(key.site.argument(0, "column")) or "").lower().split(".")[-2:]
    if len(wanted) == 2:
        paths = [path for path in project.files if path.endswith(READERS["python.reader"])]
        naming = list(paths_mentioning(project, paths, f'"{wanted[0]}"', f"'{wanted[0]}'"))
        # The nearest file comes first, for a checkout with several databases.
        naming.sort(key=lambda path: -len(posixpath.commonpath([path, span.source.path])))
        for _, table in (found for path in naming for found in tables_of(project, path)):
            if column := table.stored_columns().get(".".join(wanted)):
                return Union(span, (column.shape,))
    return not_known(span, "the type of the column that is named by")


def _annotated_shape(stated: Type | None) -> Shape | None:
    if stated is None:
        return None
    declaration = declaration_of(stated)
    return declaration.writes if declaration else not_known(stated.annotation.span, "the type")


def _apply_constraints(table: Table, listed: list[Origin]) -> None:
    for given in listed:
        call = called(given, "CheckConstraint")
        if call and (condition := call.site.argument(0, "sqltext")):
            constrain(table, string(condition) or f"{{{condition.span.text}}}", condition.span)
