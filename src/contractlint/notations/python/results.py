"""The shape of what a function returns, worked out from the shapes of its arguments.

A serializer is handed dates, enums and models, which the evaluator has no values for. So its code is
followed with shapes instead. None stands for a shape that is not known, and any code that is not
understood gives None.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import libcst as cst

from contractlint.notations.python import dicts
from contractlint.notations.python.functions import Function, string_in
from contractlint.notations.python.result_expressions import Expressions, Surroundings, Variables, either
from contractlint.shapes.model import Const, Object, Shape

Block: TypeAlias = Sequence[cst.CSTNode]
MAX_DEPTH = 4


def result_shape(
    function: Function, arguments: Variables, surroundings: Surroundings, depth: int = 0
) -> Shape | None:
    """`arguments` are by the names of the parameters."""
    if function.is_wrapped or depth > MAX_DEPTH:
        return None

    def call(callee: Function, given: Variables) -> Shape | None:
        return result_shape(callee, given, surroundings, depth + 1)

    return _Run(function, surroundings, call).result(dict(arguments))


class _Run:
    def __init__(
        self,
        function: Function,
        surroundings: Surroundings,
        call: Callable[[Function, Variables], Shape | None],
    ) -> None:
        self._function = function
        self._expressions = Expressions(function, surroundings, call)
        self._returned: list[Shape | None] = []

    def result(self, variables: Variables) -> Shape | None:
        node = self._function.node
        if isinstance(node, cst.Lambda):
            return self._expressions.shape(node.body, variables)
        if self._block(node.body.body, variables) is not None:
            self._returned.append(Const(self._function.span, None))
        return either(self._returned)

    def _block(self, statements: Block, variables: Variables) -> Variables | None:
        """The variables at its end; None if that is never reached."""
        after: Variables | None = dict(variables)
        for statement in statements:
            if after is None:
                break
            after = self._statement(statement, after)
        return after

    def _statement(self, statement: cst.CSTNode, variables: Variables) -> Variables | None:
        match statement:
            case cst.SimpleStatementLine(body=body):
                return self._block(body, variables)
            case cst.Else(body=suite):
                return self._block(suite.body, variables)
            case cst.If():
                return self._branches(statement, variables)
            case cst.Return(value=value):
                nothing = Const(self._function.span, None)
                self._returned.append(self._expressions.shape(value, variables) if value else nothing)
                return None
            case cst.Raise():
                return None
            case cst.Assign(targets=[cst.AssignTarget(target=target)], value=value):
                return self._assign(target, value, variables)
            case cst.AnnAssign(target=target, value=cst.BaseExpression() as value):
                return self._assign(target, value, variables)
            case cst.Del(target=cst.Subscript(value=cst.Name(value=name), slice=[index])):
                return variables | {name: dicts.without(variables.get(name), string_in(index))}
            case cst.Expr(value=cst.Call(func=cst.Attribute(value=cst.Name(value=name))) as call) if (
                isinstance(variables.get(name), Object)
            ):
                return variables | {name: self._expressions.changed_dict(name, call, variables)}
            case cst.Pass() | cst.Import() | cst.ImportFrom() | cst.Assert():
                return variables
        return self._not_followed(statement, variables)

    def _assign(self, target: cst.CSTNode, value: cst.BaseExpression, variables: Variables) -> Variables:
        shape = self._expressions.shape(value, variables)
        if isinstance(value, cst.Name) and isinstance(shape, Object):
            # The dict now has two names, and a change under one would be missed under the other.
            return dict.fromkeys(variables)
        match target:
            case cst.Name(value=name):
                return variables | {name: shape}
            case cst.Subscript(value=cst.Name(value=name), slice=[index]):
                span = self._function.scope.span(target)
                return variables | {name: dicts.with_key(variables.get(name), string_in(index), shape, span)}
        return self._not_followed(target, variables)

    def _branches(self, statement: cst.If, variables: Variables) -> Variables | None:
        holds = self._expressions.holds(statement.test, variables)
        ends = [] if holds is False else [self._block(statement.body.body, variables)]
        if holds is not True:
            ends.append(self._block([statement.orelse] if statement.orelse else [], variables))
        reached = [end for end in ends if end is not None]
        names = {name for end in reached for name in end}
        return {name: either([end.get(name) for end in reached]) for name in names} if reached else None

    def _not_followed(self, statement: cst.CSTNode, variables: Variables) -> Variables:
        """Whatever it mentions may have changed, and whatever it returns is not known."""
        pending, mentioned = [statement], set()
        while pending:
            node = pending.pop()
            pending += node.children
            if isinstance(node, cst.Name):
                mentioned.add(node.value)
            elif isinstance(node, cst.Return):
                self._returned.append(None)
        if isinstance(statement, cst.Expr):  # A call cannot rebind a name, but can change a dict.
            mentioned = {name for name in mentioned if isinstance(variables.get(name), Object)}
        return variables | dict.fromkeys(mentioned & variables.keys())
