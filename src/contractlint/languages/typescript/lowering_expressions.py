"""TypeScript and JavaScript expressions and patterns in the common form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial

from tree_sitter import Node

from contractlint.core.source import Span, excerpt
from contractlint.ir import form
from contractlint.ir.form import (
    YIELDED,
    Assign,
    Binding,
    Block,
    Constant,
    Form,
    Logical,
    Member,
    Name,
    Operation,
    Special,
)
from contractlint.languages.syntax import SyntaxFile, child_of_type, children, descendants, first_error, text
from contractlint.languages.typescript.lowering_types import annotation, type_arguments
from contractlint.languages.typescript.tokens import name_of, number_value, string_value, unescape

_WORDS = {
    "true": True,
    "false": False,
    "null": None,
    "undefined": Special.UNDEFINED,
    "NaN": math.nan,
    "Infinity": math.inf,
}
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"await_expression", "instantiation_expression", "computed_property_name"}
)
_FUNCTIONS = frozenset(
    {"arrow_function", "function_expression", "function_declaration", "method_definition"}
    | {"generator_function", "generator_function_declaration", "function_signature"}
)
_NAMES = ("identifier", "shorthand_property_identifier", "this")
_WORD_KINDS = frozenset({*_NAMES, "true", "false", "null", "undefined"})
_LINKS = {"member_expression": "object", "subscript_expression": "object", "call_expression": "function"}
_EQUALITY = {"===": "==", "!==": "==", "==": "loosely ==", "!=": "loosely =="}


class Expressions(ABC):
    def __init__(self, file: SyntaxFile, require: Callable[[Node], object] | None = None) -> None:
        """`require` gives the module that a string names; without it, `require` is a call like any other."""
        self.file = file
        self._require = require
        self.span = file.span

    @abstractmethod
    def function(self, node: Node) -> form.Function: ...

    @abstractmethod
    def class_of(self, node: Node) -> Form: ...

    def field(self, node: Node, name: str) -> Node:
        """A damaged node may lack it; its last token then stands in."""
        return node.child_by_field_name(name) or node.children[-1]

    def part(self, node: Node, name: str) -> Form:
        return self.expression(self.field(node, name))

    def temporary(self, span: Span) -> Name:
        return form.temporary(span)

    def unsupported(self, node: Node, reason: str) -> form.Unsupported:
        return form.Unsupported(self.span(node), reason, partial(self.names_in, node))

    def names_in(self, node: Node) -> list[Name]:
        return [Name(self.span(part), text(part)) for part in descendants(node) if part.type in _NAMES]

    def expression(self, node: Node) -> Form:
        kind = node.type
        if kind in _WRAPPERS and node.named_child_count:
            return self._unwrapped(node)
        if kind in _LINKS:
            return self._chain(node)
        if kind in _FUNCTIONS:
            return self.function(node)
        span = self.span(node)
        if kind in _WORD_KINDS:
            word = span.text
            return Constant(span, _WORDS[word]) if word in _WORDS else Name(span, unescape(word))
        lowered = self._literal(node, kind, span) or self._operation(node, kind, span)
        if lowered is not None:
            return lowered
        if kind in ("jsx_element", "jsx_self_closing_element"):
            markup = self.unsupported(node, f"{excerpt(span)} is not understood")
            markup.list_embedded = partial(self._holes, node)
            markup.list_elements = partial(self._elements, node, markup)
            return markup
        if first_error(node):
            return self.unsupported(node, "this is a syntax error, or syntax that is not supported")
        return self.unsupported(node, f"{excerpt(span)} is not understood")

    def _unwrapped(self, node: Node) -> Form:
        inner, *rest = children(node)
        lowered = self.expression(inner)
        if rest and node.type in ("as_expression", "satisfies_expression"):
            lowered.annotation = annotation(self.file, rest[0])
        return lowered

    def _literal(self, node: Node, kind: str, span: Span) -> Form | None:
        match kind:
            case "string":
                return Constant(span, string_value(node))
            case "number":
                if span.text.endswith("n"):
                    return form.NonJson(span, "bigint")
                number = number_value(span.text)
                return Constant(span, math.inf if number is None else number)
            case "regex":
                source, flags = (text(node.child_by_field_name(name)) for name in ("pattern", "flags"))
                return form.Regex(span, source, flags)
            case "template_string":
                return self._template(node)
            case "array":
                return form.ListOf(
                    span,
                    tuple(
                        self.expression(item) if item else Constant(span, Special.UNDEFINED)
                        for item in _slots(node)
                    ),
                )
            case "object":
                return form.RecordOf(span, tuple(map(self._property, children(node))))
            case "class" | "class_declaration" | "abstract_class_declaration":
                return self.class_of(node)
        return None

    def _operation(self, node: Node, kind: str, span: Span) -> Form | None:
        match kind:
            case "spread_element":
                return form.Spread(span, self.expression(children(node)[0]))
            case "type_assertion":
                lowered = self.expression(children(node)[-1])
                lowered.annotation = next(iter(type_arguments(self.file, children(node)[0])), None)
                return lowered
            case "new_expression":
                call = self._call(node, span, self.part(node, "constructor"))
                call.new = True
                return call
            case "unary_expression":
                return self._unary(node, text(node.child_by_field_name("operator")))
            case "binary_expression":
                operator = text(node.child_by_field_name("operator"))
                return _binary(span, operator, self.part(node, "left"), self.part(node, "right"))
            case "ternary_expression":
                test, then, otherwise = (
                    self.part(node, name) for name in ("condition", "consequence", "alternative")
                )
                return form.If(span, test, then, otherwise, is_expression=True)
            case "sequence_expression":
                return Block(span, tuple(map(self.expression, children(node))))
            case "assignment_expression":
                return self.bind(self.field(node, "left"), self.part(node, "right"), "existing")
            case "augmented_assignment_expression":
                operator = text(node.child_by_field_name("operator"))[:-1]
                value = _binary(span, operator, self.part(node, "left"), self.part(node, "right"))
                return self.bind(self.field(node, "left"), value, "existing")
            case "update_expression":
                return self._update(node)
            case "super":
                return self._inherited(node, span, "constructor")
            case "yield_expression" if node.named_child_count:
                return self._yield(node)
        return None

    def bases(self, class_node: Node | None) -> tuple[Form, ...]:
        heritage = class_node and child_of_type(class_node, "class_heritage")
        extends = heritage and child_of_type(heritage, "extends_clause")
        return (self.expression(children(extends)[0]),) if extends else ()

    def _inherited(self, node: Node, span: Span, name: str) -> Form:
        body: Node | None = node
        while body and body.type != "class_body":
            body = body.parent
        bases = form.ListOf(span, self.bases(body and body.parent))
        return Operation(span, "super", (Name(span, "this"), Constant(span, name), bases))

    def _yield(self, node: Node) -> Form:
        span, value = self.span(node), self.expression(children(node)[0])
        item = self.temporary(span) if child_of_type(node, "*") else value
        added = Operation(span, "append", (Name(span, YIELDED), item))
        return (
            form.ForEach(span, item.name, value, added)
            if item is not value and isinstance(item, Name)
            else added
        )

    def _template(self, node: Node) -> Form:
        span, data = self.span(node), node.text or b""
        parts: list[Form] = []
        done = 1
        for hole in (child for child in node.named_children if child.type == "template_substitution"):
            parts += [
                Constant(span, unescape(data[done : hole.start_byte - node.start_byte].decode())),
                *map(self.expression, children(hole)),
            ]
            done = hole.end_byte - node.start_byte
        last = Constant(span, unescape(data[done:-1].decode()))
        return form.Template(span, (*parts, last)) if parts else last

    def _property(self, node: Node) -> Form:
        if node.type not in ("pair", "method_definition", "shorthand_property_identifier"):
            return self.expression(node)
        key = node.child_by_field_name("key") or node.child_by_field_name("name") or node
        value = self.part(node, "value") if node.type == "pair" else self.expression(node)
        is_getter = isinstance(value, form.Function) and value.getter
        previous = node.prev_named_sibling if self.file.may_follow_comment(node) else None
        doc = self.file.doc(node) if previous and previous.type == "comment" else ""
        return form.Property(self.span(node), self._key(key), value, doc, is_getter)

    def _key(self, node: Node) -> Form:
        kind, span = node.type, self.span(node)
        if kind == "computed_property_name":
            return self.expression(node)
        return Constant(span, unescape(span.text) if kind == "property_identifier" else name_of(node))

    def _holes(self, markup: Node) -> list[Form]:
        """The expressions between braces in JSX."""
        holes: list[Form] = []
        data, (at, end) = self.file.source.data, markup.byte_range
        while (at := data.find(b"{", at, end)) >= 0:
            node = markup.named_descendant_for_byte_range(at, at + 1)
            if node and node.type == "jsx_expression":
                holes += map(self.expression, children(node))
                at = node.end_byte
            else:
                at += 1
        return holes

    def _elements(self, node: Node, markup: form.Unsupported) -> list[form.Call]:
        """Those between braces belong to the markup that is lowered there."""
        if node.type == "jsx_element":
            return [element for part in children(node) for element in self._elements(part, markup)]
        is_tag = node.type in ("jsx_opening_element", "jsx_self_closing_element")
        name = node.child_by_field_name("name") if is_tag else None
        if name is None or not text(name).rpartition(".")[2][:1].isupper():
            return []
        span = self.span(node)
        props = tuple(self._prop(part, markup) for part in node.children_by_field_name("attribute"))
        return [form.Call(span, self.expression(name), (form.RecordOf(span, props),))]

    def _prop(self, node: Node, markup: form.Unsupported) -> Form:
        """It shares its value with the holes, whose names have been bound."""
        span = self.span(node)
        hole = next((hole for hole in markup.embedded if span.holds(hole.span)), None)
        if node.type != "jsx_attribute":
            return hole or self.unsupported(node, "this spreads nothing")
        key, *given = children(node)
        value = hole or Constant(span, True)
        if given and given[0].type == "string":
            value = Constant(self.span(given[0]), text(given[0])[1:-1])
        return form.Property(span, Constant(self.span(key), text(key)), value)

    def decorators(self, nodes: Iterable[Node]) -> tuple[Form, ...]:
        """Those among the nodes that are decorators."""
        return tuple(self.expression(children(node)[0]) for node in nodes if node.type == "decorator")

    def _call(self, node: Node, span: Span, callee: Form) -> form.Call:
        stated = type_arguments(self.file, node.child_by_field_name("type_arguments"))
        return form.Call(span, callee, self._arguments(node), type_arguments=stated)

    def _arguments(self, node: Node) -> tuple[Form, ...]:
        given = node.child_by_field_name("arguments")
        if given and given.type == "template_string":
            return (self._template(given),)
        return tuple(map(self.expression, children(given)))

    def _chain(self, node: Node) -> Form:
        """`a?.b.c` skips all that follows where `a` is nullish."""
        links = []
        while (kind := node.type) in _LINKS or kind == "non_null_expression":
            if kind in _LINKS:
                links.append(node)
            node = self.field(node, _LINKS[kind]) if kind in _LINKS else children(node)[0]
        if kind == "super" and (member := links[-1].child_by_field_name("property")):
            return self._links(self._inherited(node, self.span(links.pop()), name_of(member)), links[::-1])
        first = self.expression(node)
        if self._require and kind in ("identifier", "import") and first.span.text in ("require", "import"):
            given = children(links[-1].child_by_field_name("arguments"))
            if given and given[0].type == "string":
                first = form.Made(self.span(links.pop()), partial(self._require, given[0]))
        return self._links(first, links[::-1])

    def _links(self, target: Form, links: list[Node], *, is_guarded: bool = False) -> Form:
        for index, link in enumerate(links):
            kind, span = link.type, self.span(link)
            may_be_optional = span.source.text.find("?.", span.start, span.end) >= 0
            if may_be_optional and child_of_type(link, "optional_chain", "?.") and (index or not is_guarded):
                held = self.temporary(target.span)
                test = Operation(target.span, "nullish", (Assign(target.span, held, target, "block"),))
                is_method = kind == "call_expression" and isinstance(target, Member)
                rest = self._links(target if is_method else held, links[index:], is_guarded=True)
                return form.If(
                    self.span(links[-1]), test, Constant(span, Special.UNDEFINED), rest, is_expression=True
                )
            if kind == "call_expression":
                target = self._call(link, span, target)
            elif kind == "member_expression":
                target = Member(span, target, self._key(self.field(link, "property")))
            else:
                target = Member(span, target, self.part(link, "index"))
        return target

    def _unary(self, node: Node, operator: str) -> Form:
        span, operand = self.span(node), self.part(node, "argument")
        if operator == "void":
            return Block(span, (operand, Constant(span, Special.UNDEFINED)))
        if operator == "delete" and isinstance(operand, Member):
            return Operation(span, "delete", (operand.target, operand.key))
        if operator == "-" and isinstance(operand, form.NonJson):
            return form.NonJson(span, "bigint")
        return Operation(
            span, {"!": "not", "typeof": "typeof"}.get(operator, f"unary {operator}"), (operand,)
        )

    def _update(self, node: Node) -> Form:
        span, target = self.span(node), self.field(node, "argument")
        sign = text(node.child_by_field_name("operator"))[0]
        changed = self.bind(
            target, Operation(span, sign, (self.expression(target), Constant(span, 1))), "existing"
        )
        if node.children[0] != target:
            return changed
        return Operation(span, "-" if sign == "+" else "+", (changed, Constant(span, 1)))

    def bind(self, pattern: Node, value: Form, binding: Binding) -> Form:
        span = self.span(pattern)
        if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
            value = Logical(span, "default", value, self.part(pattern, "right"))
            return self.bind(self.field(pattern, "left"), value, binding)
        if pattern.type in ("object_pattern", "array_pattern"):
            is_object = pattern.type == "object_pattern"
            if is_object and isinstance(value, Name) and binding == "block":
                return Block(span, tuple(self._bind_keys(pattern, value, binding)))
            held = self.temporary(span)
            steps = (self._bind_keys if is_object else self._bind_items)(pattern, held, binding)
            source = value if is_object else Operation(span, "elements", (value,))
            return Block(span, (Assign(span, held, source, "block"), *steps, held))
        is_name = pattern.type in ("identifier", "shorthand_property_identifier_pattern", "type_identifier")
        target = Name(span, name_of(pattern)) if is_name else self.expression(pattern)
        if not isinstance(target, Name | Member):
            return self.unsupported(pattern.parent or pattern, f"{excerpt(span)} cannot be assigned to")
        whole = Span(span.source, span.start, max(span.end, value.span.end))
        return Assign(whole, target, value, binding)

    def _bind_keys(self, pattern: Node, held: Name, binding: Binding) -> list[Form]:
        steps: list[Form] = []
        keys: list[Form] = []
        for part in children(pattern):
            span = self.span(part)
            if part.type == "rest_pattern":
                steps.append(self.bind(children(part)[0], Operation(span, "omit", (held, *keys)), binding))
                continue
            keys.append(
                self._key(part.child_by_field_name("key") or part.child_by_field_name("left") or part)
            )
            steps.append(
                self.bind(part.child_by_field_name("value") or part, Member(span, held, keys[-1]), binding)
            )
        return steps

    def _bind_items(self, pattern: Node, held: Name, binding: Binding) -> list[Form]:
        steps = []
        for index, part in enumerate(_slots(pattern)):
            if part is None:
                continue
            span = self.span(part)
            if part.type == "rest_pattern":
                steps.append(
                    self.bind(
                        children(part)[0], Operation(span, "slice", (held, Constant(span, index))), binding
                    )
                )
            else:
                steps.append(self.bind(part, Member(span, held, Constant(span, index)), binding))
        return steps


def _slots(node: Node) -> list[Node | None]:
    """The items of an array, with None for each hole."""
    slots: list[Node | None] = []
    is_filled = False
    for child in node.children:
        if child.type == ",":
            slots += [] if is_filled else [None]
            is_filled = False
        elif child.is_named and child.type != "comment":
            slots.append(child)
            is_filled = True
    return slots


def _binary(span: Span, operator: str, left: Form, right: Form) -> Form:
    if operator in ("&&", "||", "??"):
        return Logical(span, "and" if operator == "&&" else "or" if operator == "||" else "??", left, right)
    result = Operation(span, _EQUALITY.get(operator, operator), (left, right))
    return Operation(span, "not", (result,)) if operator in ("!==", "!=") else result
