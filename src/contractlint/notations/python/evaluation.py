"""Questions for the evaluator. It is slow to import, so that waits until a model needs more than literals."""

from contractlint.documents.nodes import Json
from contractlint.evaluate.python.enums import Evaluation
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.scoped import ScopedForm
from contractlint.shapes.model import remembered
from contractlint.shapes.verdicts import Validator


def constant_of(expression: ScopedForm) -> Json:
    from contractlint.evaluate.python import constants

    return constants.constant_of(expression)


def result_of(function: ScopedForm | Definition, *arguments: Json) -> Json:
    from contractlint.evaluate.python import constants

    return constants.result_of(function, *arguments)


EVALUATION = Evaluation(constant_of, result_of)


def compiled_pattern(expression: ScopedForm) -> str | None:
    """The text of what `re.compile` made; None for any other value."""
    from contractlint.evaluate.python.constants import value_at
    from contractlint.evaluate.values import Pattern

    value = value_at(expression)
    return value.inline if isinstance(value, Pattern) else None


def validator_for(function: ScopedForm | Definition, *, is_predicate: bool) -> Validator:
    """The models that inherit a method share one validator, and so what it has found out."""
    if isinstance(function, Definition):
        return remembered(function, ("validator", is_predicate), lambda: _validator(function, is_predicate))
    return _validator(function, is_predicate)


def _validator(function: ScopedForm | Definition, is_predicate: bool) -> Validator:
    from contractlint.evaluate.python.constants import value_at
    from contractlint.evaluate.validators import validator

    return validator(value_at(function), "predicate" if is_predicate else "thrower")


def validator_of_variable(function: ScopedForm | Definition, variable: str) -> Validator:
    """Runs a function that raises an error to refuse what a parameter holds, which may be `self`."""
    from contractlint.evaluate.probing.subjects import Subject
    from contractlint.evaluate.python.constants import value_at
    from contractlint.evaluate.validators import FunctionValidator, validator
    from contractlint.evaluate.values import Closure

    value = value_at(function)
    if not isinstance(value, Closure):
        return validator(value, "thrower")
    return FunctionValidator(Subject(value, variable), "thrower")
