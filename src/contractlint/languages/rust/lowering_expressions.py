"""Lowers the expressions of Rust that neither branch nor bind names.

`&x`, `*x`, `x?`, `x.await`, `Some(x)` and `Ok(x)` are all `x`, and `None` is null.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property

from tree_sitter import Node

from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.languages.rust.attributes import Attributes, attributed
from contractlint.languages.rust.lowering_macros import MacroLowering
from contractlint.languages.rust.lowering_types import TypeLowering
from contractlint.languages.rust.tokens import STRINGS, name_of, number_of, string_of
from contractlint.languages.syntax import children, text

_TRANSPARENT = ("parenthesized_expression", "reference_expression", "try_expression", "await_expression")
_MAX_DEPTH = 200


class ExpressionLowering(TypeLowering, ABC):
    _depth = 0

    @abstractmethod
    def shifted(self, node: Node, shift: int) -> Form:
        """Lowers an expression that was parsed out of a macro."""

    @cached_property
    def rules(self) -> dict[str, Callable[[Node], Form]]:
        """By the type of a node."""
        return {
            **dict.fromkeys((*STRINGS, "char_literal"), self._string),
            **dict.fromkeys(("integer_literal", "float_literal"), self._number),
            **dict.fromkeys(("identifier", "scoped_identifier", "self"), self._name),
            **dict.fromkeys(_TRANSPARENT, lambda node: self.expression(children(node)[-1])),
            **dict.fromkeys(("unary_expression", "negative_literal"), self._unary),
            **dict.fromkeys(("assignment_expression", "compound_assignment_expr"), self._assignment),
            "boolean_literal": lambda node: form.Constant(self.span(node), text(node) == "true"),
            "unit_expression": lambda node: form.Constant(self.span(node), None),
            "tuple_expression": lambda node: form.ListOf(self.span(node), self._listed(node), "tuple"),
            "array_expression": self._array,
            "binary_expression": self._binary,
            "type_cast_expression": self._cast,
            "field_expression": self._field,
            "index_expression": self._index,
            "generic_function": lambda node: self.part(node, "function"),
            "call_expression": self._chain,
            "struct_expression": self._struct,
            "macro_invocation": MacroLowering(self, self.shifted).call,
        }

    def expression(self, node: Node) -> Form:
        if self._depth > _MAX_DEPTH:
            return form.Unsupported(self.span(node), "this is nested too deeply")
        self._depth += 1
        try:
            return self.rules.get(node.type, self._unsupported)(node)
        finally:
            self._depth -= 1

    def part(self, node: Node, field: str) -> Form:
        child = node.child_by_field_name(field)
        return self.expression(child) if child else self._unsupported(node)

    def compiled(self, parent: Node | None) -> Iterator[Node]:
        """The children of a list, less those that `cfg` leaves out."""
        for node, attributes in attributed(parent):
            if not attributes or Attributes(self.file, attributes).is_compiled:
                yield node

    def _listed(self, parent: Node | None) -> tuple[Form, ...]:
        return tuple(map(self.expression, self.compiled(parent)))

    def _unsupported(self, node: Node) -> Form:
        span = self.span(node)
        return form.Unsupported(span, f"`{span.text.partition(chr(10))[0][:60]}` cannot be evaluated")

    def _string(self, node: Node) -> Form:
        value = string_of(node)
        return form.Constant(self.span(node), ord(value[:1] or "\0") if text(node)[:2] == "b'" else value)

    def _number(self, node: Node) -> Form:
        number = number_of(node)
        return self._unsupported(node) if number is None else form.Constant(self.span(node), number)

    def _name(self, node: Node) -> Form:
        name = self.path(node)
        return form.Constant(name.span, None) if name.name == "None" else name

    def _array(self, node: Node) -> Form:
        if node.child_by_field_name("length"):
            return self._unsupported(node)
        return form.ListOf(self.span(node), self._listed(node))

    def _unary(self, node: Node) -> Form:
        sign, operand = node.children[0].type, self.expression(node.children[-1])
        if sign == "*":
            return operand
        return form.Operation(self.span(node), "not" if sign == "!" else sign, (operand,))

    def _binary(self, node: Node) -> Form:
        span, sign = self.span(node), text(node.child_by_field_name("operator"))
        left, right = self.part(node, "left"), self.part(node, "right")
        if sign in ("&&", "||"):
            return form.Logical(span, "and" if sign == "&&" else "or", left, right)
        if sign == "!=":
            return form.Operation(span, "not", (form.Operation(span, "==", (left, right)),))
        return form.Operation(span, sign, (left, right))

    def _cast(self, node: Node) -> Form:
        return form.Operation(self.span(node), "as", (self.part(node, "value"),))

    def _assignment(self, node: Node) -> Form:
        span, target, value = self.span(node), self.part(node, "left"), self.part(node, "right")
        if not isinstance(target, form.Name | form.Member):
            return self._unsupported(node)
        if sign := text(node.child_by_field_name("operator"))[:-1]:
            value = form.Operation(span, sign, (self.part(node, "left"), value))
        return form.Assign(span, target, value)

    def _field(self, node: Node, target: Form | None = None) -> Form:
        field = node.child_by_field_name("field") or node
        key = form.Constant(self.span(field), name_of(field))
        return form.Member(self.span(node), target or self.part(node, "value"), key)

    def _index(self, node: Node) -> Form:
        target, *_, index = children(node)
        if text(index) == "..":
            return self.expression(target)
        return form.Member(self.span(node), self.expression(target), self.expression(index), subscript=True)

    def _chain(self, node: Node) -> Form:
        """A chain of method calls can be hundreds long, so it is unrolled rather than recursed into."""
        links: list[tuple[Node, Node]] = []
        while (method := _method_of(node)) and (receiver := method.child_by_field_name("value")):
            links.append((node, method))
            node = receiver
        if not links:
            return self._call(node, self.part(node, "function"))
        lowered = self.expression(node)
        for call, field in reversed(links):
            lowered = self._call(call, self._field(field, lowered))
        return lowered

    def _call(self, node: Node, callee: Form) -> Form:
        arguments = self._listed(node.child_by_field_name("arguments"))
        if isinstance(callee, form.Name) and callee.name in ("Some", "Ok") and len(arguments) == 1:
            return arguments[0]
        type_arguments = self.type_arguments(node.child_by_field_name("function") or node)
        return form.Call(self.span(node), callee, arguments, type_arguments=type_arguments)

    def _struct(self, node: Node) -> Form:
        """The value after `..` comes first, since the listed fields take the place of its own."""
        span, name = self.span(node), node.child_by_field_name("name") or node
        parts: list[Form] = []
        for field in self.compiled(node.child_by_field_name("body")):
            last = (children(field) or [field])[-1]
            if field.type == "base_field_initializer":
                parts.insert(0, form.Spread(self.span(field), self.expression(last)))
            else:
                label = field.child_by_field_name("field") or last
                key = form.Constant(self.span(label), name_of(label))
                parts.append(form.Property(self.span(field), key, self.expression(last)))
        keywords = form.RecordOf(span, tuple(parts))
        return form.Call(span, self.path(name), (), keywords, new=True, annotation=self.annotation(name))


def _method_of(node: Node) -> Node | None:
    """The `receiver.method` of a method call."""
    function = node.child_by_field_name("function") if node.type == "call_expression" else None
    if function and function.type == "generic_function":
        function = function.child_by_field_name("function")
    return function if function and function.type == "field_expression" else None
