"""Lowers Rust's functions, statements and branches to the common form.

The tail value of a function becomes a `return` in each branch, and returning `Err(…)` becomes a `throw`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from msgspec.structs import replace
from tree_sitter import Node

from contractlint.ir import form
from contractlint.ir.form import Annotation, Form
from contractlint.languages.rust.attributes import Attributes, Meta
from contractlint.languages.rust.lowering_expressions import ExpressionLowering
from contractlint.languages.rust.lowering_patterns import Destructuring
from contractlint.languages.rust.lowering_types import path_in, types_in
from contractlint.languages.rust.tokens import expression_of, name_of, path_of
from contractlint.languages.syntax import child_of_type, children, text

_NOT_RUN = ("empty_statement", "label", "use_declaration", "macro_definition", "extern_crate_declaration")
_INFERRED = re.compile(r"\b_\b")
"""A type such as `Vec<_>` says less than its value does."""
_LOOPS = ("for_expression", "while_expression", "loop_expression")


class Lowering(ExpressionLowering):
    @cached_property
    def rules(self) -> dict[str, Callable[[Node], Form]]:
        return {
            **super().rules,
            **dict.fromkeys(("unsafe_block", "const_block"), lambda node: self._block(node.children[-1])),
            **dict.fromkeys(("break_expression", "continue_expression"), self._jump),
            **dict.fromkeys(_LOOPS, self._loop),
            "block": self._block,
            "async_block": lambda node: form.Call(self.span(node), self.function(node)),
            "closure_expression": self.function,
            "if_expression": self._if,
            "match_expression": self._match,
            "return_expression": self._return,
        }

    def shifted(self, node: Node, shift: int) -> Form:
        inner = Lowering(self.file, shift)
        inner._depth = self._depth
        return inner.expression(node)

    def function(self, node: Node, decorators: tuple[Form, ...] = ()) -> form.Function:
        """Of a function, a closure or an `async` block."""
        listed = node.child_by_field_name("parameters")
        nodes = [part for part in (listed.children if listed else ()) if _is_parameter(part)]
        parameters = tuple(map(self._parameter, nodes))
        return form.Function(
            self.span(node),
            name_of(node.child_by_field_name("name")),
            parameters,
            partial(self._body, node, list(zip(nodes, parameters, strict=True))),
            text(node.child_by_field_name("return_type")),
            "self" if parameters and parameters[0].name == "self" else None,
            decorators=decorators,
            result=self.stated(node, "return_type"),
            type_parameters=self.type_parameters(node),
        )

    def _parameter(self, node: Node) -> form.Parameter:
        span, pattern = self.span(node), _pattern_of(node)
        if node.type == "self_parameter":
            own_type = Annotation(span, "named", node, form.Name(span, "Self"))
            return form.Parameter(span, "self", annotation=own_type)
        stated = self.stated(node, "type") if node.type == "parameter" else None
        if pattern.type in ("identifier", "self"):
            return form.Parameter(self.span(pattern), name_of(pattern), annotation=stated)
        return form.Parameter(span, f"%{span.start}", annotation=stated)

    def _body(self, node: Node, parameters: list[tuple[Node, form.Parameter]]) -> Form:
        span = self.span(node)
        body = node.child_by_field_name("body") or child_of_type(node, "block")
        if body is None:
            return form.Leave(span, "return", form.Unsupported(span, "this function has no body"))
        unpacked = (step for pair in parameters for step in self._unpacked(*pair))
        return form.Block(span, (*unpacked, _returning(self.expression(body))))

    def _unpacked(self, node: Node, parameter: form.Parameter) -> list[form.Assign]:
        """In `Json(user): Json<User>`, the wrapper's type argument is taken to be the type of `user`."""
        if not parameter.name.startswith("%"):
            return []
        pattern, stated = _pattern_of(node), parameter.annotation
        bindings = self._destructure(pattern, form.Name(parameter.span, parameter.name)).bindings
        wrapper = path_of(pattern.child_by_field_name("type"))[-1:]
        if stated and wrapper and path_in(stated)[-1:] == wrapper and len(types_in(stated)) == 1:
            for binding in bindings:
                inner = binding.value
                while isinstance(inner, form.Member) and isinstance(inner.target, form.Member):
                    inner = inner.target
                if isinstance(inner, form.Member) and getattr(inner.key, "value", None) == "0":
                    inner.annotation = types_in(stated)[0]
        return bindings

    def _destructure(self, pattern: Node, subject: Form) -> Destructuring:
        parts = Destructuring(self, self.expression)
        parts.add(pattern, subject)
        return parts

    def _held(self, value: Form) -> tuple[form.Assign, form.Name]:
        """A value that is looked at several times is run once, and kept under a name of its own."""
        name = f"%{value.span.start}"
        return form.Assign(value.span, form.Name(value.span, name), value, "block"), form.Name(
            value.span, name
        )

    def _block(self, node: Node) -> Form:
        span = self.span(node)
        statements = [
            statement
            for statement in self.compiled(node)
            if statement.type not in _NOT_RUN and not statement.type.endswith("_item")
        ]
        steps = [step for statement in statements for step in self._steps(statement, statements[-1])]
        has_value = statements and statements[-1].children[-1:] != [child_of_type(statements[-1], ";")]
        if not has_value and not (steps and isinstance(steps[-1], form.Leave)):
            steps.append(form.Constant(span, None))
        return form.Block(span, tuple(steps), scoped=True)

    def _steps(self, statement: Node, last: Node) -> Iterator[Form]:
        if statement.type == "let_declaration":
            yield from self._let(statement)
            return
        is_wrapped = statement.type == "expression_statement"
        step = self.expression(statement.children[0] if is_wrapped else statement)
        if isinstance(step, form.Call) and (statement != last or child_of_type(statement, ";")):
            step.discarded = True
        yield step

    def _let(self, node: Node) -> Iterator[Form]:
        pattern = node.child_by_field_name("pattern") or node
        if node.child_by_field_name("value") is None:
            # A later assignment gives the value, perhaps in an inner block.
            value: Form = form.Constant(self.span(node), None)
        else:
            value = self.part(node, "value")
        stated = self.stated(node, "type")
        if stated and not _INFERRED.search(stated.span.text):
            value = form.Block(value.span, (value,), annotation=stated)
        otherwise = node.child_by_field_name("alternative")
        if pattern.type == "identifier" and otherwise is None:
            yield form.Assign(self.span(node), self.path(pattern), value, "block")
            return
        held, subject = self._held(value)
        parts = self._destructure(pattern, subject)
        yield held
        if otherwise:
            yield form.If(self.span(node), parts.test(self.span(pattern)), None, self.expression(otherwise))
        yield from parts.bindings

    def _condition(self, node: Node) -> tuple[Form, list[form.Assign]]:
        """The test of an `if` or a `while`, and the names that a `let` in it binds for the body."""
        span = self.span(node)
        if node.type == "let_condition":
            held, subject = self._held(self.part(node, "value"))
            parts = self._destructure(node.child_by_field_name("pattern") or node, subject)
            return form.Block(span, (held, parts.test(span))), parts.bindings
        if node.type != "let_chain":
            return self.expression(node), []
        test: Form = form.Constant(span, True)
        bindings: list[form.Assign] = []
        for link in children(node):
            link_test, link_bindings = self._condition(link)
            test = form.Logical(span, "and", test, form.Block(span, (*bindings, link_test)))
            bindings += link_bindings
        return test, bindings

    def _if(self, node: Node) -> Form:
        span = self.span(node)
        test, bindings = self._condition(node.child_by_field_name("condition") or node.children[0])
        then = _after(bindings, self.part(node, "consequence"))
        clause = node.child_by_field_name("alternative")
        otherwise = self.expression(clause.children[-1]) if clause else None
        return form.If(span, test, then, otherwise, is_expression=True)

    def _match(self, node: Node) -> Form:
        held, subject = self._held(self.part(node, "value"))
        rest: Form = form.Leave(self.span(node), "throw")
        for arm in reversed(children(node.child_by_field_name("body"))):
            pattern = arm.child_by_field_name("pattern")
            attributes = [part for part in children(arm) if part.type == "attribute_item"]
            if pattern is None or (attributes and not Attributes(self.file, attributes).is_compiled):
                continue
            span, parts = self.span(arm), self._destructure(pattern.children[0], subject)
            if guard := pattern.child_by_field_name("condition"):
                parts.tests.append(_after(parts.bindings, self._condition(guard)[0]))
            value = _after(parts.bindings, self.part(arm, "value"))
            rest = form.If(span, parts.test(span), value, rest, is_expression=True) if parts.tests else value
        return form.Block(self.span(node), (held, rest), scoped=True)

    def _loop(self, node: Node) -> Form:
        span, label = self.span(node), text(child_of_type(node, "label"))
        body = _labelled("continue", label, self.part(node, "body"))
        if pattern := node.child_by_field_name("pattern"):
            name = f"%{span.start}"
            bindings = self._destructure(pattern, form.Name(span, name)).bindings
            loop: Form = form.ForEach(span, name, self.part(node, "value"), _after(bindings, body))
        else:
            condition = node.child_by_field_name("condition")
            test, bindings = self._condition(condition) if condition else (form.Constant(span, True), [])
            loop = form.While(span, test, _after(bindings, body))
        looped = _labelled("break", label, loop)
        if node.type != "loop_expression":
            return looped
        return form.Block(span, (looped, form.Unsupported(span, "the value of a loop is not followed")))

    def _jump(self, node: Node) -> Form:
        return form.Leave(self.span(node), node.children[0].type + text(child_of_type(node, "label")))

    def _return(self, node: Node) -> Form:
        values = children(node)
        return _returning(self.expression(values[0])) if values else form.Leave(self.span(node), "return")


def lower_option(option: Meta) -> Form | None:
    """The expression after the `=` of an attribute's option, which may be given in a string."""
    node = expression_of(option.value_tokens)
    return Lowering(option.file).expression(node) if node else None


def _returning(value: Form) -> Form:
    match value:
        case form.Leave():
            return value
        case form.Call(callee=form.Name(name="Err"), arguments=[error]):
            return form.Leave(value.span, "throw", error)
        case form.Block(steps=[*steps, last]):
            return replace(value, steps=(*steps, _returning(last)))
        case form.If(then=Form() as then, otherwise=Form() as otherwise):
            return form.If(value.span, value.test, _returning(then), _returning(otherwise))
    return form.Leave(value.span, "return", value)


def _after(bindings: list[form.Assign], body: Form) -> Form:
    return form.Block(body.span, (*bindings, body), scoped=True) if bindings else body


def _labelled(jump: str, label: str, body: Form) -> Form:
    """A jump may name its loop or not."""
    inner = form.Labelled(body.span, jump + label, body) if label else body
    return form.Labelled(body.span, jump, inner)


def _is_parameter(node: Node) -> bool:
    is_aside = node.type == "attribute_item" or node.type.endswith("comment")
    return node.type == "_" or (node.is_named and not is_aside)


def _pattern_of(parameter: Node) -> Node:
    """A closure's parameter may be nothing but its pattern."""
    return (parameter.child_by_field_name("pattern") if parameter.type == "parameter" else None) or parameter
