"""Looks through small functions that only pass their arguments on to `Field`, `ConfigDict` and the like."""

import re
from collections.abc import Container

from contractlint.ir.form import Call, Form, Function
from contractlint.languages.python.idioms import Argument, arguments_of, parameter_names
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.statements import STRING
from contractlint.languages.python.straight_line import StraightLine, straight_line
from contractlint.notations.python.expressions import Expression

_NAME = re.compile(rf"(?<![fF])(?:{STRING})|(?<![\w.])(\w+)", re.S)
_COMPUTED = "is computed inside a function"


def arguments_through(
    call: Expression, wrapper: Definition, positions: tuple[str, ...], wanted: Container[str]
) -> dict[str, Expression]:
    """The arguments of the call that the wrapper returns. A computed one matters only if it is wanted."""
    body, function = straight_line(wrapper), wrapper.form
    if not body or not isinstance(body.returned, Call) or not isinstance(function, Function):
        raise call.unreadable("calls a function that is not understood")
    forwarding = _Forwarding(call, Expression(wrapper.module, body.returned), function, body)
    unnamed = iter(positions)
    arguments: dict[str, Expression] = {}
    for argument in arguments_of(body.returned):
        if forwarding.is_other_keywords(argument):
            arguments |= forwarding.other_keywords()
        elif forwarding.is_all_positional(argument):
            arguments |= dict(zip(unnamed, call.positional(), strict=False))
        else:
            keyword = "" if argument.star else argument.keyword or next(unnamed, "")
            if keyword and (value := forwarding.value_of(argument.value)):
                arguments[keyword] = value
            elif not keyword or keyword in wanted:
                raise call.part(argument.value).unreadable(_COMPUTED)
    return arguments


class _Forwarding:
    """One call of a wrapper, with what its parameters hold."""

    def __init__(
        self, call: Expression, returned: Expression, function: Function, body: StraightLine
    ) -> None:
        self._inside = returned.part
        self._function, self._body = function, body
        self._passed = call.keywords(*parameter_names(function, "plain"))
        defaults = {
            given.name: returned.part(given.default) for given in function.parameters if given.default
        }
        self._bound = defaults | self._passed
        self._keyword_rest = parameter_names(function, "keywords")
        self._local_names = {parameter.name for parameter in function.parameters} | body.assigned
        if stray := next((edit for edit in body.edits if edit.holder not in self._keyword_rest), None):
            raise returned.part(stray.key).unreadable(_COMPUTED)

    def is_other_keywords(self, argument: Argument) -> bool:
        name = argument.value.span.text
        return argument.star == "**" and name in self._keyword_rest and name not in self._body.assigned

    def is_all_positional(self, argument: Argument) -> bool:
        positional = parameter_names(self._function, "plain", "rest")
        return argument.star == "*" and positional == parameter_names(self._function, "rest") == [
            argument.value.span.text
        ]

    def other_keywords(self) -> dict[str, Expression]:
        """What `**kwargs` holds after the wrapper's edits."""
        named = parameter_names(self._function, "plain", "keyword")
        arguments = {name: value for name, value in self._passed.items() if name not in named}
        for edit in self._body.edits:
            key = self._inside(edit.key).text()
            if edit.value is None:
                arguments.pop(key, None)
            elif self._is_computed(edit.value):
                raise self._inside(edit.value).unreadable(_COMPUTED)
            elif edit.replaces or key not in arguments:
                arguments[key] = self._inside(edit.value)
        return arguments

    def value_of(self, written: Form) -> Expression | None:
        """None if the wrapper computes it."""
        text = written.span.text
        if text in self._bound and text not in self._body.assigned:
            return self._bound[text]
        return None if self._is_computed(written) else self._inside(written)

    def _is_computed(self, written: Form) -> bool:
        return not self._local_names.isdisjoint(_NAME.findall(written.span.text))
