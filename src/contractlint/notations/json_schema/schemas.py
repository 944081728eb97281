"""JSON Schema, in each draft and in OpenAPI's dialects."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.documents.nodes import Node, NotJson, Opaque
from contractlint.notations.json_schema import keywords
from contractlint.notations.json_schema.dialects import Dialect, dialect_of
from contractlint.notations.json_schema.pointers import Placed, descendants, resolve_ref, text_at
from contractlint.notations.json_schema.scalars import count, flag, number_shape, string_shape
from contractlint.notations.values import literal
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Coerced,
    Const,
    Default,
    Field,
    Intersection,
    Lazy,
    Object,
    Refined,
    Shape,
    String,
    Tuple,
    Unchecked,
    Union,
    union,
)
from contractlint.shapes.normal import normalize
from contractlint.shapes.patterns import matches
from contractlint.shapes.scalars import JSON_KINDS, kind_of

JSON_SCHEMA = Notation("JSON Schema", "schema", has_limits=True)
Usage = Literal["request", "response"]
_TYPES = (*JSON_KINDS, "integer", "file")
_IMPLIED_TYPES = {
    "object": keywords.OBJECT_KEYWORDS,
    "array": keywords.ARRAY_KEYWORDS,
    "string": keywords.STRING_KEYWORDS | {"format"},
    "number": keywords.NUMBER_KEYWORDS,
}


def looks_like_schema(node: Node) -> bool:
    entries = node.entries
    if kind := entries.get("type"):
        return all(each.content in _TYPES for each in kind.items or [kind]) or "properties" in entries
    lists = ("enum", "allOf", "anyOf", "oneOf", "required")
    return (
        any(key in entries for key in ("$ref", "const"))
        or any(key in entries and entries[key].items for key in lists)
        or any(key in entries and entries[key].entries for key in ("properties", "items", "not"))
    )


def schema_declaration(project: Project, name: str, node: Node) -> Declaration:
    """A schema that is its own document, as a literal in code is."""
    declaration = SchemaReader(project, dialect_of(node)).declaration(name, Placed(node, node))
    flaws = tuple(each.span for each in descendants(node) if isinstance(each.content, NotJson))
    return replace(declaration, not_json=flaws)


class SchemaReader:
    def __init__(
        self, project: Project, dialect: Dialect, usage: Usage | None = None, *, writing: bool = False
    ) -> None:
        """`usage` says which of `readOnly` and `writeOnly` properties do not travel."""
        self._project, self._dialect, self._usage, self._writing = project, dialect, usage, writing
        self._shapes: dict[object, Shape] = {}

    def declaration(self, name: str, placed: Placed) -> Declaration:
        shape = self.shape(placed)
        return Declaration(
            name, placed.node.key_span, JSON_SCHEMA, shape, shape, default=self._default(placed)
        )

    def shape(self, placed: Placed, *, conjoined: bool = False) -> Shape:
        node = placed.node
        if text_at(node, "$id").partition("#")[0]:
            placed = Placed(node, node)
        key = (node.identity, conjoined)
        if key not in self._shapes:
            self._shapes[key] = Lazy(node.key_span, lambda: self._build(placed, conjoined))
        return self._shapes[key]

    def field(self, name: str, placed: Placed, *, optional: bool) -> Field:
        doc = self._annotation(placed, "description")
        text = doc.content if doc and isinstance(doc.content, str) else ""
        return Field(name, placed.node.key_span, self.shape(placed), optional, self._default(placed), text)

    def _build(self, placed: Placed, conjoined: bool) -> Shape:
        node = placed.node
        span = node.key_span
        match node.content:
            case bool(allowed):
                return Anything(span) if allowed else Union(span, ())
            case Opaque(reason):
                raise Unreadable(reason, node.span)
            case dict(entries):
                pass
            case _:
                raise Unreadable("a schema must be an object or a boolean", node.span)
        if dynamic := entries.get("$dynamicRef") or entries.get("$recursiveRef"):
            raise Unreadable("dynamic references are not followed", dynamic.key_span)
        if "$ref" in entries and not self._dialect.ref_siblings:
            return self.shape(resolve_ref(self._project, entries["$ref"], placed.root))
        parts = list(self._combined(placed))
        if not _only_restates_enum(node) and (own := self._own_types(placed, conjoined or bool(parts))):
            parts.append(own)
        shape = Intersection(span, tuple(parts)) if len(parts) > 1 else parts[0] if parts else Anything(span)
        return self._tested(placed, self._adjusted(placed, shape))

    def _combined(self, placed: Placed) -> Iterator[Shape]:
        entries = placed.node.entries
        if enum := entries.get("enum"):
            yield Union(enum.key_span, tuple(map(literal, _listed(enum))))
        if const := entries.get("const"):
            yield literal(const)
        if ref := entries.get("$ref"):
            yield self.shape(resolve_ref(self._project, ref, placed.root))
        if every := entries.get("allOf"):
            yield from (self.shape(Placed(each, placed.root), conjoined=True) for each in _listed(every))
        for keyword in ("anyOf", "oneOf"):
            if choice := entries.get(keyword):
                members = tuple(self._alternative(placed, each) for each in _listed(choice))
                shape = Union(choice.key_span, members)
                is_exclusive = keyword == "oneOf" and "discriminator" not in entries
                yield (
                    Refined(shape.span, shape, keywords.AtMostOne(shape.span, members))
                    if is_exclusive
                    else shape
                )

    def _alternative(self, parent: Placed, node: Node) -> Shape:
        """A discriminator names the tag value that each member is written with, but refuses no other."""
        if (word := self._dialect.nullable) and node.entries.keys() == {word} and flag(node, word):
            return Const(node.span, None)  # How schemars spells null, for which these dialects have no type.
        shape = self.shape(Placed(node, parent.root))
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
        return replace(member, fields=member.fields | {tag: replace(field, shape=narrowed)})

    def _own_types(self, placed: Placed, conjoined: bool) -> Shape | None:
        node = placed.node
        entries, span = node.entries, node.key_span
        if stated := entries.get("type"):
            names = [each.content for each in stated.items or [stated]]
            if wrong := [name for name in names if name not in _TYPES]:
                reason = (
                    wrong[0].reason
                    if isinstance(wrong[0], Opaque)
                    else f"`{wrong[0]}` is not a JSON Schema type"
                )
                raise Unreadable(reason, stated.span)
            if self._dialect.nullable and flag(node, self._dialect.nullable):
                names.append("null")
            return union(span, *(self._typed(str(name), placed) for name in names))
        implied = [name for name, words in _IMPLIED_TYPES.items() if not words.isdisjoint(entries)]
        if not implied:
            return None
        if conjoined and "properties" not in entries and "items" not in entries:
            return Union(span, tuple(self._typed(name, placed) for name in JSON_KINDS))
        # Without `type`, every other kind of value is valid, but nobody means to write one.
        meant = union(span, *(self._typed(name, placed) for name in implied))
        return Coerced(span, meant, lambda probe: kind_of(probe) not in (*implied, "absent"))

    def _adjusted(self, placed: Placed, shape: Shape) -> Shape:
        node = placed.node
        if self._dialect.nullable and "type" not in node.entries and "enum" not in node.entries:
            parts = [node, *(every.items if (every := node.entries.get("allOf")) else ())]
            if any(flag(part, self._dialect.nullable) and "type" not in part.entries for part in parts):
                # To the letter this adds nothing, yet tools write it to allow null: neither reading is drift.
                shape = Coerced(shape.span, shape, lambda probe: probe is None)
        rest = node.entries.get("unevaluatedProperties")
        if rest and rest.content is False:
            options = normalize(shape).options
            closed = [
                replace(o, shape=replace(o.shape, strict=not o.shape.extra))
                if isinstance(o.shape, Object)
                else o
                for o in options
            ]
            shape = Union(shape.span, tuple(option.as_shape() for option in closed))
        return shape

    def _tested(self, placed: Placed, shape: Shape) -> Shape:
        entries = placed.node.entries
        names = (*keywords.GENERAL_TESTS, *keywords.OBJECT_TESTS, *keywords.ARRAY_TESTS)
        tests = {name: entries[name] for name in names if name in entries}
        if not tests:
            return shape
        mentioned = [
            self.shape(Placed(tests[name], placed.root)) for name in keywords.GENERAL_TESTS if name in tests
        ]
        shape = Refined(shape.span, shape, keywords.LibraryTest(tests, mentioned))
        is_scalar = normalize(shape).kinds.isdisjoint(("object", "array"))
        return shape if is_scalar else Unchecked(shape.span, shape, "refinement")

    def _typed(self, name: str, placed: Placed) -> Shape:
        node = placed.node
        match name:
            case "null":
                return Const(node.key_span, None)
            case "boolean":
                return Boolean(node.key_span)
            case "number" | "integer":
                return number_shape(node, integer=name == "integer")
            case "array":
                return self._array(placed)
            case "object":
                return self._object(placed)
        return string_shape(node)

    def _child(self, placed: Placed, keyword: str) -> Shape:
        child = placed.child(keyword)
        return self.shape(child) if child else Anything(placed.node.key_span)

    def _array(self, placed: Placed) -> Shape:
        node = placed.node
        least, most = count(node, "minItems") or 0, count(node, "maxItems")
        items = node.entries.get("items")
        is_old_tuple = items and isinstance(items.content, list)
        prefix = items if is_old_tuple else node.entries.get("prefixItems")
        if prefix is None:
            return Array(node.key_span, self._child(placed, "items"), least, most, flag(node, "uniqueItems"))
        places = tuple(self.shape(Placed(each, placed.root)) for each in _listed(prefix))[:most]
        rest = self._child(placed, "additionalItems" if is_old_tuple else "items")
        is_closed = most == len(places) or not normalize(rest).options
        return Tuple(node.key_span, places, least, None if is_closed else rest)

    def _object(self, placed: Placed) -> Shape:
        node = placed.node
        entries, span = node.entries, node.key_span
        listed = entries.get("required")
        # A boolean here is the draft 3 spelling, which later validators pass over.
        names = [] if listed is None or isinstance(listed.content, bool) else _listed(listed)
        required = {str(name.plain()): name.span for name in names}
        properties = entries.get("properties")
        if properties and not isinstance(properties.content, dict):
            raise _malformed(properties, "a map")
        fields = {}
        for name, child in properties.entries.items() if properties else ():
            field = self.field(name, Placed(child, placed.root), optional=name not in required)
            if not self._stays_home(Placed(child, placed.root), field):
                fields[name] = field
            elif not self._writing:
                fields[name] = replace(field, optional=True)
        rest = entries.get("additionalProperties")
        is_strict = rest is not None and rest.content is False
        extra = self.shape(Placed(rest, placed.root)) if rest and not is_strict else None
        keys = self._child(placed, "propertyNames") if "propertyNames" in entries else None
        if patterned := entries.get("patternProperties"):
            values = [self.shape(Placed(each, placed.root)) for each in patterned.entries.values()]
            if is_strict:
                keys = union(
                    span, *(String(each.key_span, patterns=(key,)) for key, each in patterned.entries.items())
                )
            meant = union(span, *values, *filter(None, [extra]))
            is_total = any(matches(key, "") and matches(key, "key") for key in patterned.entries)
            extra = meant if is_strict or extra or is_total else Coerced(span, meant, lambda _: True)
            is_strict = False
        declared = properties.entries if properties else {}
        for name, place in required.items():
            if name not in declared:
                fields[name] = Field(name, place, Union(place, ()) if is_strict else extra or Anything(place))
        is_map = properties is None and not is_strict
        return Object(span, fields, extra or (Anything(span) if is_map else None), is_strict, keys)

    def _stays_home(self, placed: Placed, field: Field) -> bool:
        """Whether a property is left out of this direction of an operation."""
        marker = self._usage and self._annotation(
            placed, "readOnly" if self._usage == "request" else "writeOnly"
        )
        return bool(marker and marker.content is True and (field.optional or not self._dialect.ref_siblings))

    def _default(self, placed: Placed) -> Default | None:
        node = self._annotation(placed, "default")
        if node is None:
            return None
        value = literal(node)
        return (
            Default(value.value, node.span)
            if isinstance(value, Const)
            else Default(None, node.span, known=False)
        )

    def _annotation(self, placed: Placed, keyword: str, depth: int = 0) -> Node | None:
        """From the schema itself, or from what it refers to."""
        entries = placed.node.entries
        ref = entries.get("$ref")
        if keyword in entries and (self._dialect.ref_siblings or not ref):
            return entries[keyword]
        try:
            bases = [resolve_ref(self._project, ref, placed.root)] if ref else []
        except InputError:
            return None  # Its shape reports the fault, if a contract depends on it.
        bases += [Placed(each, placed.root) for each in entries["allOf"].items] if "allOf" in entries else []
        found = (self._annotation(base, keyword, depth + 1) for base in reversed(bases) if depth < 4)
        return next(filter(None, found), None)


def _only_restates_enum(node: Node) -> bool:
    """`type: string` beside a list of strings, which is common enough to spare the intersection."""
    entries = node.entries
    is_plain = (
        keywords.KEYWORDS.intersection(entries) == {"type", "enum"} and entries["type"].content == "string"
    )
    return is_plain and all(isinstance(each.content, str) for each in entries["enum"].items)


def _listed(node: Node) -> list[Node]:
    if not isinstance(node.content, list):
        raise _malformed(node, "a list")
    return node.content


def _malformed(node: Node, wanted: str) -> Unreadable:
    reason = node.content.reason if isinstance(node.content, Opaque) else f"this keyword takes {wanted}"
    return Unreadable(reason, node.span)
