"""The shape of what a function returns, worked out from the shapes of its arguments.

A serializer is handed dates, enums and models, which the evaluator has no values for. So its code is
followed with shapes instead. None stands for a shape that is not known, and any code that is not
understood gives None.
"""

from collections.abc import Callable, Sequence

from contractlint.ir import form
from contractlint.ir.form import (
    Assign,
    Block,
    Call,
    Form,
    If,
    Leave,
    Name,
    Operation,
)
from contractlint.languages.python.idioms import (
    is_import,
    is_temporary,
    string_in,
)
from contractlint.notations.python.custom_code import dicts
from contractlint.notations.python.custom_code.functions import Function
from contractlint.notations.python.custom_code.places import places_in
from contractlint.notations.python.custom_code.result_expressions import (
    ExpressionShapes,
    Surroundings,
    Variables,
    either,
)
from contractlint.shapes.model import Const, Object, Shape, remembered

MAX_DEPTH = 4


def result_shape(
    function: Function, arguments: Variables, surroundings: Surroundings, depth: int = 0
) -> Shape | None:
    """`arguments` are by the names of the parameters."""
    if function.is_wrapped or depth > MAX_DEPTH:
        return None

    def call(callee: Function, given: Variables) -> Shape | None:
        if callee.owner or any(given.values()):
            return result_shape(callee, given, surroundings, depth + 1)
        # It sees nothing of the model, and a base class may call it for each of thousands.
        in_vain: set[int] = remembered(callee, "depths without a result", set)
        result = None if depth in in_vain else result_shape(callee, given, surroundings, depth + 1)
        in_vain.update(() if result else (depth,))
        return result

    return _BodyReader(function, surroundings, call).result(dict(arguments))


class _BodyReader:
    def __init__(
        self,
        function: Function,
        surroundings: Surroundings,
        call: Callable[[Function, Variables], Shape | None],
    ) -> None:
        self._function = function
        self._expressions = ExpressionShapes(function, surroundings, call)
        self._returned: list[Shape | None] = []

    def result(self, variables: Variables) -> Shape | None:
        if self._statement(self._function.node.body, variables) is not None:
            self._returned.append(Const(self._function.span, None))
        return either(self._returned)

    def _block(self, statements: Sequence[Form], variables: Variables) -> Variables | None:
        """The variables at its end; None if that is never reached."""
        after: Variables | None = dict(variables)
        for statement in statements:
            if after is None:
                break
            after = self._statement(statement, after)
        return after

    def _statement(self, statement: Form, variables: Variables) -> Variables | None:
        match statement:
            case Block(steps=steps, scoped=False) if not _holds_a_subject(statement):
                return self._block(steps, variables)
            case If(test=test, then=Form() as then, otherwise=otherwise, is_expression=False):
                return self._branches(test, then, otherwise, variables)
            case If(then=None):  # An `assert`.
                return variables
            case Leave(label="return", value=value):
                nothing = Const(self._function.span, None)
                self._returned.append(self._expressions.shape(value, variables) if value else nothing)
                return None
            case Leave(label="throw"):
                return None
        return self._change(statement, variables)

    def _change(self, statement: Form, variables: Variables) -> Variables:
        match statement:
            case _ if is_import(statement):
                return variables
            case Assign(target=target, value=value):
                return self._assign(target, value, variables)
            case Operation(operator="delete", operands=(Name(name=name), key)):
                return variables | {name: dicts.without(variables.get(name), string_in(key))}
            case Call(callee=form.Member(target=Name(name=name))) if isinstance(variables.get(name), Object):
                return variables | {name: self._expressions.changed_dict(name, statement, variables)}
        return self._not_followed(statement, variables)

    def _assign(self, target: Form, value: Form, variables: Variables) -> Variables:
        if isinstance(value, form.Function) and value.name:
            return self._not_followed(value, variables)
        shape = self._expressions.shape(value, variables)
        if isinstance(value, Name) and isinstance(shape, Object):
            # The dict now has two names, and a change under one would be missed under the other.
            return dict.fromkeys(variables)
        match target:
            case Name(name=name):
                return variables | {name: shape}
            case form.Member(target=Name(name=name), key=key, subscript=True):
                return variables | {
                    name: dicts.with_key(variables.get(name), string_in(key), shape, target.span)
                }
        return self._not_followed(target, variables)

    def _branches(
        self, test: Form, then: Form, otherwise: Form | None, variables: Variables
    ) -> Variables | None:
        holds = self._expressions.holds(test, variables)
        ends = [] if holds is False else [self._block([then], variables)]
        if holds is not True:
            ends.append(self._block([otherwise] if otherwise else [], variables))
        reached = [end for end in ends if end is not None]
        names = {name for end in reached for name in end}
        return {name: either([end.get(name) for end in reached]) for name in names} if reached else None

    def _not_followed(self, statement: Form, variables: Variables) -> Variables:
        """Whatever it mentions may have changed, and whatever it returns is not known."""
        places = list(places_in(statement))
        mentioned = {place.node.name for place in places if isinstance(place.node, Name)}
        if any(place.is_return for place in places):
            self._returned.append(None)
        if isinstance(statement, Call):  # A call cannot rebind a name, but can change a dict.
            mentioned = {name for name in mentioned if isinstance(variables.get(name), Object)}
        return variables | dict.fromkeys(mentioned & variables.keys())


def _holds_a_subject(block: Block) -> bool:
    """Whether it is a `match`, a `with` or `a = b = c`, which all start by keeping a value in a variable."""
    match block.steps:
        case (Assign(value=Operation(operator="elements")), *_):
            return False
        case (Assign(target=target), *_):
            return is_temporary(target)
    return False
