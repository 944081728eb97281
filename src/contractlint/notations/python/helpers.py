"""Looks through small functions that only pass their arguments on to `Field`, `ConfigDict` and the like."""

import re
from collections.abc import Container
from functools import partial

import libcst as cst
from msgspec import Struct

from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.statements import STRING

_NAME = re.compile(rf"(?<![fF])(?:{STRING})|(?<![\w.])(\w+)", re.S)


class _Edit(Struct):
    """A statement that sets or removes one key of a dict, such as the function's `**kwargs`."""

    holder: str
    key: Expression
    value: Expression | None
    replaces: bool = True


def returned_by(function: Definition, *, allow_edits: bool = False) -> Expression | None:
    """What a function returns, if it does nothing else but import and assign to locals.

    `allow_edits` is for a caller that goes on to `arguments_through`, which follows changes to `**kwargs`.
    """
    found = _straight_line(function)
    return found[0] if found and (allow_edits or not found[2]) else None


def arguments_through(
    call: Expression, helper: Definition, positions: tuple[str, ...], wanted: Container[str]
) -> dict[str, Expression]:
    """The arguments of the call that the helper returns. A computed one matters only if it is wanted."""
    found, node = _straight_line(helper), helper.node
    if not found or not isinstance(found[0].node, cst.Call) or not isinstance(node, cst.FunctionDef):
        raise call.unreadable("calls a function that is not understood")
    inner, assigned, edits = found
    positional = [*node.params.posonly_params, *node.params.params]
    parameters = {each.name.value: each.default for each in (*positional, *node.params.kwonly_params)}
    passed = call.keywords(*(each.name.value for each in positional))
    bound = {name: inner.part(default) for name, default in parameters.items() if default} | passed
    rest = node.params.star_kwarg.name.value if node.params.star_kwarg else ""
    spread = node.params.star_arg.name if isinstance(node.params.star_arg, cst.Param) else None
    if stray := next((edit for edit in edits if edit.holder != rest), None):
        raise stray.key.unreadable("is computed inside a function")
    local = {*parameters, *assigned, rest, getattr(spread, "value", "")} - {""}
    unnamed = iter(positions)
    arguments: dict[str, Expression] = {}
    for argument in found[0].node.args:
        value = inner.part(argument.value)
        text = value.span.text
        keyword = argument.keyword.value if argument.keyword else "" if argument.star else next(unnamed, "")
        if argument.star == "**" and text == rest and rest not in assigned:
            others = {name: each for name, each in passed.items() if name not in parameters}
            arguments |= _edited(others, edits, local)
        elif argument.star == "*" and not positional and text == getattr(spread, "value", ""):
            arguments |= dict(zip(unnamed, call.positional(), strict=False))
        elif keyword and text in bound and text not in assigned:
            arguments[keyword] = bound[text]
        elif keyword and local.isdisjoint(_NAME.findall(text)):
            arguments[keyword] = value
        elif not keyword or keyword in wanted:
            raise value.unreadable("is computed inside a function")
    return arguments


def _edited(arguments: dict[str, Expression], edits: list[_Edit], local: set[str]) -> dict[str, Expression]:
    for edit in edits:
        key = edit.key.text()
        if edit.value is None:
            arguments.pop(key, None)
        elif not local.isdisjoint(_NAME.findall(edit.value.span.text)):
            raise edit.value.unreadable("is computed inside a function")
        elif edit.replaces or key not in arguments:
            arguments[key] = edit.value
    return arguments


def _straight_line(function: Definition) -> tuple[Expression, set[str], list[_Edit]] | None:
    node = function.node if function.kind == "def" else None
    if not isinstance(node, cst.FunctionDef):
        return None
    assigned: set[str] = set()
    edits: list[_Edit] = []
    here = partial(Expression, function.module)
    for line in node.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            match statement:
                case cst.Return(value=cst.BaseExpression() as value):
                    return here(value), assigned, edits
                case (
                    cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))])
                    | cst.AnnAssign(target=cst.Name(value=name))
                    | cst.FunctionDef(name=cst.Name(value=name))
                ):
                    assigned.add(name)
                case cst.Expr(value=cst.SimpleString()) | cst.Import() | cst.ImportFrom():
                    pass
                case cst.Assign(
                    targets=[cst.AssignTarget(target=cst.Subscript(value=cst.Name(value=name), slice=[item]))]
                ) if isinstance(item.slice, cst.Index):
                    edits.append(_Edit(name, here(item.slice.value), here(statement.value)))
                case cst.Expr(
                    value=cst.Call(
                        func=cst.Attribute(value=cst.Name(value=name), attr=method), args=[key, default]
                    )
                ) if method.value in ("pop", "setdefault"):
                    stated = here(default.value) if method.value == "setdefault" else None
                    edits.append(_Edit(name, here(key.value), stated, replaces=False))
                case _:
                    return None
    return None
