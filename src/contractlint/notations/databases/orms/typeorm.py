"""TypeORM's entities. An instance has the properties of its class, and its decorators say what they hold."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import only, string
from contractlint.evaluate.origins.values import Class, Closure, Origin, Site
from contractlint.languages.typescript.modules import External
from contractlint.notations.databases.orms.arguments import (
    constrain,
    listed_values,
    not_known,
    options_among,
    snake_case,
    stated_default,
)
from contractlint.notations.databases.orms.typeorm_members import (
    GENERATED,
    Member,
    decorators_in,
    join_columns,
    members_of,
    target_class,
)
from contractlint.notations.databases.rows import (
    Column,
    Table,
    computed_default,
    database_notation,
    without_null,
)
from contractlint.notations.django.options import Options
from contractlint.notations.typescript.declarations import TYPESCRIPT
from contractlint.notations.typescript.stated import read_class
from contractlint.notations.typescript.types.model import ObjectType
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import (
    Anything,
    Array,
    Field,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Union,
    Unknown,
)
from contractlint.shapes.normal import normalize

TYPEORM = database_notation("TypeORM")
_MAX_DEPTH = 6
_INTEGER = re.compile(r"(?:tiny|small|medium)?int(?:eger|[24])?")


def read_table(origin: Origin) -> Table | None:
    if not isinstance(origin, Class):
        return None
    marks = list(decorators_in(origin, origin.form.decorators))
    table = _fields_of(origin, 0) if any(name in ("Entity", "ChildEntity") for name, _ in marks) else None
    if table is None:
        return None
    table.stored_name = _stored_name(origin, dict(marks).get("Entity"))
    for name, site in marks:
        if name == "Check" and site.positional:
            given = site.positional[-1]
            constrain(table, string(given) or given.span.text, given.span)
    return table


def _fields_of(named: Class, depth: int) -> Table | None:
    """Of an entity, or of a class that one embeds."""
    sent, declared = read_class(named), read_class(named, with_decorators=False)
    instance, whole = _object_of(sent), _object_of(declared)
    if sent is None or instance is None or whole is None or depth > _MAX_DEPTH:
        return None
    gap = instance.extra if isinstance(instance.extra, Unknown) else None
    table = Table(named.form.name, named.name_span, TYPEORM, gap=gap)
    table.has_validator = sent.notation is not TYPESCRIPT
    instance = whole if table.has_validator else instance
    for member in members_of(named):
        kind, name = member.column_kind, member.definition.name
        field = instance.fields.get(name) or whole.fields.get(name)
        if kind and isinstance(only(member.decorators[kind].argument(0)), Closure):
            _embed(table, member, member.decorators[kind], depth)
        elif kind and field:
            column = _column(field, member.definition.extent, kind, member.decorators)
            if name in instance.fields:
                table.columns[name] = column
            else:
                # A decorator keeps it out of what is sent, or sends it under another name.
                table.other_columns.append(column)
        elif kind or member.unread:
            table.stored_gap = not_known(member.unread or member.definition.span, "what is stored by")
        else:
            _add_join_columns(table, member, depth)
    table.other_fields = {name: field for name, field in instance.fields.items() if name not in table.columns}
    return table


def _object_of(declaration: Declaration | None) -> Object | None:
    return next(iter(normalize(declaration.writes).shapes(Object)), None) if declaration else None


def _embed(table: Table, member: Member, site: Site, depth: int) -> None:
    """A column that is given a function stands for the columns of another class, behind a prefix."""
    named = target_class(site)
    inner = _fields_of(named, depth + 1) if named else None
    given = options_among(site).given.get("prefix")
    prefix = member.definition.name if given is None else "" if truth_of(given) is False else string(given)
    if inner is None or prefix is None:
        table.stored_gap = not_known(site.span, "what is stored by")
        return
    table.stored_gap = table.stored_gap or inner.gap or inner.stored_gap
    for column in (*inner.other_columns, *inner.columns.values()):
        name, stored_name = f"{member.definition.name}.{column.name}", column.stored_name or column.name
        table.other_columns.append(replace(column, name=name, stored_name=prefix + stored_name))


def _add_join_columns(table: Table, member: Member, depth: int) -> None:
    """The side of a relation that owns it holds the key of the other row."""
    relation = member.owned_relation
    if relation is None:
        return
    span, target = member.definition.span, target_class(relation)
    names = join_columns(member, target)
    if target is None or names is None:
        table.stored_gap = not_known(relation.span, "the key that is stored by")
        return
    for name, key in names.items():
        shape = Lazy(span, partial(_key_shape, target, key, span, depth))
        is_nullable = options_among(relation).flag("nullable", True) is not False
        table.other_columns.append(Column(name, span, shape, is_nullable))


def _key_shape(target: Class, key: str, span: Span, depth: int) -> Shape:
    related = _fields_of(target, depth + 1)
    columns = (*related.columns.values(), *related.other_columns) if related else ()
    column = next((column for column in columns if column.name == key), None)
    return Union(span, (column.shape,)) if column else not_known(span, "the key that is stored by")


def named_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    """Of the types that TypeORM exports, those that an entity is written with."""
    if found.names == ("Relation",) and arguments:
        return arguments[0]
    return ObjectType(span) if found.names == ("BaseEntity",) else None


def _stored_name(named: Class, entity: Site | None) -> str:
    """Without a name, it is the one that the default naming strategy chooses."""
    stated = entity and (string(entity.argument(0)) or string(options_among(entity).given.get("name")))
    return stated or snake_case(named.form.name)


def _column(field: Field, declared: Span, kind: str, decorators: dict[str, Site]) -> Column:
    site = decorators[kind]
    options = options_among(site)
    is_nullable = options.flag("nullable", kind == "DeleteDateColumn")
    if is_nullable is None:
        return Column(field.name, field.span, not_known(site.span, "what is set by"))
    type_name = string(site.argument(0)) or string(options.given.get("type")) or ""
    column = Column(field.name, field.span, _shape(field, declared, kind, type_name, options), is_nullable)
    column.stored_name = string(options.given.get("name")) or ""
    column.is_hidden = options.flag("select", True) is not True
    column.stored_shape = Anything(field.span) if "transformer" in options.given else None
    if kind in GENERATED or "Generated" in decorators or "generated" in options.given:
        column.default = computed_default(site.span)
    else:
        column.default = stated_default(options.given.get("default"))
    if column.default and not normalize(column.shape).kinds <= {"string", "number", "boolean"}:
        column.default = computed_default(column.default.span)
    return column


def _shape(field: Field, declared: Span, kind: str, type_name: str, options: Options) -> Shape:
    """The type of the property, narrowed by what the database enforces."""
    normal = normalize(field.shape)
    stated = without_null(field.shape)
    if "transformer" in options.given:
        return stated
    if re.search(r":\s*JSON\s*(?:[;=|]|$)", declared.text):
        return Anything(field.span)  # The global object of that name stands in for any JSON value.
    if "enum" in options.given:
        values = listed_values(options.given["enum"])
        return Array(options.span, values) if options.flag("array") or type_name == "set" else values
    length = str(options.constant("length"))
    if normal.shapes(String) and length.isdigit():
        return replace(normal.shapes(String)[0], span=options.span, max_length=int(length))
    is_whole = _INTEGER.fullmatch(type_name) or kind == "PrimaryGeneratedColumn" or not type_name
    return Number(field.shape.span, integer=True) if normal.shapes(Number) and is_whole else stated
