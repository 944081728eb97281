"""Types that come from outside the type syntax: evaluated values, schemas and third-party packages."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, children
from contractlint.languages.table import load
from contractlint.languages.typescript.modules import Declared, External
from contractlint.notations.table import orms_of
from contractlint.notations.typescript.libraries import library_of
from contractlint.notations.typescript.types.algebra import PRIMITIVES
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.model import (
    Builtin,
    Deferred,
    ObjectType,
    Property,
    SchemaType,
    as_error,
    head,
    quoted,
)
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Const, Shape, Unknown

if TYPE_CHECKING:
    from contractlint.evaluate.values import Value

_LIVE_OBJECTS = {
    "react": r"React(Node|Element|Portal)|FC|\w*Component(Type|Class)?|\w*Ref(Object)?"
    r"|Dispatch|\w*HTMLAttributes|ComponentProps\w*|\w+Event(Handler)?",
    "vue": r"App|(Define|Functional)?Component\w*|VNode|(Computed|Shallow)?Ref",
    "rxjs": r"Observable|Observer|\w*Subject|Subscri(ption|ber)|OperatorFunction",
    "express": r"Request|Response|NextFunction|RequestHandler|Router|Express",
    "lit": r"LitElement|TemplateResult",
    "node:buffer": r"Buffer|Blob",
    "node:events": r"EventEmitter|default",
    "node:stream": r"Readable|Writable|Duplex|Transform|PassThrough",
    "node:http": r"Server|IncomingMessage|ServerResponse|Agent",
}
"""Types of well-known packages that are certainly not JSON."""


def generated_type(context: Context, found: External) -> Shape | None:
    """A type of a package that is generated from the checkout, as Prisma's client is."""
    library = library_of(found.package)
    return load(library.generated_types)(context, found) if library and library.generated_types else None


def third_party_type(found: External, span: Span, arguments: Sequence[Shape]) -> Shape:
    library = library_of(found.package)
    type_: Shape | None = load(library.types)(found, span, arguments) if library and library.types else None
    if type_:
        return type_
    name = found.names[-1] if found.names else found.specifier
    if found.package in _LIVE_OBJECTS and re.fullmatch(_LIVE_OBJECTS[found.package], name):
        return Builtin(span, name, arguments=tuple(arguments))
    return Unknown(span, f"`{name}` comes from the package {found.package}, which is not read")


def table_type(context: Context, declared: Declared) -> Shape | None:
    """Of a variable that holds a table or an enum of an ORM."""
    if not orms_of(context.scope.project, declared.span.source.path):
        return None
    from contractlint.notations.databases.script_types import variable_type

    return variable_type(context, declared)


def evaluated(context: Context, expression: SyntaxNode) -> Shape:
    """The type of a computed value. Only a schema's and a scalar's follow from the value."""
    from contractlint.notations.typescript.constants import evaluate

    span = context.span(expression)
    if context.values:
        return Unknown(span, f"the type of {quoted(span)} is not known")
    return _computed(context, evaluate(context.scope, expression), span)


def declared_value(context: Context, declared: Declared) -> Shape:
    return _computed(context, _value_of(declared), declared.span)


def returned(context: Context, function: SyntaxNode) -> Shape:
    """What a function gives when it is evaluated, which tells the types of the schemas that it builds."""
    from contractlint.evaluate import calls, values
    from contractlint.notations.typescript.constants import evaluate

    parameters = child_in(function, "parameters")
    places = map(context.span, children(parameters) if parameters else [function])
    arguments = (values.Unknown(place, f"the argument {quoted(place)} is not known") for place in places)
    result = calls.invoke(evaluate(context.scope, function), *arguments)
    return _computed(context, result, context.span(function))


def with_schemas(spelled: Shape, computed: Shape) -> Shape:
    """A type as the syntax shows it, and the schemas in it as their values do."""
    top = computed if isinstance(computed, SchemaType) else head(spelled)
    if isinstance(top, ObjectType) and isinstance(computed, ObjectType):
        return replace(top, properties=top.properties | computed.properties)
    return (
        computed
        if isinstance(top, SchemaType | Unknown) and isinstance(computed, SchemaType | ObjectType)
        else spelled
    )


def enum_members(context: Context, declared: Declared) -> ObjectType:
    cases = head(_exact(context, _value_of(declared)))
    if isinstance(cases, ObjectType) and cases.gap is None:
        return cases
    if isinstance(gap := cases.gap if isinstance(cases, ObjectType) else cases, Unknown):
        raise as_error(gap)
    raise Unreadable("this enum is not understood", declared.span)


def _value_of(declared: Declared) -> "Value":
    from contractlint.notations.typescript.constants import value_of

    return value_of(declared.scope.project, declared, declared.span)


def _computed(context: Context, value: "Value", span: Span) -> Shape:
    type_ = _exact(context, value)
    if isinstance(type_, Const) and type_.value is not None:
        return PRIMITIVES[type(type_.value)](span)
    if isinstance(type_, SchemaType | Unknown):
        return type_
    gap = Unknown(span, f"the type of {quoted(span)} is not known: it is computed")
    properties = type_.properties if isinstance(type_, ObjectType) else {}
    schemas = {name: part for name, part in properties.items() if isinstance(head(part.type), SchemaType)}
    return ObjectType(span, schemas, gap=gap) if schemas else gap


def _exact(context: Context, value: "Value") -> Shape:
    """The type that a value would have if it were written out with `as const`."""
    from contractlint.evaluate import values

    def part_type(part: "Value") -> Shape:
        if isinstance(part, values.Scalar):
            return _exact(context, part)
        return context.remember(part, lambda: Deferred(part.span, lambda: _exact(context, part)))

    span = value.span
    if isinstance(value, values.Native):
        if schema := _schema_type(context, value):
            return schema
        value = value.spread() or value
    match value:
        case values.Scalar(value=scalar) if scalar is not values.UNDEFINED:
            return Const(span, scalar)
        case values.Sequence(items=items, gap=None):
            return shapes.Tuple(span, tuple(map(part_type, items)), len(items))
        case values.Record(entries=entries, gap=gap):
            properties = {
                str(name): Property(str(name), entry.key.span, part_type(entry.value))
                for name, entry in entries.items()
            }
            return ObjectType(span, properties, gap=Unknown(gap.span, gap.reason, gap.code) if gap else None)
        case values.Unknown(reason=reason, code=code):
            return Unknown(span, reason, code)
    return Unknown(span, f"the type of {quoted(span)} is not known")


def _schema_type(context: Context, value: "Value") -> SchemaType | None:
    from contractlint.evaluate.calls import member
    from contractlint.notations.builders.natives import SchemaValue
    from contractlint.notations.typescript.types.inference import inferred_type

    if not isinstance(value, SchemaValue):
        return None
    return SchemaType(
        value.span,
        "schema",
        input=inferred_type(context, value.schema, "writes"),
        output=inferred_type(context, value.schema, "output"),
        member=lambda name: _exact(context, member(value, name, value.span)),
    )
