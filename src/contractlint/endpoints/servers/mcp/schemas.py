"""What states a tool's arguments: JSON Schema in code, a schema library, or a signature."""

import re

from contractlint.core.source import Span
from contractlint.documents.nodes import Content, Node, Opaque
from contractlint.endpoints.payloads import inferred
from contractlint.endpoints.servers.scripts.files import is_script
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.types import library_type
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Element,
    Items,
    Literal,
    Origin,
    Record,
    Result,
    Type,
    alternatives,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.languages.table import load
from contractlint.notations.json_schema.schemas import schema_declaration
from contractlint.notations.stated import declaration_of
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object, Shape

_CONVERTERS = ("zodToJsonSchema", "toJSONSchema", "toJsonSchema", "zod-to-json-schema")
_OPTIONAL = re.compile(r"\.(?:optional|nullish|default|prefault|catch|any|unknown)\(")
_SCRIPT_READER = "contractlint.notations.typescript.schema_values:schema_of"
_PYTHON_READER = "contractlint.endpoints.python_values:model_of"
_MODEL_METHODS = ("model_json_schema", "schema")


class _OriginNode(Node):
    """Data in code, where a part that is computed, such as a description, leaves the rest readable."""

    def __init__(self, origin: Origin, key_span: Span | None = None) -> None:
        super().__init__(origin.span, key_span)
        self._options = alternatives(origin)

    @property
    def identity(self) -> object:
        return self._options[0] if len(self._options) == 1 else self

    def _expand(self) -> Content:
        match self._options:
            case [Literal(value=None | str() | int() | float() as value)]:
                return value
            case [Items(items=items)] if not any(isinstance(item, Element) for item in items):
                return [_OriginNode(item) for item in items]
            case [Record() as record] if not contents_of(record).others:
                entries = contents_of(record).entries.items()
                given = (
                    (key, entry)
                    for key, entry in entries
                    if getattr(entry.value, "value", 0) is not UNDEFINED
                )
                return {key: _OriginNode(entry.value, entry.span) for key, entry in given}
            case [only] if (text := text_of(only)) is not None:
                return text
        return Opaque("this is known only at run time")


def text_of(origin: Origin | None) -> str | None:
    """A string, or the `value` of the member of a Python enum."""
    match alternatives(origin):
        case [Attribute(name="value", owner=member)]:
            return string(member)
    return string(origin)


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
            return schema_declaration(project, "", _OriginNode(record))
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
                shape = declared.reads if declared else Anything(entry.span)
                fields[name] = Field(name, entry.span, shape, not declared or _is_optional(entry.value))
            extra = Anything(record.span) if contents_of(record).others else None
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
            shape = declared.reads if declared else Anything(parameter.span)
            fields[parameter.name] = Field(
                parameter.name, parameter.span, shape, parameter.default is not None
            )
    return inferred(function.form.name, Object(function.span, fields, extra, strict=extra is None))
