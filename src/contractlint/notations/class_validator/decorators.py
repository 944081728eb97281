"""Tells what a decorator is. It is evaluated, so aliases, re-exports and helper functions are followed."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate import calls, values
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
    arguments: tuple[values.Value, ...] = ()

    def given(self, index: int) -> values.Value | None:
        return _defined(self.arguments[index]) if index < len(self.arguments) else None

    def option(self, index: int, name: str) -> values.Value | None:
        return entry_of(self.given(index), name)

    def is_on(self, index: int, name: str) -> bool:
        value = self.option(index, name)
        return value is not None and not (isinstance(value, values.Scalar) and not value.value)

    def hides_options(self, index: int) -> bool:
        """Whether it may have options that are not known."""
        options = self.given(index)
        return options is not None and (not isinstance(options, values.Record) or options.gap is not None)


def identify_decorators(scope: Scope, written: Iterable[Expression]) -> list[Decorator]:
    """One `@` may apply several decorators. Those that only describe are left out."""
    found: list[Decorator] = []
    for expression in written:
        found += _identified(_value_of(scope, expression.form), expression.span)
    return [decorator for decorator in found if decorator.role != "describes"]


def _value_of(scope: Scope, expression: form.Form) -> values.Value:
    evaluate = partial(constants_of(scope.project).evaluate, scope)
    if not isinstance(expression, form.Call) or expression.new:
        return evaluate(expression)
    helper = evaluate(expression.callee)
    if not isinstance(helper, values.Closure):
        return evaluate(expression)
    # The outermost call forgets which third-party call its result came from, so this one is put in a list.
    span, given = expression.span, list(map(evaluate, expression.arguments))
    call = form.Call(span, form.Name(span, "helper"), (form.Spread(span, form.Name(span, "given")),))
    outer = form.Function(span, "", (), lambda: form.Leave(span, "return", form.ListOf(span, (call,))))
    names = {"helper": helper, "given": values.Sequence(span, tuple(given))}
    listed = calls.invoke(values.Closure(span, outer, values.Scope(helper.scope.module, names=names)))
    return listed.items[0] if isinstance(listed, values.Sequence) else listed


def entry_of(record: values.Value | None, name: str) -> values.Value | None:
    entry = record.entries.get(name) if isinstance(record, values.Record) else None
    return _defined(entry.value) if entry else None


def _defined(value: values.Value) -> values.Value | None:
    value = calls.settled(value)
    return None if isinstance(value, values.Scalar) and value.value is values.UNDEFINED else value


def _identified(value: values.Value, span: Span) -> Iterator[Decorator]:
    if isinstance(value, values.Closure):
        yield from _applied_by(value, span)
        return
    origin = value if isinstance(value, values.External) else getattr(value, "callee", None)
    if not isinstance(origin, values.External) or not isinstance(value, values.Unknown):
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
        options = 2 if len(decorator.arguments) > 2 or isinstance(decorator.given(1), values.Sequence) else 1
        parts = [decorator.given(0), decorator.given(options)]
    elif decorator.name == "ValidateBy":
        parts = [decorator.option(0, "validator"), decorator.given(1)]
    elif decorator.name == "registerDecorator":
        parts = [decorator.option(0, "validator"), decorator.option(0, "options")]
    else:
        return decorator
    arguments = tuple(part or values.Scalar(decorator.span, values.UNDEFINED) for part in parts)
    return replace(decorator, name="ValidateBy", arguments=arguments)


def _applied_by(function: values.Closure, span: Span) -> Iterator[Decorator]:
    """A function of one's own is understood if it does nothing but call `registerDecorator` or decorators."""
    parameters: dict[str, values.Value] = {
        parameter.name: values.Unknown(parameter.span, "what is decorated is not known here")
        for parameter in function.function.parameters
    }
    scope = values.Scope(function.scope.module, function.scope, parameters)
    for step in steps_of(function.function.body):
        is_declaration = isinstance(step, form.Assign) and step.binding != "existing"
        if is_declaration and isinstance(step, form.Assign) and isinstance(step.target, form.Name):
            scope.names[step.target.name] = value = calls.evaluate(step.value, scope)
            if not isinstance(value, values.Unknown) or value.callee is None:
                continue
        callee = calls.evaluate(step.callee, scope) if isinstance(step, form.Call) else None
        if isinstance(step, form.Call) and isinstance(callee, values.External):
            arguments = tuple(calls.evaluate(argument, scope) for argument in step.arguments)
            yield from _identified(values.Unknown(span, "", arguments=arguments, callee=callee), span)
        elif isinstance(callee, values.Unknown):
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
