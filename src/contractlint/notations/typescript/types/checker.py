"""Evaluates the syntax of a type, by handing each construct to the module that knows it."""

import re
from collections.abc import Sequence
from functools import partial

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, descendants, text
from contractlint.languages.typescript.modules import Scope
from contractlint.languages.typescript.type_syntax import (
    is_never_undefined,
    operand_groups,
    unwrap,
)
from contractlint.notations.typescript.types import expressions, foreign, members, names, results
from contractlint.notations.typescript.types.algebra import alternatives, intersection_of, union_of
from contractlint.notations.typescript.types.assignability import Matcher
from contractlint.notations.typescript.types.budget import EVALUATION, spend
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.library import KEYWORDS
from contractlint.notations.typescript.types.literals import literal, settle, template_parts
from contractlint.notations.typescript.types.model import (
    AnyType,
    Deferred,
    InferVariable,
    head,
    quoted,
    settled,
)
from contractlint.notations.typescript.types.operators import indexed, keys_of, template_of, tuple_of
from contractlint.notations.typescript.types.program import Programs
from contractlint.shapes.model import Anything, Array, Boolean, Foreign, Shape

_WORD = re.compile(r"[\w$]+")
_NAMES = ("predefined_type", "type_identifier", "nested_type_identifier", "literal_type")


def checker_for(scope: Scope, referenced: Scope | None = None) -> "Checker":
    """A context at the top level of `scope`. It sees the globals of the file that a reference names."""
    return Checker(scope, scope.project.service(Programs).of(referenced or scope))


class Checker(Context, frozen=True):
    def type(self, node: SyntaxNode) -> Shape:
        """Works nothing out yet. The same syntax and arguments give one object, so recursive types end."""
        node = unwrap(node)
        key: object = node
        if self.variables:
            code = text(node)
            if code in self.variables:
                return self.variables[code]
            if used := self.variables.keys() & _WORD.findall(code):
                key = (node, *(self.variables[word] for word in sorted(used)))
        memory = self.program.memory
        return memory.get(key) or memory.setdefault(key, self._defer(node))

    def type_of(self, expression: SyntaxNode) -> Shape:
        return expressions.type_of(self, expression)

    def result_of(self, function: SyntaxNode, arguments: Sequence[Shape] = ()) -> Shape:
        return results.function_result(self, function, arguments)

    def undeclared_result(self, function: SyntaxNode) -> Shape:
        spelled = Deferred(self.span(function), lambda: self.result_of(function))
        return foreign.with_schemas(spelled, foreign.returned(self, function))

    def constant(self, path: Sequence[str], span: Span) -> Shape | None:
        return expressions.constant_type(self, path, span)

    def named(self, name: SyntaxNode, arguments: SyntaxNode | None) -> Shape:
        return names.named_type(self, name, arguments)

    def _defer(self, node: SyntaxNode) -> Shape:
        span, kind = self.span(node), node.type
        name = span.text if kind in _NAMES else ""
        if name in KEYWORDS:
            return KEYWORDS[name](span)
        if kind == "literal_type":
            return literal(span, children(node)[0])
        if kind == "infer_type":
            variable, *bound = children(node)
            return InferVariable(span, text(variable), settled(self.type(bound[0])) if bound else None)
        name = "" if kind == "predefined_type" else name.rpartition(".")[2]
        return Deferred(span, partial(self._evaluate, node, span), name, is_never_undefined(node))

    def _evaluate(self, node: SyntaxNode, span: Span) -> Shape:
        self.scope.file.require_intact(node)
        if self.variables:
            spend(EVALUATION, span)
        if node.type in ("type_identifier", "nested_type_identifier", "member_expression", "identifier"):
            return names.named_type(self, node, None, span)
        if child_of_type(node, "const"):
            # The grammar takes this keyword for a type, and leaves it out of the named children.
            raise Unreadable("`const` is not a type", span)
        parts = children(node)
        match node.type:
            case "generic_type":
                return names.named_type(self, parts[0], parts[-1], span)
            case "union_type" | "intersection_type":
                groups = [[self.type(operand) for operand in group] for group in operand_groups(node)]
                return union_of(span, (intersection_of(span, group) for group in groups))
            case "array_type":
                return Array(span, self.type(parts[0]))
            case "tuple_type":
                return tuple_of(span, map(self.element, parts))
            case "object_type":
                return members.object_type(self, node)
            case "function_type" | "constructor_type":
                return members.signature(self, node)
            case "predefined_type" if text(node).endswith("symbol"):
                return Foreign(span, "symbol")
        return self._operator(node, span, parts)

    def _operator(self, node: SyntaxNode, span: Span, parts: list[SyntaxNode]) -> Shape:
        """A type that is computed from other types or from a value."""
        match node.type:
            case "index_type_query":
                return keys_of(span, self.type(parts[0]))
            case "lookup_type":
                return indexed(span, self.type(parts[0]), self.type(parts[1]))
            case "type_query":
                return settle(expressions.type_of(self, parts[0]))
            case "conditional_type":
                return self._conditional(node, span)
            case "template_literal_type":
                return template_of(span, template_parts(node, self.type))
            case "type_predicate":
                return Boolean(span)
            case "asserts":
                return KEYWORDS["void"](span)
        raise Unreadable(f"the type {quoted(span)} is not understood", span)

    def _conditional(self, node: SyntaxNode, span: Span) -> Shape:
        left, right, consequence, alternative = children(node)
        subject = text(unwrap(left))

        def choose(context: Context) -> Shape:
            spend(EVALUATION, span)
            matcher, checked, wanted = Matcher(span), context.type(left), context.type(right)
            if not matcher.extends(checked, wanted) and not isinstance(head(checked), AnyType):
                return context.type(alternative)
            variables = [context.type(part) for part in descendants(right) if part.type == "infer_type"]
            inferred = {
                variable.name: settled(matcher.result(variable))
                for variable in variables
                if isinstance(variable, InferVariable)
            }
            taken = context.bind(inferred).type(consequence)
            takes_both = isinstance(head(checked), AnyType) and not isinstance(head(wanted), Anything)
            return union_of(span, (taken, context.type(alternative))) if takes_both else taken

        if subject not in self.variables:
            return choose(self)
        cases = alternatives(self.variables[subject])
        return union_of(span, (choose(self.bind({subject: case})) for case in cases))

    def element(self, node: SyntaxNode) -> tuple[Shape, str]:
        """An element of a tuple, or a parameter, with its mark."""
        if node.type in ("optional_type", "rest_type"):
            return self.type(children(node)[0]), "?" if node.type == "optional_type" else "..."
        if node.type not in ("required_parameter", "optional_parameter"):
            return self.type(node), ""
        is_optional = node.type == "optional_parameter" or child_in(node, "value")
        mark = "..." if child_of_type(node, "rest_pattern") else "?" if is_optional else ""
        return members.declared_type(self, node), mark
