"""One column of Drizzle: a builder such as `varchar("name", { length: 20 })`, and the methods after it."""

import re

from contractlint.core.source import Span
from contractlint.evaluate.origins.queries import is_from_under, library_names, string
from contractlint.evaluate.origins.values import Origin, Site
from contractlint.notations.databases.orms.arguments import (
    listed_values,
    method_chain,
    not_known,
    options_among,
    stated_default,
)
from contractlint.notations.databases.rows import (
    Column,
    Maker,
    computed_default,
    database_notation,
    date_object,
    formatted,
    whole_number,
)
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Anything, Array, Boolean, Foreign, Number, Object, Shape, String, Union
from contractlint.shapes.normal import normalize

DRIZZLE = database_notation("Drizzle")
CORE = r"drizzle-orm/\w+-core"
_SERIALS = ("serial", "smallserial", "bigserial")
_TEXTS = "time interval inet cidr macaddr macaddr8 bit binary varbinary decimal numeric sparsevec"
_BUILDERS: dict[str, Maker] = {
    **dict.fromkeys(("integer", "int", "tinyint", "smallint", "mediumint", "bigint", "year"), whole_number),
    **dict.fromkeys(_SERIALS, whole_number),
    **dict.fromkeys(("real", "float", "double", "doublePrecision"), Number),
    **dict.fromkeys(("text", "tinytext", "mediumtext", "longtext", "varchar", "char"), String),
    **dict.fromkeys(_TEXTS.split(), String),
    **dict.fromkeys(("json", "jsonb"), Anything),
    **dict.fromkeys(("timestamp", "datetime"), date_object),
    **dict.fromkeys(("vector", "halfvec"), lambda span: Array(span, Number(span))),
    "boolean": Boolean,
    "uuid": formatted("uuid"),
    "date": formatted("date"),
    "blob": lambda span: Foreign(span, "Buffer"),
}
_MODES: dict[str, Maker] = {
    **dict.fromkeys(("date", "timestamp", "timestamp_ms"), date_object),
    "string": String,
    "boolean": Boolean,
    "json": Anything,
    "bigint": lambda span: Foreign(span, "bigint"),
}
_FILL_IN = ("defaultNow", "defaultRandom", "$default", "$defaultFn", "$onUpdate", "$onUpdateFn")
_COUNT_UP = ("autoincrement", "generatedAlwaysAsIdentity", "generatedByDefaultAsIdentity")
_IDLE = ("unique", "references", "onUpdateNow")


def read_column(name: str, span: Span, origin: Origin) -> Column:
    chain = list(method_chain(origin))
    start = next((place for place, (_, site) in enumerate(chain) if _is_builder(site)), None)
    if start is None:
        return Column(name, span, not_known(origin.span, "the column"))
    builder = chain[start][1]
    column = Column(name, span, _base_shape(builder), True, stored_name=string(builder.argument(0)) or "")
    if export_called(builder) in _SERIALS:
        column.is_nullable, column.default = False, computed_default(builder.span)
    if export_called(builder) == "customType()":
        column.stored_shape = Anything(span)
    for method, site in reversed(chain[:start]):
        _apply(column, method, site, builder)
    return column


def enum_shape(origin: Origin) -> Shape | None:
    """Of what `pgEnum` makes."""
    _, site = next(method_chain(origin), ("", None))
    is_enum = site and export_called(site) in ("pgEnum", "pgSchema().enum")
    values = site.argument(1) if site and is_enum else None
    return listed_values(values) if values else None


def export_called(site: Site) -> str:
    """What a call takes from Drizzle, such as `text` or `pgEnum()`; empty for any other call."""
    found = (re.fullmatch(rf"{CORE}\.(.*)", name) for name in library_names(site.callee))
    return next((match[1] for match in found if match), "")


def _is_builder(site: Site) -> bool:
    return re.fullmatch(r"\w+(?:\(\))?|pgSchema\(\)\.enum\(\)", export_called(site)) is not None


def _base_shape(site: Site) -> Shape:
    kind, span = export_called(site), site.span
    if values := enum_shape(site.callee):
        return Union(span, (values,))
    if kind == "mysqlEnum" and site.positional:
        return listed_values(site.positional[-1])
    if kind == "customType()":
        return _custom_shape(site)
    options = options_among(site)
    mode = options.constant("mode")
    if kind not in _BUILDERS or not options.is_complete or ("mode" in options.given and not mode):
        return not_known(span, "the type of the column")
    if "enum" in options.given:
        return listed_values(options.given["enum"])
    if mode == "number" and kind in ("decimal", "numeric"):
        return Number(span)
    if kind in ("varchar", "char"):
        return String(span, max_length=options.number("length"))
    return (_MODES.get(mode) or _BUILDERS[kind])(span)


def _custom_shape(site: Site) -> Shape:
    """`customType<{ data: T }>` states what the code sees."""
    _, maker = next(method_chain(site.callee))
    stated = _type_argument(maker)
    fields = (record.fields.get("data") for record in normalize(stated).shapes(Object))
    return next((field.shape for field in fields if field), not_known(site.span, "the type of the column"))


def _type_argument(site: Site) -> Shape:
    stated = declaration_of(site.type_arguments[0]) if site.type_arguments else None
    return stated.writes if stated else not_known(site.span, "the type in")


def _apply(column: Column, method: str, site: Site, builder: Site) -> None:
    if method == "notNull":
        column.is_nullable = False
    elif method == "primaryKey":
        column.is_nullable = False
        if is_from_under(builder.callee, "drizzle-orm/sqlite-core.int"):
            column.default = column.default or computed_default(site.span)
    elif method == "default":
        column.default = stated_default(site.argument(0))
    elif method in (*_FILL_IN, *_COUNT_UP, "generatedAlwaysAs"):
        column.is_nullable &= method not in _COUNT_UP
        column.default = column.default or computed_default(site.span)
    elif method == "array":
        column.shape = Array(site.span, column.shape)
    elif method == "$type":
        column.shape = _type_argument(site)
    elif method not in _IDLE:
        column.shape = not_known(site.span, f"the effect of `{method}` in")
