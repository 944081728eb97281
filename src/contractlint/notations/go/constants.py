"""Evaluates constants, and the slices and maps that variables start as."""

import re

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.documents import nodes
from contractlint.languages.go.files import GoFile, Symbol
from contractlint.languages.go.tokens import STRINGS, number_of, string_of
from contractlint.languages.syntax import child_of_type, children, text
from contractlint.notations.constant_lists import (
    MAX_EXPRESSION_DEPTH,
    MAX_LENGTH,
    Constant,
    Mapping,
    arithmetic,
    not_evaluated,
    opaque,
)
from contractlint.notations.go.library import BASIC
from contractlint.notations.go.structs import Structs
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project

_WORDS = {"true": True, "false": False, "nil": None}
_SETS = re.compile(r"(/sets\.New(String|Int)?|/golang-set\.New\w*Set)$")


class Typed(Struct, frozen=True):
    value: Constant
    type: Type | None = None
    """None for an untyped constant."""


class Constants:
    def __init__(self, project: Project) -> None:
        self._types = project.service(Types)
        self._structs = project.service(Structs)
        self._packages = self._types.packages
        self._values: dict[Symbol, Typed] = {}
        self._depth = 0

    def of_symbol(self, symbol: Symbol) -> Typed:
        """Of a constant or variable, or what a function returns that does nothing else."""
        if symbol not in self._values:
            self._values[symbol] = Typed(opaque(symbol.span, f"`{symbol.name}` is defined by itself"))
            stated = self._types.of_node(symbol.type, symbol.file, {}) if symbol.type else None
            try:
                found = self._value(self._expression_of(symbol), symbol.file, symbol.iota)
            except InputError as error:
                found = Typed(opaque(error.span or symbol.span, error.message))
            self._values[symbol] = Typed(found.value, stated or found.type)
        return self._values[symbol]

    def on_the_wire(self, typed: Typed) -> Constant:
        is_plain = typed.type is not None and typed.value.is_plain
        method = self._structs.marshaler(typed.type, True) if typed.type and is_plain else None
        if isinstance(method, Symbol):
            return opaque(method.span, f"this value is encoded by the hand-written `{method.name}`")
        return typed.value

    def _expression_of(self, symbol: Symbol) -> Node:
        symbol.require_intact()
        self._packages.require_one_definition(symbol)
        if symbol.kind == "var":
            self._require_unchanged(symbol)
        block = symbol.node.child_by_field_name("body")
        statements = children(child_of_type(block, "statement_list")) if block else []
        if len(statements) == 1 and statements[0].type == "return_statement":
            results = children(child_of_type(statements[0], "expression_list"))
            if len(results) == 1 and not children(symbol.node.child_by_field_name("parameters")):
                return results[0]
        if symbol.value is None:
            raise Unreadable(f"`{symbol.name}` has no value that can be read without running it", symbol.span)
        return symbol.value

    def _require_unchanged(self, variable: Symbol) -> None:
        name = re.escape(variable.name)
        change = re.compile(rf"(?:^|[{{;])[ \t]*({name}(?:\[.*\])?\s*=(?!=)|delete\({name},)", re.M)
        for file in self._packages.of(variable.file).mentioning(variable.name):
            for found in change.finditer(file.text):
                span = file.syntax.source.span(found.start(1), found.end(1))
                offset = len(file.text[: span.start].encode())
                node = file.syntax.root.descendant_for_byte_range(offset, offset + 1)
                if node and node.type == "identifier" and node != variable.name_node:
                    raise Unreadable(f"`{variable.name}` is changed here, after it is declared", span)

    def _value(self, node: Node, file: GoFile, iota: int, expected: Type | None = None) -> Typed:
        span = file.syntax.span(node)
        if self._depth > MAX_EXPRESSION_DEPTH:
            return Typed(opaque(span, "this is too deep to evaluate"))
        self._depth += 1
        try:
            found = self._evaluate(node, file, iota, expected)
        except InputError as error:
            return Typed(opaque(error.span or span, error.message))
        finally:
            self._depth -= 1
        return found or Typed(not_evaluated(span))

    def _evaluate(self, node: Node, file: GoFile, iota: int, expected: Type | None) -> Typed | None:
        kind, span, part = node.type, file.syntax.span(node), node.child_by_field_name
        if kind in STRINGS:
            return Typed(Constant(span, string_of(node)))
        if kind in ("int_literal", "float_literal", "rune_literal"):
            return None if (number := number_of(node)) is None else Typed(Constant(span, number))
        if kind == "iota" or kind in _WORDS:
            return Typed(Constant(span, _WORDS.get(kind, iota)))
        if kind in ("parenthesized_expression", "literal_element", "variadic_argument") or (
            kind == "unary_expression" and text(part("operator")) == "&"
        ):
            return self._value(children(node)[-1], file, iota, expected)
        if kind in ("identifier", "selector_expression"):
            symbol = self._symbol(node, file)
            if not isinstance(symbol, Symbol) or symbol.kind not in ("const", "var"):
                return None
            found = self.of_symbol(symbol)
            return Typed(found.value.at(span), found.type)
        if kind in ("unary_expression", "binary_expression"):
            operands = [self._value(operand, file, iota) for operand in children(node)]
            return _computed(text(part("operator")), operands, span)
        if kind == "composite_literal" and (body := part("body")):
            return self._composite(body, file, self._types.of_node(part("type"), file, {}))
        if kind == "literal_value" and expected:
            return self._composite(
                node, file, expected.arguments[0] if expected.kind == "pointer" else expected
            )
        return self._call(node, file, iota) if kind == "call_expression" else None

    def _symbol(self, node: Node, file: GoFile) -> Symbol | str | None:
        span = file.syntax.span(node)
        if node.type == "identifier":
            return self._packages.require(file, text(node), span)
        qualifier = text(node.child_by_field_name("operand"))
        if node.type != "selector_expression" or not self._packages.import_path(file, qualifier):
            return None
        return self._packages.qualified(file, qualifier, text(node.child_by_field_name("field")), span)

    def _call(self, node: Node, file: GoFile, iota: int) -> Typed | None:
        span, function = file.syntax.span(node), node.child_by_field_name("function") or node
        if function.type == "index_expression":
            function = function.child_by_field_name("operand") or function
        listed = children(node.child_by_field_name("arguments"))
        arguments = [self._value(argument, file, iota) for argument in listed]
        name = text(function)
        target = name if name in BASIC or name == "append" else self._symbol(function, file)
        if isinstance(target, Symbol) and target.kind == "func":
            return self.of_symbol(target)
        if (isinstance(target, Symbol) or name in BASIC) and len(arguments) == 1:
            type_ = self._types.of_node(function, file, {})
            value = arguments[0].value
            is_text = self._types.underlying(type_).name == "string"
            return None if is_text and isinstance(value.content, int) else Typed(value, type_)
        if not isinstance(target, str) or not (target in ("append", "slices.Concat") or _SETS.search(target)):
            return None
        items: list[nodes.Node] = []
        for argument in arguments:
            value = self.on_the_wire(argument)
            items += value.items if isinstance(value.content, list | None) else [value]
        return Typed(Constant(span, items)) if len(items) <= MAX_LENGTH else None

    def _composite(self, body: Node, file: GoFile, type_: Type) -> Typed | None:
        span, inner = file.syntax.span(body), self._types.underlying(type_)
        elements = [children(each) if each.type == "keyed_element" else [each] for each in children(body)]

        def value(node: Node, expected: Type) -> Constant:
            found = self._value(node, file, 0, expected)
            return self.on_the_wire(Typed(found.value, found.type or expected))

        if inner.kind in ("slice", "array"):
            return Typed(Constant(span, [value(each[-1], inner.arguments[0]) for each in elements]), type_)
        if inner.kind == "map":
            keys, values = inner.arguments
            pairs: list[tuple[nodes.Node, nodes.Node]]
            pairs = [(value(each[0], keys), value(each[-1], values)) for each in elements]
            held = self._types.underlying(values)
            is_empty = held.kind == "struct" and not self._structs.members(held)
            return Typed(
                Mapping(span, pairs, is_set=is_empty or all(v.content is True for _, v in pairs)), type_
            )
        if inner.kind != "struct":
            return None
        members = self._structs.members(inner)
        by_name = {member.name: member for member in members}
        entries: dict[str, nodes.Node] = {}
        for place, each in enumerate(elements[: len(members)]):
            if member := by_name.get(text(each[0])) if len(each) > 1 else members[place]:
                held_value = value(each[-1], member.type)
                is_inlined = member.is_embedded and not member.tag.name and held_value.entries
                entries.update(held_value.entries if is_inlined else {member.wire_name: held_value})
        return Typed(Constant(span, entries), type_)


def _computed(sign: str, operands: list[Typed], span: Span) -> Typed:
    """The result keeps its type even where its value is not known."""
    type_ = next((each.type for each in operands[: 1 if sign in ("<<", ">>") else 2] if each.type), None)
    values = [each.value for each in operands]
    left, right = values[0].content, values[-1].content
    if sign == "+" and isinstance(left, str) and isinstance(right, str) and len(left) <= MAX_LENGTH:
        return Typed(Constant(span, left + right), type_)
    return Typed(arithmetic(sign, values, span) or opaque(span, "this cannot be computed"), type_)
