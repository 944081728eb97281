"""Tells what a decorator is. It is evaluated, so aliases, re-exports and helper functions are followed."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate import calls
from contractlint.evaluate import values as v
from contractlint.ir import form
from contractlint.languages.typescript.lowering_classes import Expression
from contractlint.languages.typescript.modules import Scope
from contractlint.notations.typescript.constants import constants_of
from contractlint.notations.typescript.libraries import Role, role_of


class Decorator(Struct, eq=False):
    span: Span
    role: Role
    name: str = ""
    """As its library exports it."""
    arguments: tuple[v.Value, ...] = ()

    def given(self, index: int) -> v.Value | None:
        return _defined(self.arguments[index]) if index < len(self.arguments) else None

    def option(self, index: int, name: str) -> v.Value | None:
        return entry_of(self.given(index), name)

    def is_on(self, index: int, name: str) -> bool:
        value = self.option(index, name)
        return value is not None and not (isinstance(value, v.Scalar) and not value.value)

    def hides_options(self, index: int) -> bool:
        """Whether it may have options that are not known."""
        options = self.given(index)
        return options is not None and (not isinstance(options, v.Record) or options.gap is not None)


def identify_decorators(scope: Scope, written: Iterable[Expression]) -> list[Decorator]:
    """One `@` may apply several decorators. Those that only describe are left out."""
    found: list[Decorator] = []
    for expression in written:
        found += _identified(_value_of(scope, expression.form), expression.span)
    return [decorator for decorator in found if decorator.role != "describes"]


def _value_of(scope: Scope, expression: form.Form) -> v.Value:
    evaluate = partial(constants_of(scope.project).evaluate, scope)
    if not isinstance(expression, form.Call) or expression.new:
        return evaluate(expression)
    helper = evaluate(expression.callee)
    if not isinstance(helper, v.Closure):
        return evaluate(expression)
    # The outermost call forgets which third-party call its result came from, so this one is put in a list.
    span, given = expression.span, list(map(evaluate, expression.arguments))
    call = form.Call(span, form.Name(span, "helper"), (form.Spread(span, form.Name(span, "given")),))
    outer = form.Function(span, "", (), lambda: form.Leave(span, "return", form.ListOf(span, (call,))))
    names = {"helper": helper, "given": v.Sequence(span, tuple(given))}
    listed = calls.invoke(v.Closure(span, outer, v.Scope(helper.scope.module, names=names)))
    return listed.items[0] if isinstance(listed, v.Sequence) else listed


def entry_of(record: v.Value | None, name: str) -> v.Value | None:
    entry = record.entries.get(name) if isinstance(record, v.Record) else None
    return _defined(entry.value) if entry else None


def _defined(value: v.Value) -> v.Value | None:
    value = calls.settled(value)
    return None if isinstance(value, v.Scalar) and value.value is v.UNDEFINED else value


def _identified(value: v.Value, span: Span) -> Iterator[Decorator]:
    if isinstance(value, v.Closure):
        yield from _applied_by(value, span)
        return
    origin = value if isinstance(value, v.External) else getattr(value, "callee", None)
    if not isinstance(origin, v.External) or not isinstance(value, v.Unknown):
        yield Decorator(span, "unknown")
    elif origin.name == "@nestjs/common.applyDecorators":
        for part in value.arguments:
            yield from _identified(part, span)
    else:
        module, _, name = origin.name.rpartition(".")
        yield _normalized(Decorator(span, role_of(module, name), name, value.arguments))


def _normalized(decorator: Decorator) -> Decorator:
    """The three ways to add a check of one's own all become `ValidateBy(validator, options)`."""
    if decorator.role != "validates":
        return decorator
    if decorator.name == "Validate":
        options = 2 if len(decorator.arguments) > 2 or isinstance(decorator.given(1), v.Sequence) else 1
        parts = [decorator.given(0), decorator.given(options)]
    elif decorator.name == "ValidateBy":
        parts = [decorator.option(0, "validator"), decorator.given(1)]
    elif decorator.name == "registerDecorator":
        parts = [decorator.option(0, "validator"), decorator.option(0, "options")]
    else:
        return decorator
    arguments = tuple(part or v.Scalar(decorator.span, v.UNDEFINED) for part in parts)
    return replace(decorator, name="ValidateBy", arguments=arguments)


def _applied_by(function: v.Closure, span: Span) -> Iterator[Decorator]:
    """A function of one's own is understood if it does nothing but call `registerDecorator` or decorators."""
    parameters: dict[str, v.Value] = {
        parameter.name: v.Unknown(parameter.span, "what is decorated is not known here")
        for parameter in function.function.parameters
    }
    scope = v.Scope(function.scope.module, function.scope, parameters)
    for step in steps_of(function.function.body):
        is_declaration = isinstance(step, form.Assign) and step.binding != "existing"
        if is_declaration and isinstance(step, form.Assign) and isinstance(step.target, form.Name):
            scope.names[step.target.name] = value = calls.evaluate(step.value, scope)
            if not isinstance(value, v.Unknown) or value.callee is None:
                continue
        callee = calls.evaluate(step.callee, scope) if isinstance(step, form.Call) else None
        if isinstance(step, form.Call) and isinstance(callee, v.External):
            arguments = tuple(calls.evaluate(argument, scope) for argument in step.arguments)
            yield from _identified(v.Unknown(span, "", arguments=arguments, callee=callee), span)
        elif isinstance(callee, v.Unknown):
            yield from _identified(callee, span)
        else:
            yield Decorator(span, "unknown")


def steps_of(body: form.Form) -> Iterator[form.Form]:
    if isinstance(body, form.Block):
        for step in body.steps:
            yield from steps_of(step)
    elif isinstance(body, form.Leave) and body.label == "return":
        yield from steps_of(body.value) if body.value else ()
    elif not isinstance(body, form.Constant):
        yield body
