"""JSON Schema, in each draft and in OpenAPI's dialects."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Literal

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.documents.nodes import Json, Node, NotJson
from contractlint.notations.json_schema import keywords, parts
from contractlint.notations.json_schema.bundling import bundle
from contractlint.notations.json_schema.conditions import AtMostOne, KeywordTest, tested_groups
from contractlint.notations.json_schema.containers import array_shape, object_shape
from contractlint.notations.json_schema.discriminators import tagged
from contractlint.notations.json_schema.keywords import listed
from contractlint.notations.json_schema.library import Evaluator
from contractlint.notations.json_schema.pointers import (
    REFERENCES,
    Placed,
    dereference,
    descendants,
    entered,
    resolve_ref,
    top_of,
)
from contractlint.notations.json_schema.scalars import flag, number_shape, string_shape
from contractlint.notations.json_schema.unevaluated import with_unevaluated
from contractlint.notations.values import literal
from contractlint.project.checkout import Project
from contractlint.shapes.conditions import conditioned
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
    Judged,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Union,
    union,
    unknown,
)
from contractlint.shapes.scalars import JSON_KINDS, kind_of
from contractlint.shapes.verdicts import Verdict

JSON_SCHEMA = Notation("JSON Schema", "schema", has_limits=True)
Usage = Literal["request", "response"]
_IMPLIED_TYPES = {
    "object": keywords.OBJECT_KEYWORDS,
    "array": keywords.ARRAY_KEYWORDS,
    "string": keywords.STRING_KEYWORDS | {"format"},
    "number": keywords.NUMBER_KEYWORDS,
}


def looks_like_schema(node: Node) -> bool:
    entries = node.entries
    if kind := entries.get("type"):
        return all(name.content in keywords.TYPES for name in kind.items or [kind]) or "properties" in entries
    lists = ("enum", "allOf", "anyOf", "oneOf", "required")
    return (
        any(key in entries for key in ("$ref", "const"))
        or any(key in entries and entries[key].items for key in lists)
        or any(key in entries and entries[key].entries for key in ("properties", "items", "not"))
    )


def schema_declaration(project: Project, name: str, node: Node) -> Declaration:
    """A schema that is its own document, as a literal in code is."""
    declaration = SchemaReader(project).declaration(name, top_of(node))
    flaws = tuple(part.span for part in descendants(node) if isinstance(part.content, NotJson))
    return replace(declaration, not_json=flaws)


class SchemaReader:
    def __init__(self, project: Project, usage: Usage | None = None, *, writing: bool = False) -> None:
        """`usage` says which of `readOnly` and `writeOnly` properties do not travel."""
        self.project, self.writing = project, writing
        self._marker = usage and ("readOnly" if usage == "request" else "writeOnly")
        self._shapes: dict[object, Shape] = {}

    def declaration(self, name: str, placed: Placed) -> Declaration:
        shape = self._judged(placed)
        return Declaration(
            name, placed.node.key_span, JSON_SCHEMA, shape, shape, default=self._default(placed)
        )

    def _judged(self, placed: Placed) -> Shape:
        shape = self.shape(placed)
        evaluator = cache(lambda: Evaluator(bundle(self.project, placed)))

        def decide(value: Json) -> Verdict:
            """The shape knows the line, and may still decide where a part is beyond the library."""
            verdict = judge(shape, value)
            try:
                is_refused = evaluator().refusal(value) is not None
            except InputError:
                return replace(verdict, in_refinement=False)
            outcome: Literal["accepted", "refused"] = "refused" if is_refused else "accepted"
            return verdict if verdict.outcome == outcome else Verdict(outcome, shape.span)

        return Judged(shape.span, shape, decide)

    def shape(
        self, placed: Placed, one_way: frozenset[str] = frozenset(), *, conjoined: bool = False
    ) -> Shape:
        """A part of a larger schema is `conjoined`. `one_way` names its properties that do not travel."""
        placed = entered(self.project, placed)
        key = (placed.identity, one_way, conjoined)
        if key not in self._shapes:
            self._shapes[key] = Lazy(placed.node.key_span, partial(self._build, placed, one_way, conjoined))
        return self._shapes[key]

    def field(self, name: str, placed: Placed, *, optional: bool) -> Field:
        doc = parts.annotation(self.project, placed, "description")
        text = doc.content if doc and isinstance(doc.content, str) else ""
        # Only a format that refuses nothing makes a field's examples differ from what is compared.
        is_plain = placed.dialect.asserts_formats or "format" not in placed.node.entries
        shape = self.shape(placed) if is_plain else self._judged(placed)
        return Field(name, placed.node.key_span, shape, optional, self._default(placed), text)

    def tested(self, placed: Placed, shape: Shape, *tested: str) -> Shape:
        """The values of a shape that also pass these keywords of its schema."""
        stated = tuple(keyword for keyword in dict.fromkeys(tested) if keyword in placed.node.entries)
        if not stated:
            return shape
        try:
            test = KeywordTest(self.project, placed, stated, partial(self.shape, conjoined=True))
        except InputError as error:
            return Intersection(shape.span, (shape, unknown(error, shape.span)))
        return conditioned(shape, test)

    def _build(self, placed: Placed, one_way: frozenset[str], conjoined: bool) -> Shape:
        node = placed.node
        span = node.key_span
        if isinstance(node.content, bool):
            return Anything(span) if node.content else Union(span, ())
        entries = keywords.keywords_of(placed)
        if entries.keys() == {"$ref"}:
            dereference(self.project, placed)  # References that only lead to each other say nothing.
            return self.shape(resolve_ref(self.project, placed), one_way)
        if self._marker and ("properties" in entries or "allOf" in entries or "required" in entries):
            one_way |= parts.marked_properties(self.project, placed, self._marker)
        members = list(self._combined(placed, one_way))
        if not _only_restates_enum(node):
            members += self._own_types(placed, one_way, conjoined or bool(members))
        members += [] if conjoined else self._branch_fields(placed)
        shape = Intersection(span, tuple(members)) if len(members) > 1 else (members or [Anything(span)])[0]
        return self._restricted(placed, shape, is_intersection=len(members) > 1)

    def _restricted(self, placed: Placed, shape: Shape, *, is_intersection: bool) -> Shape:
        """Applies the keywords that test a value as a whole."""
        node = placed.node
        shape = with_unevaluated(self, placed, shape)
        if is_intersection and _lists_containers(node):
            entries = keywords.keywords_of(placed)
            # An intersection does not look inside a listed object or array.
            shape = self.tested(placed, shape, *(key for key in entries if key in keywords.KEYWORDS))
        for group in tested_groups(node):
            shape = self.tested(placed, shape, *group)
        if parts.is_loosely_nullable(placed):
            # Neither the letter nor the intent is drift, so null is read and not written.
            shape = Coerced(shape.span, shape, lambda probe: probe is None)
        return shape

    def _combined(self, placed: Placed, one_way: frozenset[str]) -> Iterator[Shape]:
        entries = placed.node.entries
        if enum := entries.get("enum"):
            yield Union(enum.key_span, tuple(map(literal, listed(enum))))
        if const := entries.get("const"):
            yield literal(const)
        for keyword in REFERENCES:
            if keyword in entries:
                yield self.shape(resolve_ref(self.project, placed, keyword), one_way)
        for node in listed(entries.get("allOf")):
            yield self.shape(placed.at(node), one_way, conjoined=True)
        for keyword in parts.ALTERNATIVES:
            if choice := entries.get(keyword):
                members = tuple(self._alternative(placed, node, one_way) for node in listed(choice))
                shape = Union(choice.key_span, members)
                is_exclusive = keyword == "oneOf" and "discriminator" not in entries
                yield conditioned(shape, AtMostOne(shape.span, members)) if is_exclusive else shape

    def _alternative(self, parent: Placed, node: Node, one_way: frozenset[str]) -> Shape:
        member = parent.at(node)
        if parts.spells_null(member):
            return Const(node.span, None)
        return tagged(parent, node, self.shape(member, one_way))

    def _own_types(self, placed: Placed, one_way: frozenset[str], conjoined: bool) -> list[Shape]:
        node = placed.node
        entries, span = node.entries, node.key_span
        typed = partial(self._typed, placed, one_way)
        if stated := entries.get("type"):
            names = keywords.type_names(stated)
            if placed.dialect.nullable and flag(node, placed.dialect.nullable):
                names.append("null")
            return [union(span, *map(typed, names))]
        implied = [name for name, words in _IMPLIED_TYPES.items() if not words.isdisjoint(entries)]
        if not implied:
            return []
        if conjoined and "properties" not in entries and "items" not in entries:
            return [Union(span, tuple(map(typed, JSON_KINDS)))]
        # Without `type`, every other kind of value is valid, but nobody means to write one.
        meant = union(span, *map(typed, implied))
        return [Coerced(span, meant, lambda probe: kind_of(probe) not in (*implied, "absent"))]

    def _typed(self, placed: Placed, one_way: frozenset[str], name: str) -> Shape:
        node = placed.node
        match name:
            case "null":
                return Const(node.key_span, None)
            case "boolean":
                return Boolean(node.key_span)
            case "number" | "integer":
                return number_shape(node, integer=name == "integer")
            case "array":
                return array_shape(self, placed)
            case "object":
                return object_shape(self, placed, one_way)
        return string_shape(node)

    def _branch_fields(self, placed: Placed) -> list[Shape]:
        """A property of `then` or its kin is a field too. Its condition says when its schema binds."""
        if placed.node.entries.keys().isdisjoint(("allOf", *parts.BRANCHES)):
            return []
        span, fields = placed.node.key_span, {}
        for name, schemas in parts.branch_properties(self.project, placed).items():
            place = schemas[0].node.key_span
            meant = union(place, *map(self.shape, schemas))
            fields[name] = Field(name, place, Coerced(place, meant, lambda _: True), optional=True)
        others = (String(span), Number(span), Boolean(span), Array(span, Anything(span)), Const(span, None))
        return [Union(span, (Object(span, fields), *others))] if fields else []

    def _default(self, placed: Placed) -> Default | None:
        node = parts.annotation(self.project, placed, "default")
        if node is None:
            return None
        value = literal(node)
        if isinstance(value, Const):
            return Default(value.value, node.span)
        return Default(None, node.span, known=False)


def _lists_containers(node: Node) -> bool:
    values = [*listed(node.entries.get("enum")), *filter(None, [node.entries.get("const")])]
    return any(isinstance(value.content, dict | list) for value in values)


def _only_restates_enum(node: Node) -> bool:
    """`type: string` beside a list of strings, which is common enough to spare the intersection."""
    entries = node.entries
    is_plain = (
        keywords.KEYWORDS.intersection(entries) == {"type", "enum"} and entries["type"].content == "string"
    )
    return is_plain and all(isinstance(value.content, str) for value in entries["enum"].items)
