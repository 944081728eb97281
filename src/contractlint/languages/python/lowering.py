"""Python statements and functions in the common form."""

import re
from collections.abc import Callable, Iterator, Sequence

import libcst as cst

from contractlint.core.source import Span, excerpt
from contractlint.ir import form
from contractlint.ir.form import (
    YIELDED,
    Assign,
    Block,
    Form,
    If,
    Labelled,
    Leave,
    Member,
    Name,
    Operation,
)
from contractlint.languages.python.lowering_expressions import OPERATORS, Expressions, all_of, builtin_call
from contractlint.languages.python.lowering_patterns import Patterns


def _yields(body: Form) -> bool:
    """A generator inside a function does not make that function one."""
    pending = [body]
    while pending:
        part = pending.pop()
        if isinstance(part, Name) and part.name == YIELDED:
            return True
        pending += () if isinstance(part, form.Function | form.ClassOf) else form.children(part)
    return False


class Lowering(Expressions):
    _result: Form | None = None
    """What a bare `return` gives: in a generator, the list of all that it has yielded."""

    def function(self, node: cst.FunctionDef | cst.Lambda) -> form.Function:
        """One that stands inside another statement, and so was parsed whole."""
        if isinstance(node, cst.Lambda):
            body = Leave(self.span(node), "return", self.expression(node.body))
            return form.Function(self.span(node), "", tuple(self._parameters(node.params)), lambda: body)
        decorators = tuple(self.expression(line.decorator) for line in node.decorators)
        inner, span = Lowering(self.span, self.quoted), self.span(node)
        made: form.Function = self.signature(
            node, decorators, lambda: inner.body(span, made.parameters, node.body)
        )
        return made

    def signature(
        self,
        header: cst.FunctionDef,
        decorators: tuple[Form, ...],
        lower_body: Callable[[], Form],
        *,
        is_method: bool = False,
    ) -> form.Function:
        parameters = tuple(self._parameters(header.params))
        decorated = " ".join(decorator.span.text for decorator in decorators)
        first = parameters[0].name if parameters else ""
        is_free = "staticmethod" in decorated or ("validator" in decorated and first not in ("self", "cls"))
        has_receiver = is_method and first and not is_free and header.name.value != "_generate_next_value_"
        result = header.returns.annotation if header.returns else None
        return form.Function(
            self.span(header),
            header.name.value,
            parameters,
            lower_body,
            returns=self.span(result).text.strip("\"'") if result else "",
            receiver=("cls" if first == "cls" else "self") if has_receiver else None,
            getter=bool(re.search(r"property\b", decorated)),
            decorators=decorators,
            result=self.annotation(result) if result else None,
        )

    def _parameters(self, node: cst.Parameters) -> Iterator[form.Parameter]:
        def lowered(parameter: cst.Param, kind: form.ParameterKind) -> form.Parameter:
            default = self.expression(parameter.default) if parameter.default else None
            stated = self.annotation(parameter.annotation.annotation) if parameter.annotation else None
            return form.Parameter(
                self.span(parameter.name), parameter.name.value, default, kind, annotation=stated
            )

        yield from (lowered(part, "plain") for part in (*node.posonly_params, *node.params))
        if isinstance(node.star_arg, cst.Param):
            yield lowered(node.star_arg, "rest")
        yield from (lowered(part, "keyword") for part in node.kwonly_params)
        if node.star_kwarg:
            yield lowered(node.star_kwarg, "keywords")

    def body(self, span: Span, parameters: Sequence[form.Parameter], suite: cst.BaseSuite) -> Form:
        """`span` is that of the whole function. Each body needs a `Lowering` of its own."""
        self.first_parameter = next((first.name for first in parameters if first.kind == "plain"), "self")
        body = self._suite(suite, span)
        if "yield" not in span.text or not _yields(body):
            return body
        self._result = Name(span, YIELDED)
        start = Assign(span, Name(span, YIELDED), form.ListOf(span, ()), "function")
        return Block(span, (start, self._suite(suite, span), Leave(span, "return", self._result)))

    def _suite(self, node: cst.BaseSuite | cst.SimpleStatementLine, span: Span) -> Form:
        steps = (
            self._suite(part, span) if isinstance(part, cst.SimpleStatementLine) else self.statement(part)
            for part in node.body
        )
        return Block(span, tuple(steps))

    def statement(self, node: cst.CSTNode) -> Form:
        span = self.span(node)
        if isinstance(node, cst.Expr):
            value = self.expression(node.value)
            if isinstance(value, form.Call):
                value.discarded = True
            return value
        return (
            self._assignment(node, span)
            or self._jump(node, span)
            or self._declaration(node, span)
            or self._compound(node, span)
            or self.unsupported(node)
        )

    def _assignment(self, node: cst.CSTNode, span: Span) -> Form | None:
        lower = self.expression
        match node:
            case cst.Assign(targets=[only]):
                return self.bind(only.target, lower(node.value))
            case cst.Assign():
                held = self.temporary(span)
                bound = (self.bind(part.target, held) for part in node.targets)
                return Block(span, (Assign(span, held, lower(node.value), "block"), *bound))
            case cst.AnnAssign(value=cst.BaseExpression() as given):
                value = lower(given)
                value.annotation = self.annotation(node.annotation.annotation)
                return self.bind(node.target, value)
            case cst.AugAssign():
                sign = OPERATORS.get(type(node.operator).__name__.removesuffix("Assign"), "")
                return self.bind(
                    node.target,
                    Operation(
                        span,
                        f"{sign}=" if sign in ("+", "|") else sign,
                        (lower(node.target), lower(node.value)),
                    ),
                )
        return None

    def _jump(self, node: cst.CSTNode, span: Span) -> Form | None:
        lower = self.expression
        match node:
            case cst.Return():
                return Leave(span, "return", self._result or (lower(node.value) if node.value else None))
            case cst.Raise():
                return Leave(span, "throw", lower(node.exc) if node.exc else Name(span, "%error"))
            case cst.Assert():
                error = builtin_call(span, "AssertionError", *([lower(node.msg)] if node.msg else ()))
                return If(span, lower(node.test), None, Leave(span, "throw", error))
            case cst.Break() | cst.Continue():
                return Leave(span, type(node).__name__.lower())
        return None

    def _declaration(self, node: cst.CSTNode, span: Span) -> Form | None:
        match node:
            case cst.Del() if isinstance(target := self.expression(node.target), Member):
                return Operation(span, "delete", (target.target, target.key))
            case cst.Del(target=cst.Name()):
                return self.bind(node.target, form.Unsupported(span, f"{excerpt(span)} has removed it"))
            case cst.Global() | cst.Nonlocal():
                self.outer_names.update(part.name.value for part in node.names)
                return Block(span, ())
            case cst.Import() | cst.ImportFrom():
                return Block(span, tuple(self._imports(node, span)))
            case cst.Pass() | cst.AnnAssign() | cst.Del() | cst.TypeAlias():
                return Block(span, ())
            case cst.FunctionDef():
                return self.bind(node.name, self.function(node))
        return None

    def _compound(self, node: cst.CSTNode, span: Span) -> Form | None:
        match node:
            case cst.If():
                otherwise = (
                    self.statement(node.orelse)
                    if isinstance(node.orelse, cst.If)
                    else self._else(node.orelse, span)
                )
                return If(span, self.expression(node.test), self._suite(node.body, span), otherwise)
            case cst.For() | cst.While():
                return self._loop(node, span)
            case cst.Try() | cst.TryStar():
                handlers = tuple(map(self._handler, node.handlers))
                return form.Try(
                    span,
                    self._suite(node.body, span),
                    handlers,
                    self._else(node.orelse, span),
                    self._else(node.finalbody, span),
                )
            case cst.With():
                return self._with(node, span)
            case cst.Match():
                return self._match(node, span)
        return None

    def _else(self, node: cst.Else | cst.Finally | None, span: Span) -> Form | None:
        return self._suite(node.body, span) if node else None

    def _imports(self, node: cst.Import | cst.ImportFrom, span: Span) -> Iterator[Form]:
        """Inside a function. The module's names answer to `%import dotted.name member`."""
        for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
            name, given = alias.evaluated_name, alias.evaluated_alias
            if isinstance(node, cst.ImportFrom):
                source = "." * len(node.relative) + (self.span(node.module).text if node.module else "")
                found, given = f"{source} {name}", given or name
            else:
                found = name if given else name.partition(".")[0]
            yield Assign(span, Name(span, given or found), Name(span, f"%import {found}"), "function")

    def _loop(self, node: cst.For | cst.While, span: Span) -> Form:
        body = Labelled(span, "continue", self._suite(node.body, span))
        if isinstance(node, cst.While):
            loop: Form = form.While(span, self.expression(node.test), body)
        else:
            item = self.temporary(span)
            loop = form.ForEach(
                span, item.name, self.expression(node.iter), Block(span, (self.bind(node.target, item), body))
            )
        return Labelled(span, "break", Block(span, (loop, *filter(None, [self._else(node.orelse, span)]))))

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> form.Handler:
        span = self.span(node)
        name = self.span(node.name.name).text if node.name else "%error"
        return form.Handler(
            span, self.expression(node.type) if node.type else None, name, self._suite(node.body, span)
        )

    def _with(self, node: cst.With, span: Span) -> Form:
        body = self._suite(node.body, span)
        for item in reversed(node.items):
            manager = self.expression(item.item)
            if isinstance(manager, form.Call) and manager.callee.span.text.endswith("suppress"):
                handler = form.Handler(
                    span, form.ListOf(span, manager.arguments, "tuple"), "%error", Block(span, ())
                )
                body = form.Try(span, body, (handler,))
            else:
                held = self.temporary(manager.span)
                bound = (self.bind(item.asname.name, held),) if item.asname else ()
                rethrow = Leave(span, "throw", Name(span, "%error"))
                ending = If(span, Operation(manager.span, "swallows", (held,)), None, rethrow)
                guarded = form.Try(span, body, (form.Handler(span, None, "%error", ending),))
                body = Block(span, (Assign(span, held, manager, "block"), *bound, guarded))
        return body

    def _match(self, node: cst.Match, span: Span) -> Form:
        subject = self.expression(node.subject)
        held = self.temporary(subject.span)
        chain: Form | None = None
        for case in reversed(node.cases):
            tests = [
                Patterns(self).matches(case.pattern, held),
                *([self.expression(case.guard)] if case.guard else ()),
            ]
            chain = If(span, all_of(subject.span, tests), self._suite(case.body, span), chain)
        return Block(span, (Assign(span, held, subject, "block"), *filter(None, [chain])))
