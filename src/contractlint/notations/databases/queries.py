"""The rows that a query gives, so that a handler which returns them has a response shape."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.evaluate.origins.classes import find_member, own_classes
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import member
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.orms import queried_model
from contractlint.evaluate.origins.queries import (
    class_of,
    is_from,
    is_from_under,
    library_names,
    only,
    records,
)
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instances_of, library_type, stated_types
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Frame,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.databases.orms.arguments import known_entries, method_chain, options_among
from contractlint.notations.databases.orms.reader import table_in
from contractlint.notations.databases.orms.typeorm_members import members_of
from contractlint.notations.databases.prisma import client as prisma
from contractlint.notations.databases.rows import Table, listed_strings, row_shape
from contractlint.shapes.model import Anything, Array, Field, Object, Shape, String

_DRIZZLE_FILTERS = ("where", "orderBy", "limit", "offset", "groupBy", "having", "for", "$dynamic")
_DRIZZLE_RUNS = ("all", "get", "execute")
_TYPEORM_ONE = ("findOne", "findOneBy", "findOneOrFail", "findOneByOrFail")
_TYPEORM_MANY = ("find", "findBy")
_SQLALCHEMY_ONE = ("first", "one", "one_or_none", "scalar_one", "scalar_one_or_none", "get", "scalar")
_FILTERS = ("where", "filter", "filter_by", "findBy", "findOneBy", "findOneByOrFail")
_DRIZZLE_ENDS = frozenset({"from", "returning", *_DRIZZLE_FILTERS, *_DRIZZLE_RUNS})


def rows_in_script(made: Origin, site: Site) -> Shape | None:
    """For a call of Prisma, Drizzle or TypeORM."""
    method = callee_name(site.form)
    shape = prisma.query_result(site) if method in prisma.METHODS else None
    if method in _DRIZZLE_ENDS:
        shape = _drizzle_rows(made, site)
    elif method in ("findFirst", "findMany") and shape is None:
        shape = _drizzle_found(method, site)
    elif method in (*_TYPEORM_ONE, *_TYPEORM_MANY):
        shape = _typeorm_rows(method, site)
    return with_later_changes(_past_filters(shape, made), site.frame) if shape else None


def rows_in_python(made: Result) -> Shape | None:
    """For the call that ends a query of SQLAlchemy."""
    method, steps = callee_name(made.site.form), dict(method_chain(made))
    gives_tuples = "execute" in steps and not any(step.startswith("scalar") for step in steps)
    if gives_tuples or method not in (*_SQLALCHEMY_ONE, "all"):
        return None
    row = row_in_python(queried_model(made), made.site.frame)
    if isinstance(row, Object) and "options" in steps:
        row = replace(row, extra=Anything(made.span))  # It may load a relation that another model declares.
    row = row and _past_filters(row, made)
    return Array(made.span, row) if row and method == "all" else row


def row_in_python(model: Class | None, frame: Frame) -> Shape | None:
    """A row is sent with the relations that happen to be loaded, and with what code has set on it."""
    table = table_in(model)
    if model is None or table is None or table.notation.name != "SQLAlchemy":
        return None
    row = row_shape(table)
    relations = {
        entry.name: Field(entry.name, entry.span, Anything(entry.span), optional=True)
        for owner in own_classes(model)
        for entry in owner.form.definitions
        if entry.kind != "function" and entry.name not in row.fields and not entry.name.startswith("_")
    }
    return with_later_changes(replace(row, fields=row.fields | relations), frame)


def column_declared_by(site: Site) -> Shape | None:
    """For the call that makes a column, which is what a model's own methods find under `self.name`."""
    field, body = site.frame.code, site.frame.parent
    if not (isinstance(field, form.Variable) and field.value is site.form and body and body.owner):
        return None
    names = (entry.name for entry in body.owner.form.definitions if entry.extent.holds(site.span))
    return _plain_column(table_in(body.owner), next(names, ""))


def column_in_python(attribute: Attribute) -> Shape | None:
    """For `user.name`, where `user` comes from a query of Django or SQLAlchemy."""
    return _plain_column(table_in(queried_model(attribute.owner)), attribute.name)


def _plain_column(table: Table | None, name: str) -> Shape | None:
    column = table.columns.get(name) if table else None
    # On a Django model, the name of a foreign key gives the other row.
    is_relation = column and column.stored_name == f"{column.name}_id"
    return column.value_shape if column and not is_relation else None


def _drizzle_rows(made: Origin, last: Site) -> Shape | None:
    steps = dict(method_chain(made))
    if "returning" in steps:
        source = next((steps[name] for name in ("insert", "update", "delete") if name in steps), None)
        selection: Site | None = steps["returning"]
    else:
        source, selection = steps.get("from"), steps.get("select") or steps.get("selectDistinct")
    table = table_in(source.argument(0)) if source and selection else None
    is_joined = any(name.endswith("Join") for name in steps)
    if table is None or selection is None or table.notation.name != "Drizzle":
        return None
    row = _picked(selection, None if is_joined else table)
    return Array(last.span, row) if row and "get" not in steps else row


def _drizzle_found(method: str, site: Site) -> Shape | None:
    """For `db.query.orders.findMany({ columns, with, extras })`."""
    match only(site.callee):
        case Attribute(owner=Attribute(name=name, owner=Attribute(name="query", owner=database))):
            table = _table_of_database(database, name)
        case _:
            return None
    options = options_among(site)
    columns, related, extras = map(known_entries, map(options.given.get, ("columns", "with", "extras")))
    if table is None or not options.is_complete or columns is None or related is None or extras is None:
        return None
    wanted = {name: truth_of(given) for name, given in columns.items()}
    if None in wanted.values():
        return None
    # Columns are only left out one by one if none is asked for.
    keeps_others = "columns" not in options.given or (bool(wanted) and not any(wanted.values()))
    row = row_shape(table)
    fields = {name: field for name, field in row.fields.items() if wanted.get(name, keeps_others)}
    fields |= {name: Field(name, at.span, Anything(at.span)) for name, at in (related | extras).items()}
    row = replace(row, fields=fields)
    return Array(site.span, row) if method == "findMany" else row


def _table_of_database(database: Origin, name: str) -> Table | None:
    """By its key in the `schema` that `drizzle` was given."""
    made = (option.site for option in alternatives(database) if isinstance(option, Result))
    site = next((site for site in made if is_from_under(site.callee, "drizzle-orm/")), None)
    if site is None:
        return None
    schema = options_among(site).given.get("schema")
    spread = (other for record in records(schema) for other in contents_of(record).others)
    holders = (*alternatives(schema), *spread)
    tables = (table_in(member(site.frame.tracer, holder, name, site.span)) for holder in holders)
    return next(filter(None, tables), None)


def _picked(selection: Site, table: Table | None) -> Shape | None:
    """Without a table, the columns that are picked may come from one that is joined, and be null."""
    if not selection.form.arguments:
        return row_shape(table) if table else None
    picked = only(selection.argument(0))
    if not isinstance(picked, Record) or contents_of(picked).others:
        return None
    fields = {}
    for name, entry in contents_of(picked).entries.items():
        source = only(entry.value)
        is_own = table and isinstance(source, Attribute) and table_in(source.owner) is table
        column = (
            table.columns.get(source.name) if table and is_own and isinstance(source, Attribute) else None
        )
        fields[name] = Field(name, entry.span, column.value_shape if column else Anything(entry.span))
    return Object(picked.span, fields)


def _typeorm_rows(method: str, site: Site) -> Shape | None:
    callee = only(site.callee)
    entity = _entity_of(callee.owner, site) if isinstance(callee, Attribute) else None
    table = table_in(entity)
    if entity is None or table is None or table.has_validator or find_member(entity, "toJSON"):
        return None
    options = options_among(site)
    is_whole = method.endswith(("By", "ByOrFail")) or (options.is_complete and "select" not in options.given)
    row = row_shape(table)
    # A relation is there only if it is asked for.
    loose = {
        name: Field(name, other.span, Anything(other.span), True)
        for name, other in table.other_fields.items()
    }
    # A column that is a relation too holds the other row, where that is loaded.
    for declared in members_of(entity):
        name, span = declared.definition.name, declared.definition.span
        if declared.owned_relation and name in row.fields:
            loose[name] = Field(name, span, Anything(span), True)
    fields = {
        name: field if is_whole else replace(field, optional=True) for name, field in row.fields.items()
    }
    row = Object(row.span, fields | loose, row.extra)
    return Array(site.span, row) if method in _TYPEORM_MANY else row


def _entity_of(owner: Origin, site: Site) -> Class | None:
    """`owner` is an active record, a repository or the entity manager."""
    for stated in stated_types(owner):
        if library_type(stated) == "typeorm.Repository" and stated.arguments:
            for instance in instances_of(stated.arguments[0]):
                if isinstance(instance.of, Class):
                    return instance.of
    if is_from(owner, "typeorm.BaseEntity"):
        return class_of(owner)
    _, maker = next(method_chain(owner), ("", None))
    names = [name for name in library_names(owner) if name.startswith("typeorm.")]
    if maker and any(name.endswith(".getRepository()") for name in names):
        return class_of(maker.argument(0))
    is_manager = any(name.endswith((".manager", ".EntityManager()")) for name in names)
    return class_of(site.argument(0)) if is_manager else None


def _past_filters(shape: Shape, query: Origin) -> Shape:
    """A condition that names a column and one of its values may keep any of them from the rows."""
    if isinstance(shape, Array):
        return replace(shape, items=_past_filters(shape.items, query))
    words = {word.lower() for text in _conditions(query) for word in re.findall(r"[\w-]+", text)}
    if not (words and isinstance(shape, Object)):
        return shape
    fields = dict(shape.fields)
    for name, field in fields.items():
        if name.lower() in words and not words.isdisjoint(map(str.lower, listed_strings(field.shape))):
            fields[name] = replace(field, shape=String(field.span))
    return replace(shape, fields=fields)


def _conditions(query: Origin) -> Iterator[str]:
    """The text of each, be it an option or a step of the chain."""
    for method, site in method_chain(query):
        if method in _FILTERS:
            yield from (part.span.text for part in (*site.form.arguments, *site.keywords.form.parts))
        else:
            yield from (one.span.text for one in alternatives(options_among(site).given.get("where")))


def with_later_changes(shape: Shape, frame: Frame) -> Shape:
    """Code on the way to the response may set a key of a row, so nothing is known of such a key."""
    flows = [flow_of(caller.code) for caller in frame.callers()]
    flows += [flow_of(function) for flow in flows for function in flow.functions]
    keys = (
        write.target.key for flow in flows for write in flow.writes if isinstance(write.target, form.Member)
    )
    assigned = {
        key.value: Field(key.value, key.span, Anything(key.span), optional=True)
        for key in keys
        if isinstance(key, form.Constant) and isinstance(key.value, str)
    }
    return _with_fields(shape, assigned) if assigned else shape


def _with_fields(shape: Shape, assigned: dict[str, Field]) -> Shape:
    if isinstance(shape, Array):
        return replace(shape, items=_with_fields(shape.items, assigned))
    if not isinstance(shape, Object):
        return shape
    kept = {
        name: replace(field, shape=assigned[name].shape) if name in assigned else field
        for name, field in shape.fields.items()
    }
    extra = shape.extra if assigned.keys() <= kept.keys() else Anything(shape.span)
    return Object(shape.span, kept, extra)
