"""Reads a `__get_pydantic_core_schema__` that only puts custom code around a known schema."""

import libcst as cst
from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.annotations import term_of
from contractlint.notations.python.helpers import returned_by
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


def core_schema(method: Definition) -> CoreSchema:
    failure = Unreadable("this builds a Pydantic schema in a way that is not understood", method.span)
    node, outer = method.node, returned_by(method)
    if not isinstance(node, cst.FunctionDef) or outer is None or len(node.params.params) < 2:
        raise failure
    source, handler = (each.name.value for each in node.params.params[-2:])
    schema: Expression | None = outer
    while schema and isinstance(schema.node, cst.Call):
        callee = schema.callee().span.text
        name = callee.rpartition(".")[2]
        if callee in (handler, f"{handler}.generate_schema") and schema.positional():
            asked = schema.positional()[0]
            return CoreSchema(None if asked.span.text == source else term_of(asked, {}), outer)
        if name in _SCALARS:
            return CoreSchema(
                Annotated(schema.span, (Named(schema.span, name=_SCALARS[name]),), (schema,)), outer
            )
        if name == "json_or_python_schema":
            schema = schema.keywords("json_schema").get("json_schema")
        else:
            schema = schema.keywords("function", "schema").get("schema") if name.endswith(_AROUND) else None
    raise failure
