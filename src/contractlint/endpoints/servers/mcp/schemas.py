"""What states a tool's arguments: JSON Schema in code, a schema library, or a signature."""

import re

from contractlint.endpoints.payloads import inferred
from contractlint.endpoints.servers.scripts.files import is_script
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import library_names, only
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.types import library_type
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Origin,
    Record,
    Result,
    Type,
    alternatives,
)
from contractlint.languages.table import load
from contractlint.notations.json_schema.schemas import schema_declaration
from contractlint.notations.origin_nodes import OriginNode
from contractlint.notations.stated import declaration_of
from contractlint.notations.views import forced
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object, Shape, Unknown

_CONVERTERS = ("zodToJsonSchema", "toJSONSchema", "toJsonSchema", "zod-to-json-schema")
_OPTIONAL = re.compile(r"\.(?:optional|nullish|default|prefault|catch|any|unknown)\(")
_SCRIPT_READER = "contractlint.notations.typescript.schema_values:schema_of"
_PYTHON_READER = "contractlint.endpoints.python_values:model_of"
_MODEL_METHODS = ("model_json_schema", "schema")


def schema_in(origin: Origin | None) -> Declaration | None:
    """Of a schema library in TypeScript, or of a model in Python."""
    if origin is None:
        return None
    reader = _SCRIPT_READER if is_script(origin.span.source.path) else _PYTHON_READER
    found: Declaration | None = load(reader)(origin)
    return found


def published(project: Project, origin: Origin | None) -> Declaration | None:
    """What an `inputSchema` states; None if that is not known."""
    match alternatives(origin):
        case [Record() as record] if not contents_of(record).others:
            return schema_declaration(project, "", OriginNode(record))
        case [Result(site=site)] if any(name.endswith(_CONVERTERS) for name in library_names(site.callee)):
            return schema_in(site.argument(0))
        case [Result(site=site)] if (
            isinstance(method := site.callee, Attribute) and method.name in _MODEL_METHODS
        ):
            return schema_in(method.owner)
    return schema_in(origin)


def registered(origin: Origin) -> Declaration | None:
    """What `McpServer` takes: a schema, or an object with a schema for each argument."""
    whole = schema_in(origin)
    match alternatives(origin):
        case [Attribute(name="shape", owner=owner)]:
            return schema_in(owner)
        case [Record() as record] if not whole:
            fields = {}
            for name, entry in contents_of(record).entries.items():
                declared = schema_in(entry.value)
                shape = declared.reads if declared else Unknown(entry.span, "this schema is not understood")
                fields[name] = Field(name, entry.span, shape, not declared or _is_optional(entry.value))
            extra = None
            for spread in contents_of(record).others:
                held = None if isinstance(only(spread), Record) else registered(spread)
                if held and isinstance(inner := forced(held.reads), Object):
                    fields = inner.fields | fields
                else:
                    extra = Unknown(spread.span, "the arguments that this adds are not known")
            return inferred("", Object(record.span, fields, extra))
    return whole


def _is_optional(schema: Origin) -> bool:
    return any(_OPTIONAL.search(name) for name in library_names(schema))


def signature(function: Closure, given: int = 0) -> Declaration:
    """The parameters of a Python function, less the first few, as the keys of its arguments."""
    frame, fields = enter(function), {}
    extra: Shape | None = None
    skipped = given + (function.form.receiver in ("self", "cls"))
    for parameter in function.form.parameters[skipped:]:
        stated = Type(parameter.annotation, frame) if parameter.annotation else None
        if parameter.kind == "keywords":
            extra = Anything(parameter.span)
        elif parameter.kind != "rest" and not (stated and (library_type(stated) or "").endswith(".Context")):
            declared = declaration_of(stated) if stated else None
            shape: Shape = Anything(parameter.span)
            if stated:
                shape = declared.reads if declared else Unknown(parameter.span, "this type is not understood")
            fields[parameter.name] = Field(
                parameter.name, parameter.span, shape, parameter.default is not None
            )
    return inferred(function.form.name, Object(function.span, fields, extra, strict=extra is None))
