"""A message or enum as the JSON printer writes it and the JSON parser reads it, with default options."""

import re
from functools import partial

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.notations.one_of import OneFieldOf
from contractlint.notations.protobuf.built_in import SCALARS, WELL_KNOWN, is_integer
from contractlint.notations.protobuf.files import ProtoFiles
from contractlint.notations.protobuf.syntax import Enum, FieldSyntax, Message, Options
from contractlint.notations.scalar_types import integer_text, not_evaluated
from contractlint.notations.views import Views, deferred_views, reading_null
from contractlint.project.checkout import Project
from contractlint.shapes.conditions import conditioned
from contractlint.shapes.model import (
    Array,
    Coerced,
    Const,
    Default,
    Field,
    Object,
    Shape,
    Synonym,
    Union,
    Unknown,
    unknown,
)

_PRESENCE = "features.field_presence"
_VALIDATION = ("(buf.validate.", "(validate.", "(validator.")
"""The options of protovalidate and its forerunners."""


class ProtoShapes:
    def __init__(self, project: Project) -> None:
        self._files = project.service(ProtoFiles)
        self._views: dict[Message | Enum, Views] = {}

    def of(self, declared: Message | Enum) -> Views:
        if declared not in self._views:
            build = (
                partial(_enum, declared) if isinstance(declared, Enum) else partial(self._message, declared)
            )
            self._views[declared] = deferred_views(declared.span, declared.span.text, build)
        return self._views[declared]

    def _message(self, message: Message, writing: bool) -> Shape:
        fields = [self._field(message, field, writing) for field in message.fields]
        extra = Unknown(message.extensions, "other files may add fields here") if message.extensions else None
        shape: Shape = Object(message.span, {field.name: field for field in fields}, extra, strict=not extra)
        oneofs: dict[Span, list[str]] = {}
        for field in message.fields:
            if field.oneof:
                oneofs.setdefault(field.oneof, []).append(_json_name(field))
        for span, names in oneofs.items():
            shape = conditioned(shape, OneFieldOf(span, names)) if len(names) > 1 else shape
        return shape if writing else _validated(shape, message.options)

    def _field(self, message: Message, field: FieldSyntax, writing: bool) -> Field:
        name, presence = _json_name(field), _presence(message, field)
        omits_zero = writing and presence == "IMPLICIT"
        shape = self._value(message, field, writing, omits_zero)
        if field.key_type:
            shape = Object(field.span, extra=shape, keys=_keys(field))
        elif field.label == "repeated":
            shape = Array(field.span, shape)
        is_optional = presence != "LEGACY_REQUIRED"
        if not writing:
            shape = _validated(reading_null(shape) if is_optional else shape, field.options)
        is_flag = omits_zero and field.type_name == "bool"
        return Field(
            name,
            field.span,
            shape,
            is_optional,
            Default(False, field.span, implied=True) if is_flag else None,
            aliases=() if writing or name == field.name else (field.name,),
            named_explicitly=True,
        )

    def _value(self, message: Message, field: FieldSyntax, writing: bool, omits_zero: bool) -> Shape:
        if field.type_name in SCALARS:
            return SCALARS[field.type_name](field.type_span)
        try:
            target = self._files.resolve(field.type_name, message, field.type_span)
        except InputError as error:
            return unknown(error, field.type_span)
        if isinstance(target, str):
            return WELL_KNOWN[target](field.type_span)
        if isinstance(target, Enum) and omits_zero:
            return _enum(target, writing, omits_zero=True)
        return self.of(target).side(writing)


def _enum(enum: Enum, writing: bool, *, omits_zero: bool = False) -> Shape:
    """Of several names for one number, the first is written."""
    first_names: dict[int, Span] = {}
    members: list[Shape] = []
    for name, number in enum.values:
        if first_names.setdefault(number, name) is not name:
            members += [] if writing else [Synonym(name, name.text)]
        elif number or not omits_zero:
            members.append(Const(name, name.text))
    names = Union(enum.span, tuple(members))
    return names if writing else Coerced(enum.span, names, is_integer)


def _json_name(field: FieldSyntax) -> str:
    if stated := field.options.get("json_name"):
        return stated.text[1:-1]
    return re.sub(r"_+(.?)", lambda found: found[1].upper(), field.name)


def _presence(message: Message, field: FieldSyntax) -> str:
    """As editions spell it. With `IMPLICIT`, a field that holds its type's zero is left out."""
    if field.label == "required":
        return "LEGACY_REQUIRED"
    if field.label or field.key_type or field.oneof:
        return "EXPLICIT"
    if stated := field.options.get(_PRESENCE) or message.file.options.get(_PRESENCE):
        return stated.text
    return "IMPLICIT" if message.file.syntax == "proto3" else "EXPLICIT"


def _keys(field: FieldSyntax) -> Shape | None:
    if field.key_type == "bool":
        return Union(field.span, (Const(field.span, "true"), Const(field.span, "false")))
    return None if field.key_type == "string" else integer_text(field.span)


def _validated(shape: Shape, options: Options) -> Shape:
    rule = next((name for name in options if name.startswith(_VALIDATION)), None)
    return not_evaluated(options[rule], shape, f"the rule `{rule}`") if rule else shape
