"""Questions for the evaluator. It is imported only when a model needs more than literals."""

import libcst as cst

from contractlint.core.errors import Unreadable, Unresolved
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls
from contractlint.evaluate.nodes import ValueNode
from contractlint.evaluate.python.constants import evaluate, value_of
from contractlint.evaluate.running.operations import from_plain
from contractlint.evaluate.values import Closure, Pattern, Record, Sequence, Unknown, Value
from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.enums import member_value
from contractlint.shapes.verdicts import Validator


def constant_of(expression: Expression) -> Json:
    node = expression.followed().node
    if isinstance(node, cst.Attribute):
        last = expression.followed()
        target = (last.part(node.value) if node.attr.value == "value" else last).target()
        if isinstance(target, Definition) and (member := member_value(target)):
            return member.value
    return _json(_value(expression))


def result_of(function: Expression | Definition, *arguments: Json) -> Json:
    return _json(calls.invoke(_value(function), *(from_plain(each, function.span) for each in arguments)))


def pattern_of(expression: Expression) -> str:
    value = _value(expression)
    return value.inline if isinstance(value, Pattern) else expression.text()


def validator_for(function: Expression | Definition, *, is_predicate: bool) -> Validator:
    from contractlint.evaluate.validators import validator

    return validator(_value(function), "predicate" if is_predicate else "thrower")


def validator_of_variable(function: Expression | Definition, variable: str) -> Validator:
    """Of a function that raises an error to refuse what one of its parameters holds, which may be `self`."""
    from contractlint.evaluate.probing.probes import Subject
    from contractlint.evaluate.validators import FunctionValidator, validator

    value = _value(function)
    if not isinstance(value, Closure):
        return validator(value, "thrower")
    return FunctionValidator(Subject(value, variable), "thrower")


def _value(source: Expression | Definition) -> Value:
    return (
        value_of(source, source.span)
        if isinstance(source, Definition)
        else evaluate(source.scope, source.node)
    )


def _json(value: Value) -> Json:
    if isinstance(value, Unknown):
        raise (Unresolved if value.code == "unresolved" else Unreadable)(value.reason, value.span)
    if isinstance(value, Record) and value.kind == "instance":
        raise Unreadable("this is an object, not plain data", value.span)
    if isinstance(value, Sequence) and not value.gap:
        return [_json(item) for item in value.items]
    if isinstance(value, Record) and not value.gap:
        return {str(key): _json(calls.settled(entry.value)) for key, entry in value.entries.items()}
    return ValueNode(value).plain()
