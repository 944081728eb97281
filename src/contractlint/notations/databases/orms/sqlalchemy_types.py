"""What a column of SQLAlchemy holds, from its SQL type and its annotation."""

import re

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import attributes, find_member, member_of
from contractlint.evaluate.origins.queries import call_of, class_of, library_names, only
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Element,
    Instance,
    Items,
    Literal,
    Origin,
    Record,
    Result,
    Type,
)
from contractlint.ir import form
from contractlint.notations.databases.orms.arguments import listed_values, method_chain, not_known
from contractlint.notations.databases.orms.conversions import converted_shape
from contractlint.notations.databases.orms.library_bases import short_names
from contractlint.notations.databases.rows import Maker, enumeration, formatted, whole_number, without_null
from contractlint.notations.django.options import FieldCall, field_call, options_of
from contractlint.notations.python.stated import read_class
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Anything, Array, Boolean, Number, Shape, String, Unknown
from contractlint.shapes.normal import normalize

_PACKAGES = ("sqlalchemy.", "flask_sqlalchemy.", "sqlmodel.")
_SIZED = "string unicode varchar nvarchar char nchar"
_TEXTS = "text unicodetext clob tinytext mediumtext longtext citext inet cidr macaddr tsvector time interval"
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
_LIBRARY_TYPES: dict[str, Maker] = {
    **dict.fromkeys(("citext.CIText", "sqlalchemy_utils.TSVectorType", "sqlalchemy_utils.LtreeType"), String),
    **dict.fromkeys(("sqlalchemy_utils.EmailType", "sqlalchemy_utils.URLType"), String),
    **dict.fromkeys(("sqlalchemy_utils.UUIDType", "fastapi_users_db_sqlalchemy.GUID"), formatted("uuid")),
    **dict.fromkeys(
        ("pgvector.Vector", "pgvector.VECTOR", "pgvector.HALFVEC"), lambda span: Array(span, Number(span))
    ),
    "sqlalchemy_utils.ArrowType": formatted("date-time"),
    "sqlalchemy_utils.JSONType": Anything,
    "sqlmodel.GUID": formatted("uuid"),
}
_ENCRYPTED = ("sqlalchemy_utils.EncryptedType", "sqlalchemy_utils.StringEncryptedType")
"""They give the type that is their first argument, or else a string."""
_MAX_DEPTH = 8


def export_name(name: str) -> str:
    """`String` for `sqlalchemy.types.String` and for `db.String`; empty for what another library has."""
    return name.rpartition(".")[2] if name.startswith(_PACKAGES) else ""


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
        first = None if "values_callable" in call.options.given else call.site.argument(0)
        if isinstance(only(first), Result):
            return _names_in_call(first) or not_known(span, "the names of the members of the enum in")
        named = class_of(first)
    elif sql_type:
        is_own = isinstance(only(sql_type), Class | Instance)
        is_encrypted = any(
            name.removesuffix("()") in _ENCRYPTED for name in short_names(library_names(sql_type))
        )
        return Anything(span) if is_own or is_encrypted else None
    else:
        named = _class_in(stated) if stated else None
    if named is None:
        return None
    members = (member for member, _ in attributes(named) if not member.name.startswith("_"))
    return enumeration(span, ((member.name, member.span) for member in members))


def _names_in_call(enum: Origin | None) -> Shape | None:
    """For an enum that a call makes, such as `Enum("State", {"new": 1})`."""
    site = call_of(enum, "enum.Enum", "enum.StrEnum", "enum.IntEnum")
    match only(site.argument(1, "names")) if site else None:
        case Record() as record if not contents_of(record).others:
            entries = contents_of(record).entries.items()
            return enumeration(record.span, ((name, entry.value.span) for name, entry in entries))
        case Literal(value=str() as names) as listed:
            return enumeration(listed.span, ((name, listed.span) for name in names.replace(",", " ").split()))
        case Items() as items:
            return listed_values(items)
    return None


def _class_in(stated: Type) -> Class | None:
    """Also through an alias of the checkout that takes it as its one argument, as in `Unique[State]`."""
    if named := next(filter(None, (class_of(instance.of) for instance in instances_of(stated))), None):
        return named
    if len(stated.arguments) != 1 or (declared := declaration_of(stated)) is None:
        return None
    return _class_in(stated.arguments[0]) if normalize(declared.writes).is_enumeration else None


def without_variants(origin: Origin) -> Origin:
    """The type that `with_variant` is called on."""
    for method, site in method_chain(origin):
        if method != "with_variant":
            break
        origin = getattr(only(site.callee), "owner", origin)
    return origin


def _type_shape(origin: Origin, depth: int) -> Shape | None:
    if depth > _MAX_DEPTH:
        return None
    origin = without_variants(origin)
    call = field_call(origin)
    if call and "as_mutable" in call.kinds and (inner := call.site.argument(0)):
        return _type_shape(inner, depth + 1)
    own = call.own_class if call else class_of(origin)
    if own and any(find_member(own, name) for name in ("impl", "process_result_value", "result_processor")):
        return _decorated_shape(own, depth)
    names = call.classes if call else library_names(origin)
    kinds = {export_name(name).lower() for name in names}
    first = call.site.argument(0) if call else None
    for name in short_names(names):
        if name in _LIBRARY_TYPES:
            return _LIBRARY_TYPES[name](origin.span)
        if name in _ENCRYPTED and call and not own:
            inner = call.site.argument(0, "type_in")
            return _type_shape(inner, depth + 1) if inner else String(origin.span)
    if "enum" in kinds and call and first:
        return _enum_shape(call, first)
    if "array" in kinds and first:
        items = _type_shape(first, depth + 1)
        return Array(origin.span, items) if items else None
    if call and (not kinds.isdisjoint(_SIZED.split()) or "sqlmodel.AutoString" in short_names(names)):
        length = getattr(only(call.site.argument(0, "length")), "value", None)
        return String(call.site.span, max_length=length if type(length) is int else None)
    if not kinds.isdisjoint(("numeric", "decimal")):
        return Number(origin.span)
    return next((_TYPES[kind](origin.span) for kind in kinds if kind in _TYPES), None)


def _enum_shape(call: FieldCall, first: Origin) -> Shape | None:
    if named := class_of(first) or _listed_enum(call):
        declaration = read_class(named)
        return declaration.writes if declaration else None
    return listed_values(Items(call.site.span, lambda: call.site.positional))


def _listed_enum(call: FieldCall) -> Class | None:
    """For `Enum(*[member.value for member in State])`."""
    match call.site.form.arguments, call.site.positional:
        case [form.Spread(value=listed)], [Attribute(name="value", owner=Element(collection=members))]:
            is_filtered = re.search(r"\bif\b", (only(call.site.frame.trace(listed)) or listed).span.text)
            return None if is_filtered else class_of(members)
    return None


def _decorated_shape(named: Class, depth: int) -> Shape | None:
    """A `TypeDecorator` holds what its `impl` does, unless it converts what it reads."""
    if find_member(named, "result_processor"):
        return None
    inner = member_of(named, "impl", named.span)
    stored = _type_shape(inner, depth + 1) if inner else None
    if find_member(named, "process_result_value"):
        return converted_shape(named, "process_result_value", stored)
    return stored
