"""Looks through small functions that only pass their arguments on to `Field`, `ConfigDict` and the like."""

import re
from collections.abc import Container

import libcst as cst

from contractlint.readers.python.expressions import Expression
from contractlint.readers.python.modules import Definition
from contractlint.readers.python.statements import STRING

_NAME = re.compile(rf"(?<![fF])(?:{STRING})|(?<![\w.])(\w+)", re.S)


def returned_by(function: Definition) -> Expression | None:
    """What a function returns, if it does nothing else but import and assign to locals."""
    found = _straight_line(function)
    return found[0] if found else None


def arguments_through(
    call: Expression, helper: Definition, positions: tuple[str, ...], wanted: Container[str]
) -> dict[str, Expression]:
    """The arguments of the call that the helper returns. A computed one matters only if it is wanted."""
    found, node = _straight_line(helper), helper.node
    if not found or not isinstance(found[0].node, cst.Call) or not isinstance(node, cst.FunctionDef):
        raise call.unreadable("calls a function that is not understood")
    inner, assigned = found
    positional = [*node.params.posonly_params, *node.params.params]
    parameters = {each.name.value: each.default for each in (*positional, *node.params.kwonly_params)}
    passed = call.keywords(*(each.name.value for each in positional))
    bound = {name: inner.part(default) for name, default in parameters.items() if default} | passed
    rest = node.params.star_kwarg.name.value if node.params.star_kwarg else ""
    local = {*parameters, *assigned, rest} - {""}
    unnamed = iter(positions)
    arguments = {}
    for argument in found[0].node.args:
        value = inner.part(argument.value)
        text = value.span.text
        keyword = argument.keyword.value if argument.keyword else "" if argument.star else next(unnamed, "")
        if argument.star == "**" and text == rest and rest not in assigned:
            arguments |= {name: each for name, each in passed.items() if name not in parameters}
        elif keyword and text in bound and text not in assigned:
            arguments[keyword] = bound[text]
        elif keyword and local.isdisjoint(_NAME.findall(text)):
            arguments[keyword] = value
        elif not keyword or keyword in wanted:
            raise value.unreadable("is computed inside a function")
    return arguments


def _straight_line(function: Definition) -> tuple[Expression, set[str]] | None:
    node = function.node if function.kind == "def" else None
    if not isinstance(node, cst.FunctionDef):
        return None
    assigned = set()
    for line in node.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            match statement:
                case cst.Return(value=cst.BaseExpression() as value):
                    return Expression(function.module, value), assigned
                case (
                    cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))])
                    | cst.AnnAssign(target=cst.Name(value=name))
                    | cst.FunctionDef(name=cst.Name(value=name))
                ):
                    assigned.add(name)
                case cst.Expr(value=cst.SimpleString()) | cst.Import() | cst.ImportFrom():
                    pass
                case _:
                    return None
    return None
