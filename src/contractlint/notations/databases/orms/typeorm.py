"""TypeORM's entities. An instance has the properties of its class, and its decorators say what they hold."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import own_classes
from contractlint.evaluate.origins.queries import library_names, only, string
from contractlint.evaluate.origins.values import Class, Closure, Origin, Result, Site
from contractlint.ir import form
from contractlint.languages.typescript.modules import External
from contractlint.notations.databases.orms.arguments import (
    constrain,
    listed_values,
    not_known,
    options_among,
    snake_case,
    stated_default,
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
from contractlint.shapes.model import Anything, Array, Field, Number, Object, Shape, String, Unknown
from contractlint.shapes.normal import normalize

TYPEORM = database_notation("TypeORM")
_GENERATED = ("PrimaryGeneratedColumn", "CreateDateColumn", "UpdateDateColumn", "VersionColumn")
_COLUMNS = ("Column", "PrimaryColumn", "DeleteDateColumn", *_GENERATED)
_INTEGER = re.compile(r"(?:tiny|small|medium)?int(?:eger|[24])?")


def read_table(origin: Origin) -> Table | None:
    if not isinstance(origin, Class):
        return None
    marks = dict(_decorators(origin, origin.form.decorators))
    instance = _instance_type(origin) if not {"Entity", "ChildEntity"}.isdisjoint(marks) else None
    if instance is None:
        return None
    span = origin.name_span
    gap = instance.extra if isinstance(instance.extra, Unknown) else None
    table = Table(
        origin.form.name, span, TYPEORM, gap=gap, stored_name=_stored_name(origin, marks.get("Entity"))
    )
    for owner in reversed(own_classes(origin)):
        for definition in owner.form.definitions:
            decorators = dict(_decorators(owner, getattr(definition.form, "decorators", ())))
            kind = next((name for name in _COLUMNS if name in decorators), None)
            field = instance.fields.get(definition.name)
            # A column that is given a function embeds another class.
            if kind and field and not isinstance(only(decorators[kind].argument(0)), Closure):
                table.columns[field.name] = _column(field, definition.extent, kind, decorators)
    table.other_fields = {name: field for name, field in instance.fields.items() if name not in table.columns}
    for name, site in _decorators(origin, origin.form.decorators):
        if name == "Check" and site.positional:
            given = site.positional[-1]
            constrain(table, string(given) or given.span.text, given.span)
    return table


def named_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape | None:
    """Of the types that TypeORM exports, those that an entity is written with."""
    if found.names == ("Relation",) and arguments:
        return arguments[0]
    return ObjectType(span) if found.names == ("BaseEntity",) else None


def _decorators(owner: Class, written: tuple[form.Form, ...]) -> Iterator[tuple[str, Site]]:
    """Those of TypeORM, by name."""
    for decorator in written:
        if isinstance(made := only(owner.frame.trace(decorator)), Result):
            for name in library_names(made.site.callee):
                if name.startswith(("typeorm.", "typeorm/")):
                    yield name.rpartition(".")[2], made.site


def _instance_type(named: Class) -> Object | None:
    """None if a validator's decorators state what it holds."""
    declaration = read_class(named)
    if declaration is None or declaration.notation is not TYPESCRIPT:
        return None
    return next(iter(normalize(declaration.writes).shapes(Object)), None)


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
    if kind in _GENERATED or "Generated" in decorators or "generated" in options.given:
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
