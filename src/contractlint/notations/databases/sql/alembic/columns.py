"""SQLAlchemy's columns, types and constraints, as a revision gives them to `op`, in SQL."""

from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.classes import find_member, member_of
from contractlint.evaluate.origins.queries import (
    class_of,
    closures,
    is_from_under,
    library_names,
    only,
    string,
)
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Class, Literal, Origin, Result, alternatives
from contractlint.notations.databases.orms.library_bases import short_names
from contractlint.notations.databases.orms.sqlalchemy_types import (
    called,
    is_type,
    shape_of_column,
    stored_shape,
    without_variants,
)
from contractlint.notations.databases.sql.tokens import HOLE, UNREAD_TYPE, DialectName
from contractlint.notations.django.options import FieldCall, field_call
from contractlint.shapes.model import Anything, Array, Boolean, Const, Number, Shape, String
from contractlint.shapes.normal import normalize

_FORMATS = {"date-time": "timestamp", "date": "date", "uuid": "uuid"}
_UTILS = {
    "timestamp": "EnrichedDateTime",
    "date": "EnrichedDate",
    "varchar(255)": "Choice",
    "text": "Color Country Currency Encrypted IPAddress Locale Password"
    " PhoneNumber ScalarList StringEncrypted Timezone",
}
_STORED_AS = {f"sqlalchemy_utils.{name}Type": sql for sql, names in _UTILS.items() for name in names.split()}
"""These give code an object or a checked value, and store something plainer."""


def name_in(origin: Origin | None) -> str:
    """Quoted. `op.f` only marks a name as final."""
    call = field_call(origin)
    is_marked = call and "f" in call.kinds and is_from_under(call.site.callee, "alembic.")
    name = string(call.site.argument(0) if call and is_marked else origin)
    return f"`{name}`" if name else HOLE


def is_none(origin: Origin | None) -> bool:
    value = only(origin)
    return origin is None or (isinstance(value, Literal) and value.value is None)


def column_sql(column: FieldCall, dialect: DialectName, *, is_counted: bool = False) -> tuple[list[str], str]:
    """The statements that make its type, and its definition. A lone key of whole numbers is counted up."""
    site, options = column.site, column.options
    given = options.given.get("type_") or next(filter(is_type, site.positional[1:]), None)
    made, type_ = type_sql(given, dialect)
    is_nullable = options.flag("nullable", not options.flag("primary_key"))
    default = default_sql(options.given.get("server_default"))
    is_filled_in = any(called(extra, "Identity", "Computed", "Sequence") for extra in site.positional)
    if is_filled_in or (is_counted and type_ == "integer" and options.flag("autoincrement", True)):
        default = HOLE
    clauses = [name_in(site.argument(0, "name")), UNREAD_TYPE if is_nullable is None else type_]
    clauses += ["NOT NULL"] * (not is_nullable) + [f"DEFAULT {default}"] * bool(default)
    checks = (called(extra, "CheckConstraint") for extra in site.positional)
    clauses += (
        check_sql(check.site.keyword("name"), check.site.argument(0, "sqltext")) for check in checks if check
    )
    return made, " ".join(clauses)


def check_sql(name: Origin | None, condition: Origin | None) -> str:
    text = called(condition, "text")
    written = string(text.site.argument(0) if text else condition) or HOLE
    return f"CHECK ({written})" if is_none(name) else f"CONSTRAINT {name_in(name)} CHECK ({written})"


def default_sql(origin: Origin | None) -> str:
    """Empty for none. Any SQL other than a constant counts as some default."""
    if is_none(origin):
        return ""
    text = called(origin, "text")
    written = string(text.site.argument(0)) if text else None
    if written and (written.isalnum() or (written.count("'") == 2 and written[0] == written[-1] == "'")):
        return written
    return HOLE if (value := string(origin)) is None else quoted(value)


def type_sql(origin: Origin | None, dialect: DialectName) -> tuple[list[str], str]:
    """The statements that make the type, and its name."""
    if origin is None:
        return [], UNREAD_TYPE
    if len(options := alternatives(origin)) > 1:
        return _type_among(options, dialect)
    origin = without_variants(origin)
    call = field_call(origin)
    named = call.own_class if call else class_of(origin)
    if named and find_member(named, "impl"):
        return _decorated_type(named, call, dialect)
    for name in short_names(call.classes if call else library_names(origin)):
        if name in _STORED_AS:
            stored = call.site.argument(1, "impl") if call and name.endswith(".ChoiceType") else None
            return type_sql(stored, dialect) if stored else ([], _STORED_AS[name])
    if array := called(origin, "ARRAY"):
        made, name = type_sql(array.site.argument(0, "item_type"), dialect)
        return made, f"{name}[]"
    if enum := called(origin, "Enum", "ENUM"):
        return _enum_type(origin, enum, dialect)
    return [], _plain_type(shape_of_column(origin, None, origin.span))


def enum_name(enum: FieldCall) -> str:
    """Without a name, it has that of its class."""
    if "name" in enum.options.given:
        return name_in(enum.options.given["name"])
    named = getattr(getattr(only(enum.site.argument(0)), "form", None), "name", None)
    return f"`{named.lower()}`" if named else HOLE


def enum_sql(values: list[str]) -> str:
    return f"ENUM ({', '.join(map(quoted, values))})"


def _type_among(options: list[Origin], dialect: DialectName) -> tuple[list[str], str]:
    """Code that serves several databases picks a type for each."""
    own = [option for option in options if is_from_under(option, f"sqlalchemy.dialects.{dialect}")]
    common = [option for option in options if not is_from_under(option, "sqlalchemy.dialects.")]
    types = [type_sql(option, dialect) for option in own or common or options]
    return types[0] if types and all(type_ == types[0] for type_ in types) else ([], UNREAD_TYPE)


def _decorated_type(named: Class, call: FieldCall | None, dialect: DialectName) -> tuple[list[str], str]:
    """A `TypeDecorator` is stored as its `impl`, which gets its arguments, unless it chooses a type."""
    choosers = closures(member_of(instance_of(named), "load_dialect_impl", named.span))
    if choosers:
        chosen = [_described(one) for one in alternatives(returned(enter(choosers[0])))]
    else:
        chosen = alternatives(member_of(named, "impl", named.span))
    if not all(is_from_under(one, "sqlalchemy.") for one in chosen):
        return [], UNREAD_TYPE
    made, name = _type_among(chosen, dialect)
    if choosers or call is None or not call.site.positional:
        return made, name
    length = getattr(only(call.site.argument(0)), "value", None)
    is_sized = name == "text" and type(length) is int and not find_member(named, "__init__")
    return [], f"varchar({length})" if is_sized else UNREAD_TYPE


def _described(chosen: Origin) -> Origin:
    """The type in `dialect.type_descriptor(…)`."""
    is_wrapped = isinstance(chosen, Result) and callee_name(chosen.site.form) == "type_descriptor"
    return (chosen.site.argument(0) if isinstance(chosen, Result) and is_wrapped else None) or chosen


def _enum_type(origin: Origin, enum: FieldCall, dialect: DialectName) -> tuple[list[str], str]:
    is_native = enum.options.flag("native_enum", True)
    if is_native is None or enum.options.flag("create_constraint") is not False:
        return [], UNREAD_TYPE
    if dialect == "sqlite" or not is_native:
        return [], "text"
    listed = normalize(stored_shape(origin, None, origin.span) or shape_of_column(origin, None, origin.span))
    values = [const.value for const in listed.shapes(Const) if isinstance(const.value, str)]
    is_known = bool(values) and len(values) == len(listed.options)
    spelled = enum_sql(values)
    if dialect == "mysql":
        return [], spelled if is_known else UNREAD_TYPE
    name = enum_name(enum)
    return ([], UNREAD_TYPE) if name == HOLE else ([f"CREATE TYPE {name} AS {spelled}"] * is_known, name)


def _plain_type(shape: Shape) -> str:
    match shape:
        case String(format=str() as format) if format in _FORMATS:
            return _FORMATS[format]
        case String():
            return "text" if shape.max_length is None else f"varchar({shape.max_length})"
        case Number():
            return "integer" if shape.integer else "real"
        case Boolean():
            return "boolean"
        case Anything():
            return "json"
        case Array():
            return f"{_plain_type(shape.items)}[]"
    return UNREAD_TYPE


def quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
