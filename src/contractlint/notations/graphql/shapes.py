"""The JSON of a GraphQL type: an object with all its fields selected, or an input as a variable holds it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from graphql import value_from_ast_untyped
from graphql.language import ast

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.notations.graphql.scalars import BUILT_IN, custom_scalar
from contractlint.notations.graphql.schema import Part, Schema
from contractlint.notations.one_of import OneFieldOf
from contractlint.notations.scalar_types import not_evaluated
from contractlint.notations.views import Views, deferred_views
from contractlint.project.checkout import Project
from contractlint.shapes.conditions import conditioned
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Array,
    Coerced,
    Const,
    Default,
    Field,
    Object,
    Shape,
    Unchecked,
    Union,
    Unknown,
    nullable,
    unknown,
)
from contractlint.shapes.verdicts import Probe

_TYPE_NAME = "__typename"
_HARMLESS_DIRECTIVES = frozenset({"deprecated", "oneOf", "goField", "goModel", "goTag", "tag"})


class GraphShapes:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._schema = project.service(Schema)
        self._views: dict[tuple[Part, ...], Views] = {}

    def of(self, *definitions: Part) -> Views:
        """Several are merged."""
        if definitions not in self._views:
            build = partial(self._build, definitions)
            self._views[definitions] = deferred_views(definitions[0].span(), definitions[0].name, build)
        return self._views[definitions]

    def _build(self, definitions: tuple[Part, ...], writing: bool) -> Shape:
        parts = list(dict.fromkeys(part for one in definitions for part in self._schema.with_extensions(one)))
        definition, span = definitions[0], definitions[0].span()
        match definition.kind:
            case "scalar":
                known = custom_scalar(self._project, definition.name, span, parts, is_input=not writing)
                reason = f"the server's code decides the JSON of the scalar `{definition.name}`"
                return known or Unknown(span, reason)
            case "enum":
                values = _children(parts, "values")
                return Union(
                    span, tuple(Const(part.span(node.name), node.name.value) for part, node in values)
                )
            case "union":
                members = _children(parts, "types")
                return Union(span, tuple(self._named(part, node, writing, False) for part, node in members))
            case "input_object":
                return self._input(parts, writing)
            case "interface":
                return Object(span, self._fields(parts, writing), Anything(span))
        fields = self._fields(parts, writing)
        if not writing:
            # It is there only if it is asked for, so a twin may have it or lack it.
            fields[_TYPE_NAME] = Field(_TYPE_NAME, span, Const(span, definition.name), optional=True)
        return Object(span, fields)

    def _input(self, parts: list[Part], writing: bool) -> Shape:
        fields = self._fields(parts, writing, is_input=True)
        shape: Shape = Object(parts[0].span(), fields, strict=True)
        for part, directive in _children(parts, "directives"):
            if directive.name.value == "oneOf":
                shape = conditioned(shape, OneFieldOf(part.span(directive), fields, is_required=True))
        return shape if writing else _constrained(shape, _children(parts, "directives"))

    def _fields(self, parts: list[Part], writing: bool, *, is_input: bool = False) -> dict[str, Field]:
        is_one_of = any(node.name.value == "oneOf" for _, node in _children(parts, "directives"))
        fields = {}
        for part, node in _children(parts, "fields"):
            build = self._not_null if is_one_of else self._type
            shape = build(part, node.type, writing, is_input)
            if is_input and not writing:
                shape = _constrained(shape, ((part, directive) for directive in node.directives or ()))
            stated = node.default_value if is_input else None
            default = Default(value_from_ast_untyped(stated), part.span(stated)) if stated else None
            # A response holds every field that was selected, null or not.
            may_be_absent = not isinstance(node.type, ast.NonNullTypeNode) and (is_input or not writing)
            name, doc = node.name.value, node.description.value if node.description else ""
            fields[name] = Field(
                name,
                part.span(node.name),
                shape,
                may_be_absent or default is not None,
                default if default and default.value is not None else None,
                doc,
                named_explicitly=True,
            )
        return fields

    def _type(self, part: Part, node: ast.TypeNode, writing: bool, is_input: bool) -> Shape:
        if isinstance(node, ast.NonNullTypeNode):
            return self._not_null(part, node.type, writing, is_input)
        return nullable(self._not_null(part, node, writing, is_input))

    def _not_null(self, part: Part, node: ast.TypeNode, writing: bool, is_input: bool) -> Shape:
        if not isinstance(node, ast.ListTypeNode):
            return self._named(part, node, writing, is_input)
        array = Array(part.span(node), self._type(part, node.type, writing, is_input))
        return (
            Coerced(array.span, array, partial(_is_lone_item, array)) if is_input and not writing else array
        )

    def _named(self, part: Part, node: ast.TypeNode, writing: bool, is_input: bool) -> Shape:
        span = part.span(node)
        if span.text in BUILT_IN:
            return BUILT_IN[span.text](span)
        try:
            return self._defined(span, writing, is_input)
        except InputError as error:
            return unknown(error, span)

    def _defined(self, name: Span, writing: bool, is_input: bool) -> Shape:
        meaning = self._schema.meaning(name.text, name.source.path, name)
        if not meaning.definitions:
            # A server may bring scalars of its own, which no file declares.
            known = custom_scalar(self._project, name.text, name, [], is_input=is_input)
            return known or Unknown(name, f"no GraphQL file defines `{name.text}`", "unresolved")
        shape = self._merged(name, meaning.definitions, writing, is_input)
        if not meaning.is_guessed:
            return shape
        files = " merged with ".join(part.source.path for part in meaning.definitions)
        reason = f"`{name.text}` has several definitions, and is taken to be that of {files}"
        return Unchecked(name, shape, "refinement", reason=reason)

    def _merged(self, name: Span, definitions: list[Part], writing: bool, is_input: bool) -> Shape:
        if definitions[0].kind == "scalar":
            # The server reads the scalars of an input and writes all others, whichever side this is.
            return self.of(*definitions).side(not is_input)
        interfaces = (part for part in definitions if part.kind == "interface")
        members = dict.fromkeys(
            member for part in interfaces for member in self._schema.implementations(part)
        )
        if members:
            return Union(name, tuple(self.of(member).side(writing) for member in members))
        return self.of(*definitions).side(writing)


def _children(parts: list[Part], key: str) -> Iterator[tuple[Part, Any]]:
    return ((part, node) for part in parts for node in getattr(part.node, key, None) or ())


def _constrained(shape: Shape, directives: Iterator[tuple[Part, ast.DirectiveNode]]) -> Shape:
    """A directive that is not known may refuse some input, as `@constraint` does."""
    for part, directive in directives:
        if directive.name.value not in _HARMLESS_DIRECTIVES:
            return not_evaluated(part.span(directive), shape, f"the directive `@{directive.name.value}`")
    return shape


def _is_lone_item(array: Array, probe: Probe) -> bool:
    """An input takes one item for a list of one."""
    return probe is not None and not isinstance(probe, list) and judge(array.items, probe).accepted
