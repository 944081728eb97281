"""What a column of SQLAlchemy holds, from its SQL type and its annotation."""

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.classes import attributes, find_member, member_of
from contractlint.evaluate.origins.queries import call_of, class_of, closures, library_names, only
from contractlint.evaluate.origins.types import instance_of, instances_of
from contractlint.evaluate.origins.values import Class, Instance, Items, Literal, Origin, Type
from contractlint.notations.databases.orms.arguments import listed_values, method_chain, not_known
from contractlint.notations.databases.rows import Maker, enumeration, formatted, whole_number, without_null
from contractlint.notations.django.options import FieldCall, field_call, options_of
from contractlint.notations.python.stated import read_class
from contractlint.shapes.model import Anything, Array, Boolean, Number, Shape, String, Unknown
from contractlint.shapes.normal import normalize

_SIZED = "string unicode varchar nvarchar char nchar"
_TEXTS = "text unicodetext clob tinytext mediumtext longtext citext inet cidr macaddr tsvector time"
_INTEGERS = "integer int smallinteger biginteger smallint bigint tinyint"
_BYTES = "largebinary blob binary varbinary bytea"
_TYPES: dict[str, Maker] = {
    **dict.fromkeys(f"{_SIZED} {_TEXTS} {_BYTES}".split(), String),
    **dict.fromkeys(_INTEGERS.split(), whole_number),
    **dict.fromkeys(("float", "double", "real", "double_precision"), Number),
    **dict.fromkeys(("datetime", "timestamp"), formatted("date-time")),
    **dict.fromkeys(("json", "jsonb", "hstore"), Anything),
    "boolean": Boolean,
    "date": formatted("date"),
    "uuid": formatted("uuid"),
}
_NOT_TYPES = ("ForeignKey", "CheckConstraint", "Sequence", "Identity", "Computed")
_CONVERTED: dict[str, Maker] = {"uuid.UUID()": formatted("uuid"), "json.loads()": Anything}
"""What a `TypeDecorator` commonly makes of the value that it reads."""
_MAX_DEPTH = 8


def export_name(name: str) -> str:
    """`String` for `sqlalchemy.types.String` and for `db.String`; empty for what another library has."""
    return name.rpartition(".")[2] if name.startswith(("sqlalchemy.", "flask_sqlalchemy.")) else ""


def called(origin: Origin | None, *exports: str) -> FieldCall | None:
    """The call that made a value, if it is of one of these exports or of a `partial` of one."""
    call = field_call(origin)
    if call and (bound := call_of(call.site.callee, "functools.partial")):
        options = replace(call.options, given=options_of(bound).given | call.options.given)
        call = replace(call, classes=library_names(bound.argument(0)), options=options)
    return call if call and any(export_name(name) in exports for name in call.classes) else None


def is_type(argument: Origin) -> bool:
    return not isinstance(only(argument), Literal) and not called(argument, *_NOT_TYPES)


def shape_of_column(sql_type: Origin | None, annotated: Shape | None, span: Span) -> Shape:
    """The annotation says what code sees. The SQL type adds a length, or the values of an enum."""
    stored = _type_shape(sql_type, 0) if sql_type else None
    if annotated is None or (stored and normalize(annotated).shapes(Unknown)):
        return stored or not_known(sql_type.span if sql_type else span, "the type of the column")
    is_text = normalize(annotated).shapes(String) and stored and normalize(stored).kinds == {"string"}
    return stored if stored and is_text else without_null(annotated)


def stored_shape(sql_type: Origin | None, stated: Type | None, span: Span) -> Shape | None:
    """The database holds the names of an enum's members, and what a `TypeDecorator` makes of a value."""
    call = called(sql_type, "Enum", "ENUM")
    if call:
        named = None if "values_callable" in call.options.given else class_of(call.site.argument(0))
    elif sql_type:
        is_own = isinstance(only(sql_type), Class | Instance)
        return Anything(span) if is_own else None
    else:
        classes = (class_of(instance.of) for instance in (instances_of(stated) if stated else ()))
        named = next(filter(None, classes), None)
    if named is None:
        return None
    members = (member for member, _ in attributes(named) if not member.name.startswith("_"))
    return enumeration(span, ((member.name, member.span) for member in members))


def _type_shape(origin: Origin, depth: int) -> Shape | None:
    if depth > _MAX_DEPTH:
        return None
    method, site = next(method_chain(origin), ("", None))
    if site and method == "with_variant":
        return _type_shape(getattr(only(site.callee), "owner", origin), depth + 1)
    call = field_call(origin)
    if call and "as_mutable" in call.kinds and (inner := call.site.argument(0)):
        return _type_shape(inner, depth + 1)
    if own := call.own_class if call else class_of(origin):
        return _decorated_shape(own, depth)
    kinds = {export_name(name).lower() for name in (call.classes if call else library_names(origin))}
    first = call.site.argument(0) if call else None
    if "enum" in kinds and call and first:
        return _enum_shape(call, first)
    if "array" in kinds and first:
        items = _type_shape(first, depth + 1)
        return Array(origin.span, items) if items else None
    if call and not kinds.isdisjoint(_SIZED.split()):
        length = getattr(only(call.site.argument(0, "length")), "value", None)
        return String(call.site.span, max_length=length if type(length) is int else None)
    if not kinds.isdisjoint(("numeric", "decimal")):
        return Number(origin.span)
    return next((_TYPES[kind](origin.span) for kind in kinds if kind in _TYPES), None)


def _enum_shape(call: FieldCall, first: Origin) -> Shape | None:
    if named := class_of(first):
        declaration = read_class(named)
        return declaration.writes if declaration else None
    return listed_values(Items(call.site.span, lambda: call.site.positional))


def _decorated_shape(named: Class, depth: int) -> Shape | None:
    """A `TypeDecorator` holds what its `impl` does, unless it converts what it reads."""
    for method in closures(member_of(instance_of(named), "process_result_value", named.span)):
        returned = library_names(result_of(method, None, named.frame))
        return next((make(named.span) for name, make in _CONVERTED.items() if name in returned), None)
    if find_member(named, "result_processor"):
        return None
    inner = member_of(named, "impl", named.span)
    return _type_shape(inner, depth + 1) if inner else None
