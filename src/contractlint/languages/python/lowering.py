"""Python statements and functions in the common form."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from contractlint.core.errors import Unreadable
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
from contractlint.languages.python.lowering_expressions import (
    OPERATORS,
    Expressions,
    FunctionDef,
    all_of,
    builtin_call,
)
from contractlint.languages.python.lowering_patterns import Patterns

_DEF = re.compile(r"def[\s\\]+")


def with_defaults(listed: ast.arguments) -> Iterator[tuple[ast.arg, ast.expr | None]]:
    """The parameters that can be given by position."""
    positional = (*listed.posonlyargs, *listed.args)
    return zip(positional, [None] * (len(positional) - len(listed.defaults)) + listed.defaults, strict=True)


class Lowering(Expressions):
    _result: Form | None = None
    """What a bare `return` gives: in a generator, the list of all that it has yielded."""

    def function(self, node: FunctionDef | ast.Lambda) -> form.Function:
        """One that stands inside another statement, and so was parsed whole."""
        span = self.span(node)
        if isinstance(node, ast.Lambda):
            body = Leave(span, "return", self.expression(node.body))
            return form.Function(span, "", tuple(self._parameters(node.args)), lambda: body)
        decorators = tuple(map(self.expression, node.decorator_list))
        return self.signature(node, span, decorators, partial(self._inner_body, node, span))

    def _inner_body(self, node: FunctionDef, span: Span) -> Form:
        try:
            return Lowering(self.piece, self.quoted).body(span, node.args, node.body)
        except Unreadable:  # The holes of an f-string are parsed only now.
            return self.unsupported(node)

    def signature(
        self,
        header: FunctionDef,
        span: Span,
        decorators: tuple[Form, ...],
        lower_body: Callable[[], Form],
        *,
        is_method: bool = False,
    ) -> form.Function:
        parameters = tuple(self._parameters(header.args))
        decorated = " ".join(decorator.span.text for decorator in decorators)
        first = parameters[0].name if parameters else ""
        is_free = "staticmethod" in decorated or ("validator" in decorated and first not in ("self", "cls"))
        has_receiver = is_method and first and not is_free and header.name != "_generate_next_value_"
        result = header.returns
        return form.Function(
            span,
            header.name,
            parameters,
            lower_body,
            returns=self.span(result).text.strip("\"'") if result else "",
            receiver=("cls" if first == "cls" else "self") if has_receiver else None,
            getter=bool(re.search(r"property\b", decorated)),
            decorators=decorators,
            result=self.annotation(result) if result else None,
        )

    def _parameters(self, node: ast.arguments) -> Iterator[form.Parameter]:
        def lowered(parameter: ast.arg, given: ast.expr | None, kind: form.ParameterKind) -> form.Parameter:
            default = self.expression(given) if given else None
            stated = self.annotation(parameter.annotation) if parameter.annotation else None
            span = self.name_span(parameter, parameter.arg)
            return form.Parameter(span, parameter.arg, default, kind, annotation=stated)

        yield from (lowered(*pair, "plain") for pair in with_defaults(node))
        if node.vararg:
            yield lowered(node.vararg, None, "rest")
        yield from (lowered(*pair, "keyword") for pair in zip(node.kwonlyargs, node.kw_defaults, strict=True))
        if node.kwarg:
            yield lowered(node.kwarg, None, "keywords")

    def body(self, span: Span, parameters: ast.arguments, suite: Sequence[ast.stmt]) -> Form:
        """Each body needs a `Lowering` of its own. `span` is that of the function."""
        positional = (*parameters.posonlyargs, *parameters.args)
        self.first_parameter = positional[0].arg if positional else "self"
        body = self._suite(suite, span)
        is_generator = "yield" in span.text and any(
            isinstance(part, Name) and part.name == YIELDED for part in form.walk(body)
        )
        if not is_generator:
            return body
        self._result = Name(span, YIELDED)
        start = Assign(span, Name(span, YIELDED), form.ListOf(span, ()), "function")
        return Block(span, (start, self._suite(suite, span), Leave(span, "return", self._result)))

    def _suite(self, suite: Sequence[ast.stmt], span: Span) -> Form:
        return Block(span, tuple(map(self.statement, suite)))

    def statement(self, node: ast.stmt) -> Form:
        if isinstance(node, ast.Expr):
            value = self.expression(node.value)
            if isinstance(value, form.Call):
                value.discarded = True
            return value
        span = self.span(node)
        return (
            self._assignment(node, span)
            or self._jump(node, span)
            or self._compound(node, span)
            or self._declaration(node, span)
            or self.unsupported(node)
        )

    def _assignment(self, node: ast.stmt, span: Span) -> Form | None:
        lower = self.expression
        match node:
            case ast.Assign(targets=[only]):
                return self.bind(only, lower(node.value))
            case ast.Assign():
                held = self.temporary(span)
                bound = (self.bind(target, held) for target in node.targets)
                return Block(span, (Assign(span, held, lower(node.value), "block"), *bound))
            case ast.AnnAssign(value=ast.expr() as given):
                value = lower(given)
                value.annotation = self.annotation(node.annotation)
                return self.bind(node.target, value)
            case ast.AugAssign():
                sign = OPERATORS.get(type(node.op), "")
                operands = lower(node.target), lower(node.value)
                return self.bind(
                    node.target, Operation(span, f"{sign}=" if sign in ("+", "|") else sign, operands)
                )
        return None

    def _jump(self, node: ast.stmt, span: Span) -> Form | None:
        lower = self.expression
        match node:
            case ast.Return():
                return Leave(span, "return", self._result or (lower(node.value) if node.value else None))
            case ast.Raise():
                return Leave(span, "throw", lower(node.exc) if node.exc else Name(span, "%error"))
            case ast.Assert():
                error = builtin_call(span, "AssertionError", *([lower(node.msg)] if node.msg else ()))
                return If(span, lower(node.test), None, Leave(span, "throw", error))
            case ast.Break() | ast.Continue():
                return Leave(span, type(node).__name__.lower())
        return None

    def _declaration(self, node: ast.stmt, span: Span) -> Form | None:
        match node:
            case ast.Delete(targets=[only]) if isinstance(target := self.expression(only), Member):
                return Operation(span, "delete", (target.target, target.key))
            case ast.Delete(targets=[ast.Name() as name]):
                return self.bind(name, form.Unsupported(span, f"{excerpt(span)} has removed it"))
            case ast.Global() | ast.Nonlocal():
                self.outer_names.update(node.names)
                return Block(span, ())
            case ast.Import() | ast.ImportFrom():
                return Block(span, tuple(_imports(node, span)))
            case ast.Pass() | ast.AnnAssign() | ast.Delete():
                return Block(span, ())
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                keyword = _DEF.search(span.source.text, span.start)
                start = keyword.end() if keyword else span.start
                return self.assign(
                    Name(span.source.span(start, start + len(node.name)), node.name), self.function(node)
                )
        return None

    def _compound(self, node: ast.stmt, span: Span) -> Form | None:
        match node:
            case ast.If():
                is_chain = node.orelse and span.source.text.startswith(
                    "elif", self.span(node.orelse[0]).start
                )
                is_chain = is_chain and isinstance(node.orelse[0], ast.If)
                otherwise = self.statement(node.orelse[0]) if is_chain else self._else(node.orelse, span)
                return If(span, self.expression(node.test), self._suite(node.body, span), otherwise)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, span)
            case ast.Try() | ast.TryStar():
                handlers = tuple(map(self._handler, node.handlers))
                return form.Try(
                    span,
                    self._suite(node.body, span),
                    handlers,
                    self._else(node.orelse, span),
                    self._else(node.finalbody, span),
                )
            case ast.With() | ast.AsyncWith():
                return self._with(node, span)
            case ast.Match():
                return self._match(node, span)
        return None

    def _else(self, suite: Sequence[ast.stmt], span: Span) -> Form | None:
        return self._suite(suite, span) if suite else None

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, span: Span) -> Form:
        body = Labelled(span, "continue", self._suite(node.body, span))
        if isinstance(node, ast.While):
            loop: Form = form.While(span, self.expression(node.test), body)
        else:
            item = self.temporary(span)
            loop = form.ForEach(
                span, item.name, self.expression(node.iter), Block(span, (self.bind(node.target, item), body))
            )
        return Labelled(span, "break", Block(span, (loop, *filter(None, [self._else(node.orelse, span)]))))

    def _handler(self, node: ast.ExceptHandler) -> form.Handler:
        span, caught = self.span(node), self.expression(node.type) if node.type else None
        return form.Handler(span, caught, node.name or "%error", self._suite(node.body, span))

    def _with(self, node: ast.With | ast.AsyncWith, span: Span) -> Form:
        body = self._suite(node.body, span)
        for item in reversed(node.items):
            manager = self.expression(item.context_expr)
            if isinstance(manager, form.Call) and manager.callee.span.text.endswith("suppress"):
                handler = form.Handler(
                    span, form.ListOf(span, manager.arguments, "tuple"), "%error", Block(span, ())
                )
                body = form.Try(span, body, (handler,))
            else:
                held = self.temporary(manager.span)
                bound = (self.bind(item.optional_vars, held),) if item.optional_vars else ()
                rethrow = Leave(span, "throw", Name(span, "%error"))
                ending = If(span, Operation(manager.span, "swallows", (held,)), None, rethrow)
                guarded = form.Try(span, body, (form.Handler(span, None, "%error", ending),))
                body = Block(span, (Assign(span, held, manager, "block"), *bound, guarded))
        return body

    def _match(self, node: ast.Match, span: Span) -> Form:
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


def _imports(node: ast.Import | ast.ImportFrom, span: Span) -> Iterator[Form]:
    """Inside a function. The module's names answer to `%import dotted.name member`."""
    for alias in (alias for alias in node.names if alias.name != "*"):
        name, given = alias.name, alias.asname
        if isinstance(node, ast.ImportFrom):
            found, given = f"{'.' * node.level}{node.module or ''} {name}", given or name
        else:
            found = name if given else name.partition(".")[0]
        yield Assign(span, Name(span, given or found), Name(span, f"%import {found}"), "function")
