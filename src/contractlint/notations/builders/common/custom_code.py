"""The steps that run a function of the author: refinements and transforms."""

from functools import cache, partial
from typing import Literal

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import values as v
from contractlint.ir.form import Leave, walk
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.common.steps import require_known_options
from contractlint.notations.builders.conversions import run_on
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.narrowing import Undecided, rule
from contractlint.notations.builders.messages import says_of
from contractlint.notations.builders.natives import Call, Method
from contractlint.shapes.verdicts import Validator

Style = Literal["predicate", "context", "payload"]
_BUILT_IN_CONVERSIONS = ("Number", "String", "Boolean", "parseInt", "parseFloat", "JSON.stringify")


def custom(function: v.Value, style: Style, span: Span, says: s.Says | None = None) -> s.Custom:
    @cache
    def validator() -> Validator:
        from contractlint.evaluate import validators

        return validators.validator(function, style)

    return s.Custom(span=span, says=says, validator=validator)


def refining(style: Style) -> Method:
    def apply(schema: s.Schema, call: Call) -> s.Schema:
        try:
            require_known_options(replace(call, arguments=call.arguments[1:]))
        except InputError as error:
            return s.checked(schema, rule(Undecided(error.span or call.at, error.message)))
        says = (
            says_of(call.given(1), of_value=call.dialect.has(Behaviour.MESSAGE_CALLBACK_TAKES_VALUE))
            if style == "predicate"
            else None
        )
        return s.checked(schema, custom(call.value(0), style, call.at, says))

    return apply


def transformed(schema: s.Schema, call: Call) -> s.Transformed:
    """By a function of the library, whose results are not evaluated."""
    from contractlint.notations.builders.common.stated_types import transform_result

    result = transform_result(call.library.project, call.at, schema)
    return s.wrap(s.Transformed, schema, span=call.at, result=result)


def mapped(schema: s.Schema, call: Call, function: v.Value | None = None) -> s.Schema:
    """By a function of the author, which is the first argument unless it is given."""
    function = function or call.value(0)
    guard = _guard(function, call)
    return replace(transformed(schema, call), change=partial(run_on, function), guard=guard)


def _guard(function: v.Value, call: Call) -> s.Custom | None:
    """A transform refuses by throwing, or through the context that Zod gives it."""
    has_context = call.dialect.has(Behaviour.TRANSFORM_CAN_REFUSE)
    if isinstance(function, v.Closure):
        takes_context = has_context and len(function.function.parameters) - len(function.bound) > 1
        throws = any(
            isinstance(form, Leave) and form.label == "throw" for form in walk(function.function.body)
        )
        return custom(function, "context", call.at) if takes_context or throws else None
    is_built_in = isinstance(function, v.External) and function.name in _BUILT_IN_CONVERSIONS
    return None if is_built_in else custom(function, "context", call.at)
