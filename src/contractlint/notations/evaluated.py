"""Turns the value that a reference names into a declaration, whatever the language."""

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.evaluate import calls
from contractlint.evaluate.nodes import ValueNode, unwrapped
from contractlint.evaluate.values import Class, Closure, Native, Record, Scalar, Sequence, Unknown, Value
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.paths import FieldPath


def declare(
    project: Project, reference: Reference, name: str, span: Span, value: Value, rest: FieldPath = ()
) -> Found:
    """Declares a function, a library's schema, a schema literal, a list of values or the keys of a map.

    `span` is that of the name. Steps of `rest` that lead through plain objects and classes are taken here.
    """
    while rest and isinstance(rest[0], str) and _is_container(value):
        value, name, rest = _step(value, name, rest[0], span), f"{name}.{rest[0]}", rest[1:]
        span = value.span
    as_default = reference.as_ == "default"
    if calls.function_in(value):
        from contractlint.evaluate.validators import function_declaration

        declared = function_declaration(project, name, span, value, reference.variable, as_default=as_default)
        return Found(declared, rest)
    if as_default or reference.variable:
        raise _not_understood(value, f"`{name}` is not a function", span)
    return Found(_data_declaration(project, reference, name, span, unwrapped(value)), rest)


def _data_declaration(
    project: Project, reference: Reference, name: str, span: Span, value: Value
) -> Declaration:
    if isinstance(value, Native):
        if not reference.as_ and (declaration := value.declaration(name, span)):
            return declaration
        value = value.spread() or value
    if not reference.as_ and is_schema_literal(value):
        from contractlint.notations.json_schema.schemas import schema_declaration

        return schema_declaration(project, name, ValueNode(value))
    if isinstance(value, Scalar):
        value = Sequence(value.span, (value,))
    if not isinstance(value, Sequence | Record) and not (isinstance(value, Class) and value.cases):
        raise _not_understood(value, f"`{name}` is not a schema, a list, a map or a function", span)
    from contractlint.notations.values import values_of

    return values_of(name, ValueNode(value), reference.as_ or "values")


def is_schema(value: Value) -> bool:
    """Whether a value, and not the type of the same name, is what a reference means."""
    value = unwrapped(value)
    if isinstance(value, Native):
        return value.declaration("", value.span) is not None
    return is_schema_literal(value)


def is_schema_literal(value: Value) -> bool:
    if not isinstance(value, Record) or value.kind != "object":
        return False
    from contractlint.notations.json_schema.schemas import looks_like_schema

    return looks_like_schema(ValueNode(Record(value.span, value.entries)))


def _is_container(value: Value) -> bool:
    value = unwrapped(value)
    return isinstance(value, Class) or (isinstance(value, Record) and not is_schema_literal(value))


def _step(owner: Value, name: str, key: str, span: Span) -> Value:
    owner = unwrapped(owner)
    known = calls.member_names(owner)
    if key not in known:
        if isinstance(owner, Record) and owner.gap:
            raise _not_understood(owner.gap, "", span)
        raise Unresolved(f"`{name}` has no member `{key}`{suggestion(key, known)}", span)
    found = calls.member(owner, key, span)
    if isinstance(found, Closure) and found.receiver is None:
        found.receiver = owner
    return found


def _not_understood(value: Value, message: str, span: Span) -> Unreadable | Unresolved:
    if isinstance(value, Unknown):
        return (Unresolved if value.code == "unresolved" else Unreadable)(value.reason, value.span)
    return Unreadable(message, span)
