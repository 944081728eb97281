"""Go's statements and functions in the common form.

The value of a call is its first result. A function with several returns the operation `results`, from which
the operation `result` takes the others. A return of an error beside an empty value counts as a throw.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial, reduce

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Binding, Form
from contractlint.languages.go.lowering_expressions import MAX_DEPTH, Expressions
from contractlint.languages.go.lowering_types import (
    annotation,
    annotation_in,
    declared_names,
    made_of,
    type_parameter_names,
)
from contractlint.languages.syntax import child_of_type, children, text

_MAX_CHAINED_CASES = 64
_ELEMENT = "%element"


class Lowering(Expressions):
    results: tuple[form.Parameter, ...] = ()
    """Those of the function that is being lowered."""

    def function(self, node: Node) -> form.Function:
        """A declaration, a literal, or the method of an interface."""
        receiver = node.child_by_field_name("receiver")
        parameters = (*self._parameters(receiver), *self._parameters(node.child_by_field_name("parameters")))
        if node.type == "method_elem":
            parameters = (form.Parameter(self.syntax.span(node), "_"), *parameters)
        inner = copy(self)
        inner.results = tuple(self._parameters(node.child_by_field_name("result")))
        inner.locals = self.locals | {known.name: known.annotation for known in (*parameters, *inner.results)}
        return form.Function(
            self.syntax.span(node),
            text(node.child_by_field_name("name")),
            parameters,
            partial(inner._body, node),
            text(node.child_by_field_name("result")),
            "self" if receiver or node.type == "method_elem" else None,
            result=inner.results[0].annotation if inner.results else None,
            type_parameters=tuple(form.TypeParameter(text(name)) for name in type_parameter_names(node)),
        )

    def statement(self, node: Node | None) -> Form:
        if node is None:
            return form.Block(self.syntax.source.span(), ())
        span, lower = self.syntax.span(node), _STATEMENTS.get(node.type)
        if lower is None or self.depth > MAX_DEPTH:
            return self.expression(node)
        self.depth += 1
        try:
            return lower(self, node, span)
        finally:
            self.depth -= 1

    def _parameters(self, listed: Node | None) -> Iterator[form.Parameter]:
        if listed and listed.type != "parameter_list":
            yield form.Parameter(self.syntax.span(listed), "_", annotation=annotation(self.syntax, listed))
            return
        for group in children(listed):
            stated, is_rest = annotation_in(self.syntax, group), group.type.startswith("variadic")
            if stated and is_rest:
                stated = made_of("slice", stated.span, stated)
            for name in declared_names(group) or [group]:
                spelled = "_" if name is group else text(name)
                kind: form.ParameterKind = "rest" if is_rest else "plain"
                yield form.Parameter(self.syntax.span(name), spelled, kind=kind, annotation=stated)

    def _body(self, function: Node) -> Form:
        span, body = self.syntax.span(function), function.child_by_field_name("body")
        if body is None:
            unknown = form.Unsupported(span, "the code that runs for this is not known")
            return self._returned(span, [unknown] * len(self.results))
        named = [
            form.Assign(
                span, form.Name(result.span, result.name), self.zero(span, result.annotation), "block"
            )
            for result in self.results
            if result.name != "_" and result.annotation
        ]
        return form.Block(span, (*named, self.statement(body)))

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer, self.locals = self.locals, dict(self.locals)
        try:
            yield
        finally:
            self.locals = outer

    def _block(self, node: Node, span: Span) -> Form:
        with self._scope():
            steps = tuple(map(self.statement, children(child_of_type(node, "statement_list"))))
        return form.Block(span, steps, scoped=True)

    def _group(self, node: Node, span: Span) -> Form:
        inner = (child for child in children(node) if child.type != "label_name")
        return form.Block(span, tuple(map(self.statement, inner)))

    def _effect(self, node: Node, span: Span) -> Form:
        effect = self.expression(node.named_child(0))
        if isinstance(effect, form.Call):
            effect.discarded = True
        return effect

    def _specification(self, node: Node, span: Span) -> Form:
        stated, listed = annotation_in(self.syntax, node), children(node.child_by_field_name("value"))
        names = declared_names(node)
        if stated and not listed:
            values = [self.zero(self.syntax.span(name), stated) for name in names]
        else:
            values = [self.typed(value, stated) for value in self._values(listed, len(names), span)]
        return self._assigned(span, names, values, "block")

    def _assignment(self, node: Node, span: Span) -> Form:
        targets, listed = (children(node.child_by_field_name(side)) for side in ("left", "right"))
        values = self._values(listed, len(targets), span)
        sign = text(node.child_by_field_name("operator"))[:-1]
        if sign and targets:
            values = [form.Operation(span, sign, (self.expression(targets[0]), values[0]))]
        return self._assigned(
            span, targets, values, "existing" if node.type == "assignment_statement" else "block"
        )

    def _count(self, node: Node, span: Span) -> Form:
        counter = children(node)[:1]
        step = form.Operation(span, span.text[-1], (*map(self.expression, counter), form.Constant(span, 1)))
        return self._assigned(span, counter, [step], "existing")

    def _values(self, listed: list[Node], count: int, span: Span) -> list[Form]:
        """One call may give them all."""
        values = [self.expression(node) for node in listed] or [form.Unsupported(span, "this has no value")]
        places = range(len(values), count)
        return values + [
            form.Operation(span, "result", (values[0], form.Constant(span, at))) for at in places
        ]

    def _assigned(self, span: Span, targets: list[Node], values: list[Form], binding: Binding) -> Form:
        steps: list[Form] = []
        for target, value in zip(map(self.expression, targets), values, strict=False):
            if isinstance(target, form.Name) and binding == "block":
                self.locals[target.name] = value.annotation
            elif isinstance(target, form.Name):
                value = self.typed(value, self.locals.get(target.name))
            steps.append(
                form.Assign(span, target, value, binding)
                if isinstance(target, form.Name | form.Member)
                else value
            )
        return form.Block(span, tuple(steps))

    def _return(self, node: Node, span: Span) -> Form:
        listed = children(child_of_type(node, "expression_list"))
        if not listed:
            return self._returned(span, [form.Name(span, result.name) for result in self.results])
        values = self._values(listed, len(self.results), span)
        if (
            len(listed) > 1
            and _is_error(self.results[-1:])
            and text(listed[-1]) != "nil"
            and _is_empty(listed[0])
        ):
            return form.Leave(span, "throw", values[-1])
        return self._returned(span, values)

    def _returned(self, span: Span, values: list[Form]) -> Form:
        if len(values) < 2:
            return form.Leave(span, "return", values[0] if values else None)
        others = (
            self.typed(value, result.annotation)
            for value, result in zip(values[1:], self.results[1:], strict=False)
        )
        return form.Leave(span, "return", form.Operation(span, "results", (values[0], *others)))

    def _if(self, node: Node, span: Span) -> Form:
        part = node.child_by_field_name
        with self._scope():
            start, test = self.statement(part("initializer")), self.part(node, "condition")
            then = self.statement(part("consequence"))
            otherwise = self.statement(part("alternative")) if part("alternative") else None
        return form.Block(span, (start, form.If(span, test, then, otherwise)), scoped=True)

    def _switch(self, node: Node, span: Span) -> Form:
        """Also a switch on types and a `select`, whose cases cannot be told apart."""
        part = node.child_by_field_name
        with self._scope():
            start = self.statement(part("initializer"))
            subject = self.expression(part("value")) if part("value") else None
            alias = self._assigned(span, children(part("alias")), [subject] if subject else [], "block")
            default = child_of_type(node, "default_case")
            rest = self._block(default, self.syntax.span(default)) if default else None
            cases = [case for case in children(node) if case.type.endswith("_case") and case != default]
            arms = [self._case(case, subject) for case in cases]
        # A chain is as deep as it is long, so the first cases of a very long switch stand side by side.
        for arm in reversed(arms[-_MAX_CHAINED_CASES:]):
            arm.otherwise, rest = rest, arm
        body = form.Block(span, (*arms[:-_MAX_CHAINED_CASES], *([rest] if rest else ())))
        return form.Block(span, (start, alias, form.Labelled(span, "break", body)), scoped=True)

    def _case(self, case: Node, subject: Form | None) -> form.If:
        span = self.syntax.span(case)
        tests = [self.expression(value) for value in children(case.child_by_field_name("value"))]
        if subject:
            tests = [form.Operation(test.span, "==", (subject, test)) for test in tests]
        if not 0 < len(tests) <= _MAX_CHAINED_CASES:
            tests = [form.Unsupported(span, "which case runs is not known")]
        test = reduce(lambda left, right: form.Logical(span, "or", left, right), tests)
        return form.If(span, test, self._block(case, span))

    def _for(self, node: Node, span: Span) -> Form:
        header, body = node.named_children[0], node.child_by_field_name("body")
        with self._scope():
            if header.type == "range_clause":
                steps = [self._range(header, body, span)]
            else:
                part = header.child_by_field_name
                is_counted = header.type == "for_clause"
                start = self.statement(part("initializer") if is_counted else None)
                condition = part("condition") if is_counted else None if header == body else header
                test = self.expression(condition) if condition else form.Constant(span, True)
                turn = (form.Labelled(span, "continue", self.statement(body)), self.statement(part("update")))
                steps = [start, form.While(span, test, form.Block(span, turn))]
        return form.Labelled(span, "break", form.Block(span, tuple(steps), scoped=True))

    def _range(self, clause: Node, body: Node | None, span: Span) -> Form:
        source, names = self.part(clause, "right"), children(clause.child_by_field_name("left"))
        values: list[Form] = [form.Unsupported(span, "this is any key"), form.Name(span, _ELEMENT)]
        if names and text(names[0]) != "_":
            source = form.Operation(source.span, "entries", (source,))
            values = [
                form.Member(span, form.Name(span, _ELEMENT), form.Constant(span, place), True)
                for place in (0, 1)
            ]
        start = self._assigned(span, names, values, "block")
        turn = form.Labelled(span, "continue", self.statement(body))
        return form.ForEach(span, _ELEMENT, source, form.Block(span, (start, turn), scoped=True))


def _is_error(results: tuple[form.Parameter, ...]) -> bool:
    return any(
        result.annotation and result.annotation.span.text.endswith(("error", "Error")) for result in results
    )


def _is_empty(value: Node) -> bool:
    return text(value) in ("nil", '""', "0", "false") or text(value).endswith("{}")


_STATEMENTS: dict[str, Callable[[Lowering, Node, Span], Form]] = {
    "block": Lowering._block,
    **dict.fromkeys(
        ("var_declaration", "const_declaration", "var_spec_list", "labeled_statement"), Lowering._group
    ),
    **dict.fromkeys(("expression_statement", "go_statement", "defer_statement"), Lowering._effect),
    **dict.fromkeys(("var_spec", "const_spec"), Lowering._specification),
    **dict.fromkeys(("short_var_declaration", "assignment_statement"), Lowering._assignment),
    **dict.fromkeys(("inc_statement", "dec_statement"), Lowering._count),
    **dict.fromkeys(
        ("expression_switch_statement", "type_switch_statement", "select_statement"), Lowering._switch
    ),
    **dict.fromkeys(("type_declaration", "empty_statement"), lambda _, node, span: form.Block(span, ())),
    "break_statement": lambda _, node, span: form.Leave(span, "break"),
    "continue_statement": lambda _, node, span: form.Leave(span, "continue"),
    "return_statement": Lowering._return,
    "if_statement": Lowering._if,
    "for_statement": Lowering._for,
}
