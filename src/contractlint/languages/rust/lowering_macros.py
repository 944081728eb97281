"""Lowers the calls of macros, and attributes.

A few macros are only another way to write a literal. Any other is a call of `name!`, if its arguments are
expressions.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.languages.rust.attributes import Attributes, Meta, attributed
from contractlint.languages.rust.lowering_types import TypeLowering
from contractlint.languages.rust.tokens import STRINGS, parse_fragment, string_of
from contractlint.languages.syntax import child_of_type, text

Lower: TypeAlias = Callable[[Node, int], Form]
"""Lowers an expression whose text starts at some byte of the file."""

_LISTS = ("vec", "smallvec", "hashset", "btreeset", "indexset", "phf_set", "phf_ordered_set")
_THROWING = ("panic", "unreachable", "todo", "unimplemented", "bail")
_HOLE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_PATH = re.compile(r"[A-Za-z_]\w*(?:::\w+)*")
_MAX_JSON_DEPTH = 64


class MacroLowering:
    def __init__(self, types: TypeLowering, lower: Lower) -> None:
        self._types = types
        self._lower = lower

    def call(self, node: Node) -> Form:
        span, tree = self._types.span(node), child_of_type(node, "token_tree")
        path = self._types.path(node.child_by_field_name("macro") or node)
        name = path.name.rpartition("::")[2]
        if name in _THROWING:
            return form.Leave(span, "throw", form.Constant(span, name))
        if tree and name == "json":
            return self._json(_inside(tree), span, 0)
        arguments = self._expressions(tree, is_literal=name in _LISTS) if tree else None
        if arguments is None:
            return form.Unsupported(span, f"the macro `{name}!` cannot be evaluated")
        if name in _LISTS:
            return form.ListOf(span, arguments)
        if name == "concat":
            return form.Template(span, arguments)
        if name == "format" and (template := _template(span, arguments)):
            return template
        return form.Call(span, form.Name(path.span, f"{path.name}!"), arguments)

    def _expressions(self, tree: Node, *, is_literal: bool) -> tuple[Form, ...] | None:
        """They are parsed as the items of an array, so `key => value` gives two."""
        code = bytearray(tree.text or b"")
        for token in tree.children:
            if token.type == "=>":
                offset = token.start_byte - tree.start_byte
                code[offset : offset + 2] = b", "
        array = _expression(b"[" + code[1:-1] + b"]")
        if array is None or array.type != "array_expression" or array.child_by_field_name("length"):
            return None
        shift = self._types.shift + tree.start_byte
        return tuple(
            self._lower(node, shift)
            for node, attributes in attributed(array)
            if not attributes or _is_kept(Attributes(self._types.file, attributes), is_literal)
        )

    def _json(self, tokens: Sequence[Node], whole: Span, depth: int) -> Form:
        """`whole` stands in where there are no tokens."""
        if not tokens or depth > _MAX_JSON_DEPTH:
            return form.Unsupported(whole, "this JSON cannot be read")
        first, span = tokens[0], self._types.span(tokens[0])
        opening = first.children[0].type if len(tokens) == 1 and first.type == "token_tree" else ""
        if opening == "[":
            return form.ListOf(span, tuple(self._json(item, span, depth + 1) for item in _split(first)))
        if opening == "{":
            return form.RecordOf(span, tuple(self._entry(entry, span, depth + 1) for entry in _split(first)))
        if len(tokens) == 1 and text(first) == "null":
            return form.Constant(span, None)
        if len(tokens) == 1 and first.type in STRINGS:
            return form.Constant(span, string_of(first))
        start, end = self._types.shift + first.start_byte, self._types.shift + tokens[-1].end_byte
        node = _expression(self._types.file.source.data[start:end])
        return self._lower(node, start) if node else form.Unsupported(span, "this JSON cannot be read")

    def _entry(self, tokens: list[Node], whole: Span, depth: int) -> Form:
        colon = next((place for place, token in enumerate(tokens) if token.type == ":"), 0)
        key, value = self._json(tokens[:colon], whole, depth), self._json(tokens[colon + 1 :], whole, depth)
        return form.Property(key.span, key, value)


def decorator(meta: Meta) -> Form:
    """`#[name(flag, key = value)]` is the call `name(flag, key=value)`."""
    name = form.Name(meta.span, "::".join(meta.path))
    if not meta.arguments:
        return name if meta.has_value or meta.literal is None else form.Constant(meta.span, meta.literal)
    keywords = tuple(
        form.Property(option.span, form.Constant(option.span, option.name), _option_value(option))
        for option in meta.arguments
        if option.has_value
    )
    flags = tuple(decorator(option) for option in meta.arguments if not option.has_value)
    return form.Call(meta.span, name, flags, form.RecordOf(meta.span, keywords))


def _option_value(option: Meta) -> Form:
    span, spelled = option.file.span(option.value or option.node), "".join(map(text, option.value_tokens))
    if option.is_string and len(option.value_tokens) == 1:
        return form.Constant(span, option.string)
    if _PATH.fullmatch(spelled):
        return form.Name(span, spelled)
    return form.Unsupported(span, "this option's value is not read")


def _is_kept(attributes: Attributes, is_literal: bool) -> bool:
    """A list of handlers counts those of every platform."""
    return attributes.is_compiled if is_literal else not attributes.is_for_tests


def _expression(code: bytes | bytearray) -> Node | None:
    statements = parse_fragment(bytes(code) + b";")
    return statements[0].named_child(0) if statements and not statements[0].has_error else None


def _inside(tree: Node) -> list[Node]:
    return [token for token in tree.children[1:-1] if not token.type.endswith("comment")]


def _split(tree: Node) -> Iterator[list[Node]]:
    """At each comma, but for those among type arguments, as in `collect::<Map<_, _>>()`."""
    group: list[Node] = []
    open_angles = 0
    for token in _inside(tree):
        if token.type in ("<", ">", ">>") and (open_angles or (group and group[-1].type == "::")):
            open_angles += 1 if token.type == "<" else -len(token.type)
        if token.type != "," or open_angles > 0:
            group.append(token)
        elif group:
            yield group
            group = []
    if group:
        yield group


def _template(span: Span, arguments: tuple[Form, ...]) -> Form | None:
    match arguments:
        case [form.Constant(value=str() as template), *values]:
            pass
        case _:
            return None
    named = {
        value.target.name: value.value
        for value in values
        if isinstance(value, form.Assign) and isinstance(value.target, form.Name)
    }
    remaining = iter(values)
    parts: list[Form] = []
    done = 0
    for hole in _HOLE.finditer(template):
        parts.append(form.Constant(span, template[done : hole.start()]))
        done = hole.end()
        if hole[1] is None:
            parts.append(form.Constant(span, hole[0][0]))
            continue
        name, _, style = hole[1].partition(":")
        value = named.get(name, form.Name(span, name)) if name else next(remaining, None)
        if value is None or name.isdigit():
            return None
        parts.append(form.Operation(span, "styled", (value,)) if style else value)
    return form.Template(span, (*parts, form.Constant(span, template[done:])))
