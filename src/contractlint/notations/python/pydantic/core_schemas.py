"""Reads a `__get_pydantic_core_schema__` that only puts custom code around a known schema."""

import re

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
)
from contractlint.languages.python.idioms import (
    parameter_names,
)
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.straight_line import returned_by
from contractlint.notations.python.annotations import term_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.terms import Annotated, Named, Term

METHOD = "__get_pydantic_core_schema__"
_SCALARS = {
    "str_schema": "builtins.str",
    "int_schema": "builtins.int",
    "float_schema": "builtins.float",
    "bool_schema": "builtins.bool",
    "datetime_schema": "datetime.datetime",
    "date_schema": "datetime.date",
    "uuid_schema": "uuid.UUID",
    "any_schema": "typing.Any",
}
_AROUND = ("after_validator_function", "before_validator_function", "wrap_validator_function")


class CoreSchema(Struct, frozen=True):
    term: Term | None
    """None for the type that it was asked about."""
    at: Expression
    mode: str = "opaque"
    """`narrows` if all the code around it runs after the schema, and `none` if there is no such code."""


def core_schema(method: Definition) -> CoreSchema:
    failure = Unreadable("this builds a Pydantic schema in a way that is not understood", method.span)
    node, outer = method.form, returned_by(method, Expression)
    parameters = parameter_names(node, "plain") if isinstance(node, form.Function) else []
    if outer is None or len(parameters) < 2:
        raise failure
    source, handler = parameters[-2:]
    schema: Expression | None = outer
    mode = "none"
    while schema and isinstance(schema.node, Call):
        callee = schema.callee().span.text
        name = callee.rpartition(".")[2]
        if callee in (handler, f"{handler}.generate_schema") and schema.positional():
            asked = schema.positional()[0]
            return CoreSchema(None if asked.span.text == source else term_of(asked, {}), outer, mode)
        if name in _SCALARS:
            return CoreSchema(
                Annotated(schema.span, (Named(schema.span, name=_SCALARS[name]),), (schema,)), outer, mode
            )
        mode = _mode_inside(mode, name, schema, method)
        if name == "json_or_python_schema":
            schema = schema.keywords("json_schema").get("json_schema")
        else:
            schema = schema.keywords("function", "schema").get("schema") if name.endswith(_AROUND) else None
    raise failure


def _mode_inside(mode: str, name: str, schema: Expression, method: Definition) -> str:
    """The mode of the code so far, once the schema function with this name is added to it."""
    runs_after = name.endswith((_AROUND[0], "json_or_python_schema"))
    if not runs_after or mode == "opaque" or _changes_writing(schema):
        return "opaque"
    return "narrows" if name.endswith(_AROUND[0]) and not _only_converts(schema, method) else mode


def _only_converts(schema: Expression, method: Definition) -> bool:
    """Its validator is the class itself, which has no constructor of its own."""
    function = schema.keywords("function").get("function")
    has_constructor = not {"__new__", "__init__"}.isdisjoint(method.scope.bindings.by_name)
    return function is not None and function.span.text == "cls" and not has_constructor


def _changes_writing(schema: Expression) -> bool:
    """A serializer that only makes a string of the value is taken to undo the validator."""
    serializer = schema.keywords().get("serialization")
    return serializer is not None and not re.search(r"to_string_ser_schema|\bstr\b", serializer.span.text)
