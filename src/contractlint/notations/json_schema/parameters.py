"""The parameters of an OpenAPI operation, as one object with the keys that are on the wire."""

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.notations.json_schema.pointers import Placed, text_at
from contractlint.notations.json_schema.scalars import flag
from contractlint.notations.json_schema.schemas import SchemaReader
from contractlint.shapes.model import Field, Intersection, Object, Shape, Unknown
from contractlint.shapes.normal import is_null, normalize


def parameters_shape(reader: SchemaReader, span: Span, parameters: list[Placed]) -> Shape:
    fields, spread = {}, []
    for parameter in parameters:
        node = parameter.node
        name = text_at(node, "name")
        field = reader.field(name, _schema(parameter), optional=not flag(node, "required"))
        if _is_exploded(parameter) and normalize(field.shape).kinds - {"null"} == {"object"}:
            spread.append(_spread(field))
            continue
        field.span = node.entries.get("name", node).span
        field.doc = text_at(node, "description") or field.doc
        fields[name] = field
    whole = Object(span, fields)
    return Intersection(span, (whole, *spread)) if spread else whole


def _schema(parameter: Placed) -> Placed:
    """In 2.0 a parameter is its own schema."""
    content = parameter.node.entries.get("content")
    media_type = next(iter(content.entries), "") if content else ""
    return parameter.child("schema") or parameter.child("content", media_type, "schema") or parameter


def _is_exploded(parameter: Placed) -> bool:
    """Both `style: form` and `explode` are the defaults in a query and a cookie."""
    node = parameter.node
    return (
        "schema" in node.entries
        and text_at(node, "in") in ("query", "cookie")
        and text_at(node, "style") in ("", "form")
        and ("explode" not in node.entries or flag(node, "explode"))
    )


def _spread(parameter: Field) -> Shape:
    """Each property of an exploded object is a parameter of its own, beside the operation's others."""
    options = [option for option in normalize(parameter.shape).options if not is_null(option.shape)]
    member = options[0].shape
    if len(options) > 1 or options[0].checks or not isinstance(member, Object):
        reason = "an exploded parameter that is more than a plain object is not understood"
        return Unknown(parameter.span, reason)
    fields = {
        name: replace(field, optional=field.optional or parameter.optional)
        for name, field in member.fields.items()
    }
    return replace(member, fields=fields, strict=False)
