"""OpenAPI's `discriminator`."""

from msgspec.structs import replace

from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.pointers import Placed, text_at
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Coerced, Const, Object, Shape, union
from contractlint.shapes.normal import Option, normalize


def tagged(parent: Placed, node: Node, shape: Shape) -> Shape:
    """A discriminator names the tag value that each member is written with, but refuses no other."""
    tag, ref = text_at(parent.node, "discriminator", "propertyName"), text_at(node, "$ref")
    options = normalize(shape).options if tag and ref else []
    member = options[0].shape if len(options) == 1 else None
    if not isinstance(member, Object) or tag not in member.fields:
        return shape
    field = member.fields[tag]
    name = ref.rpartition("/")[2]
    mapping = parent.node.find("discriminator", "mapping")
    mapped = [
        Const(to.key_span, value)
        for value, to in (mapping.entries if mapping else {}).items()
        if to.content in (ref, name)
    ]
    written = [
        const for const in mapped or [Const(node.span, name)] if judge(field.shape, const.value).accepted
    ]
    if not written or len(normalize(field.shape).literals) == 1:
        return shape
    narrowed = Coerced(
        field.span, union(field.span, *written), lambda probe: judge(field.shape, probe).accepted
    )
    fields = member.fields | {tag: replace(field, shape=narrowed)}
    return Option(replace(member, fields=fields), options[0].checks).as_shape()
