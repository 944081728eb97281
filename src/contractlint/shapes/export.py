"""Writes a shape as JSON Schema 2020-12."""

import re
from collections import Counter
from collections.abc import Iterator

from contractlint.documents.nodes import Json
from contractlint.shapes.inference import infer
from contractlint.shapes.judging import judge_option
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Foreign,
    Lazy,
    Number,
    Object,
    Probed,
    Shape,
    String,
    Synonym,
    Tuple,
    Unknown,
    Wrapper,
)
from contractlint.shapes.normal import Normal, Option, normalize
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.selection import Slot, slot_of

Schema = dict[str, Json]
DRAFT = "https://json-schema.org/draft/2020-12/schema"
MAX_INLINED_PARTS = 40
"""A shared shape with more parts than this is written once, under `$defs`."""
MAX_INLINED_DEPTH = 24
"""A longer chain of shapes goes on under `$defs`."""


def to_json_schema(slot: Slot) -> tuple[Schema, list[Unknown]]:
    """The schema, and the parts that were not understood; those accept anything and carry a `$comment`."""
    exporter = _Exporter()
    schema = {"$schema": DRAFT, **exporter.slot(slot)}
    exporter.write_deferred()
    if exporter.definitions:
        schema["$defs"] = exporter.definitions
    return schema, list(exporter.unknown.values())


class _Exporter:
    def __init__(self) -> None:
        self.definitions: Schema = {}
        self.unknown: dict[object, Unknown] = {}
        self._written: dict[Shape, tuple[Schema, int] | None] = {}
        self._names: dict[Shape, str] = {}
        self._taken: Counter[str] = Counter()
        self._parts = 0
        self._depth = 0
        self._deferred: list[Object | Array | Tuple] = []

    def write_deferred(self) -> None:
        while self._deferred:
            self._write(self._deferred.pop())

    def slot(self, slot: Slot) -> Schema:
        schema = dict(self._shape(slot.shape))
        if slot.default and slot.default.known:
            schema["default"] = slot.default.value
        if slot.doc.strip():
            schema["description"] = slot.doc.strip()
        return schema

    def _shape(self, shape: Shape) -> Schema:
        self._parts += 1
        normal = normalize(shape)
        values = list(_written_values(normal))
        schemas = [self._option(option, _declared_name(shape)) for option in normal.open]
        if values:
            schemas.append(_enumeration(values))
        return _any_of(schemas)

    def _option(self, option: Option, name: str) -> Schema:
        shape = option.shape
        option = Option(shape, tuple(check for check in option.checks if check.hints(()).span))
        if isinstance(shape, Probed):
            return self._shape(infer(shape))
        if option.checks and isinstance(shape, String | Number | Boolean):
            return self._shape(infer(option.as_shape()))
        schema = (
            self._container(shape, name) if isinstance(shape, Object | Array | Tuple) else self._leaf(shape)
        )
        return {**schema, "$comment": "Custom code narrows this further."} if option.checks else schema

    def _container(self, shape: Object | Array | Tuple, name: str) -> Schema:
        if shape not in self._written:
            self._written[shape] = None
            if self._depth < MAX_INLINED_DEPTH:
                return self._write(shape)
            self._deferred.append(shape)
        written = self._written[shape]
        if written and written[1] <= MAX_INLINED_PARTS:
            self._parts += written[1]
            return written[0]
        if shape not in self._names:
            self._taken[name] += 1
            self._names[shape] = name + (f"-{self._taken[name]}" if self._taken[name] > 1 else "")
            if written:
                self.definitions[self._names[shape]] = written[0]
        return {"$ref": f"#/$defs/{self._names[shape]}"}

    def _write(self, shape: Object | Array | Tuple) -> Schema:
        before = self._parts
        self._depth += 1
        schema = self._object(shape) if isinstance(shape, Object) else self._array(shape)
        self._depth -= 1
        self._written[shape] = (schema, self._parts - before)
        if shape in self._names:
            self.definitions[self._names[shape]] = schema
        return schema

    def _object(self, shape: Object) -> Schema:
        extra = self._shape(shape.extra) if shape.extra else None
        return _stated(
            type="object",
            properties={name: self.slot(slot_of(field)) for name, field in shape.fields.items()}
            if shape.fields or not shape.extra
            else None,
            required=[name for name, field in shape.fields.items() if not field.optional] or None,
            additionalProperties=False if shape.strict else extra or None,
            propertyNames=shape.keys and self._shape(shape.keys),
        )

    def _array(self, shape: Array | Tuple) -> Schema:
        if isinstance(shape, Tuple):
            return _stated(
                type="array",
                prefixItems=[self._shape(item) for item in shape.items] or None,
                items=self._shape(shape.rest) if shape.rest else False,
                minItems=shape.required or None,
            )
        return _stated(
            type="array",
            items=self._shape(shape.items),
            minItems=shape.min_items or None,
            maxItems=shape.max_items,
            uniqueItems=shape.unique or None,
        )

    def _leaf(self, shape: Shape) -> Schema:
        match shape:
            case Anything():
                return {}
            case Number():
                low = "exclusiveMinimum" if shape.exclusive_minimum else "minimum"
                high = "exclusiveMaximum" if shape.exclusive_maximum else "maximum"
                bounds = {low: shape.minimum, high: shape.maximum, "multipleOf": shape.multiple_of}
                return _stated(type="integer" if shape.integer else "number", **bounds)
            case String(patterns=patterns):
                return _stated(
                    type="string",
                    minLength=shape.min_length or None,
                    maxLength=shape.max_length,
                    pattern=patterns[0] if patterns else None,
                    allOf=[{"pattern": pattern} for pattern in patterns[1:]] or None,
                    format=shape.format,
                )
            case Foreign(name=name):
                return {"not": {}, "$comment": f"{name} is not JSON."}
            case Unknown():
                self.unknown[shape.span] = shape
                return {"$comment": f"{shape.code} at {shape.span!r}: {shape.reason}"}
        return {"type": "boolean"}


def _written_values(normal: Normal) -> Iterator[Json]:
    for option, *_ in normal.literals.values():
        shape = option.shape
        is_written = not isinstance(shape, Synonym)
        if is_written and isinstance(shape, Const) and not judge_option(option, shape.value).refused:
            yield shape.value


def _any_of(schemas: list[Schema]) -> Schema:
    if not schemas:
        return {"not": {}}
    if {} in schemas or len(schemas) == 1:
        return min(schemas, key=len)
    if not _can_share_one_schema(schemas):
        return {"anyOf": schemas}
    keywords = {keyword: value for schema in schemas for keyword, value in schema.items()}
    return keywords | {"type": [schema["type"] for schema in schemas]}


def _can_share_one_schema(schemas: list[Schema]) -> bool:
    """Whether a list of types says the same, because no keyword of one schema bears on another."""
    if any(
        not isinstance(schema.get("type"), str) or "enum" in schema or "const" in schema for schema in schemas
    ):
        return False
    types = {schema["type"] for schema in schemas}
    keywords = [keyword for schema in schemas for keyword in schema if keyword != "type"]
    is_distinct = len(types) == len(schemas) and len(set(keywords)) == len(keywords)
    return is_distinct and not {"number", "integer"} <= types


def _stated(**keywords: Json) -> Schema:
    return {keyword: value for keyword, value in keywords.items() if value is not None}


def _enumeration(values: list[Json]) -> Schema:
    kinds = {kind_of(value) for value in values}
    if kinds == {"null"} or (kinds == {"boolean"} and len(values) == 2):
        return {"type": kinds.pop()}
    listed = {"const": values[0]} if len(values) == 1 else {"enum": values}
    return {"type": kinds.pop(), **listed} if len(kinds) == 1 else listed


def _declared_name(shape: Shape) -> str:
    for _ in range(8):
        if isinstance(shape, Lazy) and shape.name:
            return re.sub(r"[^\w.]+", "_", shape.name, flags=re.ASCII)
        shape = (
            shape.force() if isinstance(shape, Lazy) else shape.base if isinstance(shape, Wrapper) else shape
        )
    return "shape"
