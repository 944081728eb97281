"""The arguments with which an override of `model_dump` and its kin calls the library's own method."""

from contractlint.ir import form
from contractlint.ir.form import (
    Call,
    Form,
    RecordOf,
    Spread,
)
from contractlint.languages.python.idioms import (
    Argument,
    arguments_of,
    attribute_in,
    is_comparison,
    is_super_call,
    name_in,
    string_in,
)
from contractlint.notations.python.custom_code.functions import Function
from contractlint.notations.python.custom_code.places import Place
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.table import DUMP_METHODS
from contractlint.shapes.model import remembered

LEAVE_OUT_DEFAULTS = ("exclude_unset", "exclude_defaults", "skip_defaults")


def dump_options(function: Function) -> dict[str, Expression | None]:
    """The arguments that an override adds to its caller's. Under the empty name is what is not understood."""
    return remembered(function, "dump options", lambda: _options(function))


def _options(function: Function) -> dict[str, Expression | None]:
    found: dict[str, Form | None] = {}
    for use in function.uses(function.keyword_rest):
        found |= _keyword_set(use)
    for call in function.super_calls(*DUMP_METHODS):
        for argument in arguments_of(call):
            found |= _keyword_passed(argument, function)
    options = {name: function.expression(value) if value else None for name, value in found.items()}
    for name in ("exclude_none", *LEAVE_OUT_DEFAULTS):
        if (option := options.get(name)) and option.span.text not in ("True", "False", "None"):
            options[""] = None
    return {name: value for name, value in options.items() if not (value and _is_off(name, value))}


def _is_off(name: str, value: Expression) -> bool:
    return value.is_none or (value.span.text == "False" and name != "by_alias")


def _keyword_passed(argument: Argument, function: Function) -> dict[str, Form | None]:
    """A parameter that is only passed on has its default."""
    name = name_in(argument.value)
    if not argument.keyword:
        return {"": None} if argument.star == "**" and name != function.keyword_rest else {}
    for parameter in function.node.parameters:
        if (
            parameter.name == name
            and parameter.kind in ("plain", "keyword")
            and len(function.uses(parameter.name)) == 1
        ):
            return {argument.keyword: parameter.default} if parameter.default else {}
    return {argument.keyword: argument.value}


def _keyword_set(use: Place) -> dict[str, Form | None]:
    """What one use of `**kwargs` puts into it."""
    match use.parent, use.outer.parent:
        case form.Member(key=key, subscript=True), _ if value := use.outer.assigned_value:
            return {string_in(key) or "": value}
        case parent, Call(arguments=(key, default)) if attribute_in(parent) == "setdefault":
            return {string_in(key) or "": default}
        case parent, _ if attribute_in(parent) in ("pop", "get") or is_comparison(parent):
            return {}
        case Spread(), RecordOf() if (call := use.call_taking_it) and is_super_call(call, *DUMP_METHODS):
            return {}
    return {"": None}
