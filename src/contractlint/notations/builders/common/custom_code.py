"""The steps that run a function of the author: refinements and transforms."""

from functools import cache, partial
from typing import Literal

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import values
from contractlint.ir.form import Leave, walk
from contractlint.notations.builders import schemas
from contractlint.notations.builders.common.steps import require_known_options
from contractlint.notations.builders.conversions import run_on
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.narrowing import Undecided, rule
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import Call, Method
from contractlint.shapes.verdicts import Validator

Style = Literal["predicate", "context", "payload"]
_BUILT_IN_CONVERSIONS = ("Number", "String", "Boolean", "parseInt", "parseFloat", "JSON.stringify")


def custom(
    function: values.Value, style: Style, span: Span, error_text: schemas.ErrorText | None = None
) -> schemas.Custom:
    @cache
    def validator() -> Validator:
        from contractlint.evaluate import validators

        return validators.validator(function, style)

    return schemas.Custom(span=span, error_text=error_text, validator=validator)


def refining(style: Style) -> Method:
    def apply(schema: schemas.Schema, call: Call) -> schemas.Schema:
        try:
            require_known_options(replace(call, arguments=call.arguments[1:]))
        except InputError as error:
            return schemas.checked(schema, rule(Undecided(error.span or call.at, error.message)))
        error_text = (
            error_text_of(call.given(1), of_value=call.dialect.has(Behaviour.MESSAGE_CALLBACK_TAKES_VALUE))
            if style == "predicate"
            else None
        )
        return schemas.checked(schema, custom(call.value(0), style, call.at, error_text))

    return apply


def transformed(schema: schemas.Schema, call: Call) -> schemas.Transformed:
    """A transform by a function of the library, whose results are not evaluated."""
    from contractlint.notations.builders.common.stated_types import transform_result

    result = transform_result(call.library.project, call.at, schema)
    return schemas.wrap(schemas.Transformed, schema, span=call.at, result=result)


def mapped(schema: schemas.Schema, call: Call, function: values.Value | None = None) -> schemas.Schema:
    """A transform by a function of the author, which is the first argument unless it is given."""
    function = function or call.value(0)
    guard = _guard(function, call)
    return replace(transformed(schema, call), change=partial(run_on, function), guard=guard)


def _guard(function: values.Value, call: Call) -> schemas.Custom | None:
    """A transform refuses by throwing, or through the context that Zod gives it."""
    has_context = call.dialect.has(Behaviour.TRANSFORM_CAN_REFUSE)
    if isinstance(function, values.Closure):
        takes_context = has_context and len(function.function.parameters) - len(function.bound) > 1
        throws = any(
            isinstance(form, Leave) and form.label == "throw" for form in walk(function.function.body)
        )
        return custom(function, "context", call.at) if takes_context or throws else None
    is_built_in = isinstance(function, values.External) and function.name in _BUILT_IN_CONVERSIONS
    return None if is_built_in else custom(function, "context", call.at)
