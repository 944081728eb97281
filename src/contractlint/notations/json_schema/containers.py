"""The objects and arrays of JSON Schema."""

from msgspec.structs import replace

from contractlint.notations.json_schema.keywords import listed, mapped, required_names
from contractlint.notations.json_schema.parts import properties, subschemas
from contractlint.notations.json_schema.pointers import Placed
from contractlint.notations.json_schema.scalars import count, flag
from contractlint.notations.json_schema.subschemas import SubschemaReader
from contractlint.shapes.model import (
    Anything,
    Array,
    Coerced,
    Field,
    Object,
    Shape,
    String,
    Tuple,
    Union,
    union,
)
from contractlint.shapes.normal import normalize
from contractlint.shapes.patterns import matches

_MATCH_EVERY_KEY = frozenset({"", ".*", "^.*$", "^.*", "^(.*)$"})


def array_shape(reader: SubschemaReader, placed: Placed) -> Shape:
    node = placed.node

    def child(keyword: str) -> Shape:
        inner = placed.child(keyword)
        return reader.shape(inner) if inner else Anything(node.key_span)

    least, most = count(node, "minItems") or 0, count(node, "maxItems")
    items = node.entries.get("items")
    is_old_tuple = items and isinstance(items.content, list)
    prefix = items if is_old_tuple else node.entries.get("prefixItems")
    if prefix is None:
        return Array(node.key_span, child("items"), least, most, flag(node, "uniqueItems"))
    places = tuple(reader.shape(placed.at(item)) for item in listed(prefix))[:most]
    rest = child("additionalItems" if is_old_tuple else "items")
    is_closed = most == len(places) or not normalize(rest).options
    shape = Tuple(node.key_span, places, least, None if is_closed else rest)
    beyond_a_tuple = ["uniqueItems"] * flag(node, "uniqueItems")
    beyond_a_tuple += ["maxItems"] * (most is not None and not is_closed)
    return reader.tested(placed, shape, *beyond_a_tuple)


def object_shape(reader: SubschemaReader, placed: Placed, one_way: frozenset[str]) -> Shape:
    """`one_way` names the properties that do not travel in this direction of an operation."""
    node = placed.node
    entries, span = node.entries, node.key_span
    rest, names = placed.child("additionalProperties"), placed.child("propertyNames")
    is_strict = rest is not None and rest.node.content is False
    extra = reader.shape(rest) if rest and not is_strict else None
    shape = Object(span, {}, extra, is_strict, reader.shape(names) if names else None)
    tested = ["propertyNames"] * bool(names)
    if mapped(entries.get("patternProperties")):
        shape, is_exact = _with_patterns(reader, placed, shape)
        # Where the map says all about the values, only the form of the keys is left to test.
        tested += (
            ["additionalProperties"] * is_strict
            if is_exact
            else ["patternProperties", "additionalProperties"]
        )
    fields = _fields(reader, placed, shape, one_way)
    if "properties" not in entries and not shape.strict and not shape.extra:
        shape.extra = Anything(span)
    return reader.tested(placed, replace(shape, fields=fields), *tested)


def _fields(
    reader: SubschemaReader, placed: Placed, shape: Object, one_way: frozenset[str]
) -> dict[str, Field]:
    required, declared = required_names(placed.node), mapped(placed.node.entries.get("properties"))
    fields = {
        name: reader.field(name, child, optional=name not in required)
        for name, child in properties(placed).items()
    }
    for name in (name for name in required if name not in declared):
        place = required[name].span
        fields[name] = Field(
            name, place, Union(place, ()) if shape.strict else shape.extra or Anything(place)
        )
    for name in one_way.intersection(fields):
        fields[name] = replace(fields[name], optional=True)
        if reader.writing:
            del fields[name]
    return fields


def _with_patterns(reader: SubschemaReader, placed: Placed, shape: Object) -> tuple[Object, bool]:
    """A map of what the patterns allow together, and whether that says all that they do."""
    span, table = shape.span, placed.node.entries["patternProperties"].entries
    values = [reader.shape(inner) for inner in subschemas(placed, "patternProperties")]
    forms = [String(child.key_span, patterns=(pattern,)) for pattern, child in table.items()]
    is_total = not _MATCH_EVERY_KEY.isdisjoint(table)
    named = [*properties(placed), *required_names(placed.node)]
    is_exact = (
        len(table) == 1
        and (is_total or (shape.strict and not shape.keys and not required_names(placed.node)))
        and all(matches(pattern, name) is False for pattern in table for name in named)
    )
    extra = union(span, *values, *filter(None, [None if is_total else shape.extra]))
    if not (shape.strict or shape.extra or is_total):
        extra = Coerced(span, extra, lambda _: True)
    keys = union(span, *forms) if shape.strict else shape.keys
    return replace(shape, extra=extra, strict=False, keys=keys), is_exact
