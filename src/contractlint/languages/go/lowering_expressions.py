"""Go's expressions in the common form. A pointer is the value that it points to."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Annotation, Form
from contractlint.languages.go.files import GoFile
from contractlint.languages.go.lowering_types import (
    TypeKind,
    annotation,
    annotation_in,
    made_of,
    name_of,
    named,
    parts_of,
    syntax_of,
)
from contractlint.languages.go.packages import Packages
from contractlint.languages.go.tokens import (
    BASIC_TYPES,
    PREDECLARED,
    STRINGS,
    cannot_evaluate,
    number_of,
    string_of,
)
from contractlint.languages.syntax import children, text

MAX_DEPTH = 80
_WORDS = {"true": True, "false": False, "nil": None}
_ZEROS = {"string": "", "io.Reader": None}
_NUMBERS = ("int_literal", "float_literal", "rune_literal")
_LIBRARY_MAPS = frozenset(("H", "M", "Map", "Values", "Header"))
"""The names of the map types of gin, echo, chi's render, net/url and net/http."""


class Expressions(ABC):
    def __init__(self, packages: Packages, file: GoFile, iota: int = 0) -> None:
        self.packages = packages
        self.file = file
        self.syntax = file.syntax
        self.iota = iota
        self.locals: dict[str, Annotation | None] = {}
        """The local names in scope, each with the type that its declaration states."""
        self.depth = 0

    @abstractmethod
    def function(self, node: Node) -> Form: ...

    def expression(self, node: Node | None, expected: Annotation | None = None) -> Form:
        """`expected` is the type of a composite literal that leaves out its own."""
        if node is None:
            return form.Unsupported(self.syntax.source.span(), "this is a syntax error")
        span = self.syntax.span(node)
        if self.depth > MAX_DEPTH:
            return form.Unsupported(span, "this is too deep to evaluate")
        self.depth += 1
        try:
            if node.type in ("parenthesized_expression", "literal_element") and (inner := children(node)):
                return self.expression(inner[-1], expected)
            if node.type == "literal_value" and expected:
                return self._composite(node, expected)
            lower = _LOWERINGS.get(node.type)
            return lower(self, node, span) if lower else self._literal(node, span)
        finally:
            self.depth -= 1

    def part(self, node: Node, field: str) -> Form:
        return self.expression(node.child_by_field_name(field))

    def typed(self, value: Form, stated: Annotation | None) -> Form:
        """The same value, with a type stated for it."""
        return form.Block(value.span, (value,), annotation=stated) if stated else value

    def zero(self, span: Span, stated: Annotation) -> Form:
        """What `var x T` starts as. It is often filled through a pointer, so only its type is certain."""
        if stated.span.text in _ZEROS:
            return form.Constant(span, _ZEROS[stated.span.text], annotation=stated)
        return form.Unsupported(span, form.NO_VALUE, annotation=stated)

    def sequence(self, span: Span, items: list[Form], stated: Annotation) -> Form:
        return form.ListOf(span, tuple(items), annotation=stated)

    def mapping(self, span: Span, entries: list[form.Property], stated: Annotation) -> Form:
        return form.RecordOf(span, tuple(entries), annotation=stated)

    def struct(self, span: Span, fields: list[form.Property], stated: Annotation) -> Form:
        if stated.name is None:
            return form.RecordOf(span, tuple(fields), annotation=stated)
        keywords, arguments = form.RecordOf(span, tuple(fields)), tuple(parts_of(stated))
        return form.Call(span, stated.name, (), keywords, True, type_arguments=arguments, annotation=stated)

    def spread(self, span: Span, value: Form) -> Form:
        return form.Spread(span, value)

    def builtin(self, name: str, listed: list[Node], span: Span) -> Form | None:
        """A call of a predeclared function that makes a value. None for any other name."""
        if name == "append":
            first, *added = map(self.expression, listed)
            return form.ListOf(span, (form.Spread(first.span, first), *added))
        if name == "len":
            return form.Operation(span, name, (self.expression(listed[0]),), annotation=named("int", span))
        if name not in ("new", "make"):
            return None
        stated = annotation(self.syntax, listed[0])
        kind = syntax_of(self.packages.underlying(stated)).kind
        if kind == "map" or (name == "make" and kind == "named"):
            return self.mapping(span, [], stated)
        return self.struct(span, [], stated) if kind == "struct" else self.zero(span, stated)

    def _literal(self, node: Node, span: Span) -> Form:
        if node.type in STRINGS:
            return form.Constant(span, string_of(node))
        if node.type == "iota" or node.type in _WORDS:
            return form.Constant(span, _WORDS.get(node.type, self.iota))
        if node.type in _NUMBERS and (number := number_of(node)) is not None:
            return form.Constant(span, number)
        return form.Unsupported(span, cannot_evaluate(span))

    def _selector(self, node: Node, span: Span) -> Form:
        field = node.child_by_field_name("field") or node
        return form.Member(
            span, self.part(node, "operand"), form.Constant(self.syntax.span(field), text(field))
        )

    def _index(self, node: Node, span: Span) -> Form:
        return form.Member(span, self.part(node, "operand"), self.part(node, "index"), subscript=True)

    def _slice(self, node: Node, span: Span) -> Form:
        bounds = (node.child_by_field_name(field) for field in ("start", "end"))
        lowered = (self.expression(bound) if bound else form.Constant(span, None) for bound in bounds)
        return form.Operation(span, "slice", (self.part(node, "operand"), *lowered))

    def _unary(self, node: Node, span: Span) -> Form:
        sign, operand = text(node.child_by_field_name("operator")), self.part(node, "operand")
        return operand if sign in ("&", "*") else form.Operation(span, sign.replace("!", "not"), (operand,))

    def _binary(self, node: Node, span: Span) -> Form:
        sign = text(node.child_by_field_name("operator"))
        left, right = self.part(node, "left"), self.part(node, "right")
        if sign in ("&&", "||"):
            return form.Logical(span, "and" if sign == "&&" else "or", left, right)
        if sign == "!=":
            return form.Operation(span, "not", (form.Operation(span, "==", (left, right)),))
        return form.Operation(span, sign, (left, right))

    def _assertion(self, node: Node, span: Span) -> Form:
        return self.typed(self.part(node, "operand"), annotation_in(self.syntax, node))

    def _conversion(self, node: Node, span: Span) -> Form:
        """The grammar takes `decode[T](r)` and `table[key](r)` for conversions too."""
        stated, operand = annotation_in(self.syntax, node), self.part(node, "operand")
        if stated is None or stated.name is None:
            return self.typed(operand, stated)
        arguments = parts_of(stated)
        if arguments and arguments[0].name and self._is_local(stated.span.text):
            return form.Call(span, form.Member(stated.span, stated.name, arguments[0].name, True), (operand,))
        return form.Call(span, stated.name, (operand,), type_arguments=tuple(arguments))

    def _call(self, node: Node, span: Span) -> Form:
        callee = node.child_by_field_name("function") or node
        listed = children(node.child_by_field_name("arguments"))
        name = text(callee) if callee.type == "identifier" else ""
        is_predeclared = name in PREDECLARED and name not in self.locals and name not in self.file.symbols
        if is_predeclared and listed and (made := self.builtin(name, listed, span)):
            return made
        if len(listed) == 1 and self._is_type(callee):
            return self.converted(self.expression(listed[0]), annotation(self.syntax, callee), span)
        types = children(node.child_by_field_name("type_arguments"))
        if callee.type == "index_expression" and self._is_instantiation(callee):
            callee, *types = children(callee)
        return form.Call(
            span,
            self.expression(callee),
            tuple(map(self.expression, listed)),
            type_arguments=tuple(annotation(self.syntax, argument) for argument in types),
        )

    def converted(self, value: Form, stated: Annotation, span: Span) -> Form:
        """As in `string(role)`."""
        return form.Block(span, (value,), annotation=stated)

    def _is_type(self, callee: Node) -> bool:
        """A library's type is taken for a function."""
        if callee.type == "parenthesized_expression" and text(callee).startswith("(*"):
            return self._is_type(children(children(callee)[0])[-1])
        qualifier, _, name = text(callee).rpartition(".")
        if not name.isidentifier() or self._is_local(qualifier or name):
            return False
        if qualifier and not self.file.imported_as(qualifier):
            return False
        try:
            target = self.packages.named_by(annotation(self.syntax, callee))
        except InputError:
            return False
        return target in BASIC_TYPES if isinstance(target, str) else target.kind in ("type", "alias")

    def _is_instantiation(self, indexed: Node) -> bool:
        return not any(
            self._is_local(text(part)) or part.type.endswith("_literal") for part in children(indexed)
        )

    def _is_local(self, spelled: str) -> bool:
        return spelled.partition("[")[0].partition(".")[0] in self.locals

    def _composite_literal(self, node: Node, span: Span) -> Form:
        stated = annotation_in(self.syntax, node) or made_of("invalid", span)
        body = node.child_by_field_name("body") or node
        is_foreign = self.packages.underlying(stated).kind == "named"
        return self.foreign(span, body, stated) if is_foreign else self._composite(body, stated)

    def foreign(self, span: Span, body: Node, stated: Annotation) -> Form:
        """A literal of a type that the checkout does not declare."""
        return self._composite(body, stated)

    def _composite(self, body: Node, stated: Annotation) -> Form:
        span, inner = self.syntax.span(body), self.packages.underlying(stated)
        if inner.kind == "pointer":
            stated = parts_of(inner)[0]
            inner = self.packages.underlying(stated)
        elements = [children(item) if item.type == "keyed_element" else [item] for item in children(body)]
        kind, parts = syntax_of(inner).kind, parts_of(inner)
        if kind == "named":
            kind, parts = _guessed_kind(inner, elements), [made_of("any", span)] * 2
        if kind in ("slice", "array"):
            return self.sequence(span, [self.expression(item[-1], parts[0]) for item in elements], stated)
        if kind == "map":
            pairs = [
                (self.expression(key, parts[0]), self.expression(rest[-1], parts[1]))
                for key, *rest in elements
                if rest
            ]
            return self.mapping(span, [form.Property(key.span, key, value) for key, value in pairs], stated)
        return self.struct(span, self._struct_fields(elements, inner), stated)

    def _struct_fields(self, elements: list[list[Node]], struct: Annotation) -> list[form.Property]:
        declared = (
            [field.name for field in syntax_of(struct).fields]
            if any(len(item) == 1 for item in elements)
            else []
        )
        fields = []
        for place, element in enumerate(elements):
            name = text(element[0]) if len(element) > 1 else "".join(declared[place : place + 1])
            span = self.syntax.span(element[0])
            fields.append(form.Property(span, form.Constant(span, name), self.expression(element[-1])))
        return fields


def _guessed_kind(stated: Annotation, elements: list[list[Node]]) -> TypeKind:
    """Of a type whose declaration is not in the checkout. Only a struct's keys are all bare names."""
    if name_of(stated)[1] in _LIBRARY_MAPS:
        return "map"
    if elements and len(elements[0]) == 1:
        return "slice"
    return "struct" if all(text(element[0]).isidentifier() for element in elements) else "map"


_LOWERINGS: dict[str, Callable[[Expressions, Node, Span], Form]] = {
    "identifier": lambda _, node, span: form.Name(span, text(node)),
    "func_literal": lambda lowering, node, _: lowering.function(node),
    "variadic_argument": lambda lowering, node, span: lowering.spread(
        span, lowering.expression(children(node)[0])
    ),
    "selector_expression": Expressions._selector,
    "index_expression": Expressions._index,
    "slice_expression": Expressions._slice,
    "unary_expression": Expressions._unary,
    "binary_expression": Expressions._binary,
    "type_assertion_expression": Expressions._assertion,
    "type_conversion_expression": Expressions._conversion,
    "call_expression": Expressions._call,
    "composite_literal": Expressions._composite_literal,
}
