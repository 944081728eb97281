"""Binds the arguments of a call to the parameters of a function."""

from contractlint.evaluate.paths import is_missing
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.taint import part_of, test_mark, with_cause
from contractlint.evaluate.values import (
    UNDEFINED,
    Closure,
    Mark,
    Record,
    Scalar,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
    record,
)
from contractlint.ir.form import Parameter


def bind(machine: Machine, closure: Closure, site: Site) -> Scope:
    function = closure.function
    scope = Scope(closure.scope.module, closure.scope, is_function=True)
    given = [*closure.bound, *site.arguments]
    keywords = {**closure.keywords, **site.keywords}
    receiver = closure.receiver or Unknown(site.span, "the object that this is called on is not known")
    if function.receiver == "this":
        scope.names["this"] = receiver
    elif function.receiver:
        given.insert(0, receiver)
    for parameter in function.parameters:
        if site.others and not given and parameter.kind in ("plain", "keyword"):
            keywords.setdefault(parameter.name, part_of(site.others, parameter.name, parameter.span))
        scope.names[parameter.name] = value = _argument(machine, parameter, given, keywords, scope)
        if parameter.kind == "keywords" and isinstance(value, Record) and site.others:
            value.gap, value.mark = site.others, Mark("holder")
    return scope


def _argument(
    machine: Machine, parameter: Parameter, given: list[Value], keywords: dict[str, Value], scope: Scope
) -> Value:
    if parameter.kind == "rest":
        rest, given[:] = tuple(given), []
        return Sequence(parameter.span, rest)
    if parameter.kind == "keywords":
        return record(parameter.span, **keywords)
    if given and parameter.kind == "plain":
        return given.pop(0)
    if parameter.name in keywords:
        named = keywords.pop(parameter.name)
        return machine.per_option(
            named,
            lambda option: _left_out(machine, parameter, option, scope) if is_missing(option) else option,
        )
    if parameter.default and machine.dialect.is_python:
        return machine.run(parameter.default, scope)
    if machine.dialect.is_python:
        return Unknown(parameter.span, f"the parameter `{parameter.name}` is not known")
    return Scalar(parameter.span, UNDEFINED)


def _left_out(machine: Machine, parameter: Parameter, missing: Value, scope: Scope) -> Value:
    """The value of a parameter for which `**payload` has no key."""
    if parameter.default is None:
        machine.fail("TypeError", parameter.span, missing)
    return with_cause(machine.run(parameter.default, scope), test_mark(parameter.span, (missing,)))
