"""The arguments with which an override of `model_dump` and its kin calls the library's own method."""

import libcst as cst

from contractlint.languages.python.expressions import Expression
from contractlint.notations.python.functions import Function, is_super_call, string_in
from contractlint.notations.python.hooks import DUMP_METHODS

LEAVE_OUT_DEFAULTS = ("exclude_unset", "exclude_defaults", "skip_defaults")


def dump_options(function: Function) -> dict[str, Expression | None]:
    """The arguments that an override adds to its caller's. Under the empty name is what is not understood."""
    parameters = function.node.params
    defaults = {p.name.value: p.default for p in (*parameters.params, *parameters.kwonly_params)}
    found: dict[str, cst.BaseExpression | None] = {}
    for _, around in function.uses(function.keyword_rest):
        found |= _keyword_set(around)
    for node, _ in function.nodes:
        for argument in (
            node.args if isinstance(node, cst.Call) and is_super_call(node, *DUMP_METHODS) else ()
        ):
            value: cst.BaseExpression | None = argument.value
            if isinstance(value, cst.Name) and value.value in defaults:
                is_changed = sum(1 for _ in function.uses(value.value)) > 1
                value = value if is_changed else defaults[value.value]
            if argument.keyword and value:
                found[argument.keyword.value] = value
            elif argument.star == "**" and getattr(value, "value", None) != function.keyword_rest:
                found[""] = None
    options = {name: function.expression(value) if value else None for name, value in found.items()}
    for name in ("exclude_none", *LEAVE_OUT_DEFAULTS):
        if (option := options.get(name)) and option.span.text not in ("True", "False", "None"):
            options[""] = None
    return {
        name: value
        for name, value in options.items()
        if not (value and (value.is_none or (value.span.text == "False" and name != "by_alias")))
    }


def _keyword_set(around: tuple[cst.CSTNode, ...]) -> dict[str, cst.BaseExpression | None]:
    """What one use of `**kwargs` puts into it."""
    match around:
        case (cst.Subscript(slice=[index]), cst.AssignTarget(), cst.Assign(value=value), *_):
            return {string_in(index) or "": value}
        case (cst.Attribute(attr=cst.Name(value="setdefault")), cst.Call(args=[key, default]), *_):
            return {string_in(key.value) or "": default.value}
        case (cst.Attribute(attr=cst.Name(value="pop" | "get")) | cst.ComparisonTarget(), *_):
            return {}
        case (cst.Arg(star="**"), call, *_) if is_super_call(call, *DUMP_METHODS):
            return {}
    return {"": None}
