"""Schemas, and the calls that make them, as values of the evaluator."""

import math
import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, values
from contractlint.evaluate.nodes import ValueNode
from contractlint.notations.builders import schemas
from contractlint.notations.builders.conversions import error_for, names_in, probe_value, to_json
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.views import view
from contractlint.notations.builders.operations import listed_values
from contractlint.project.checkout import Project
from contractlint.shapes import model as shapes
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.verdicts import Marker

MAX_TARGETS_OF_ONE_FUNCTION = 200
"""A lazy schema can make a new lazy schema each time, without end."""

_CALLED = re.compile(r"\s*[(<]")

Built: TypeAlias = schemas.Schema | values.Value
Function: TypeAlias = Callable[["Call"], Built]
Method: TypeAlias = Callable[[schemas.Schema, "Call"], Built]


class Library(Struct, eq=False):
    """Plays one library, at one version, for the evaluator."""

    project: Project
    dialect: Dialect
    member: Callable[["Library", schemas.Schema, str, Span], Built]
    """What `schema.name` gives."""

    def value(self, built: Built) -> values.Value:
        return SchemaValue(built.span, built, self) if isinstance(built, schemas.Schema) else built

    def opaque(self, span: Span, reason: str) -> schemas.Schema:
        return schemas.opaque(shapes.Unknown(span, reason), self.dialect)

    def not_known(self, name: str, span: Span) -> schemas.Schema:
        return self.opaque(
            name_span(name, span), f"{self.dialect.notation.name}'s `{name}` is not understood"
        )

    def function(self, run: Function, name: str, span: Span) -> values.Value:
        """What goes wrong in it gives a schema that is not understood, so that what wraps it still is."""

        def attempt(invocation: values.Invocation) -> values.Value:
            call = Call(self, invocation.span, name_span(name, span), invocation.arguments)
            try:
                return self.value(run(call))
            except InputError as error:
                return self.value(schemas.opaque(shapes.unknown(error, call.at), self.dialect))

        return values.NativeFunction(span, attempt)

    def namespace(
        self, table: Mapping[str, "Function | Mapping[str, Function]"], span: Span
    ) -> values.Namespace:
        def find(name: str, at: Span) -> values.Value:
            found = table.get(name)
            if found is None and name[:1].isupper() and self.dialect.has(Behaviour.EXPORTS_CLASSES):
                return values.external(name, at)
            if found is None:
                return self.value(self.not_known(name, at))
            return self.function(found, name, at) if callable(found) else self.namespace(found, at)

        return values.Namespace(span, find)

    def schema(self, value: values.Value) -> schemas.Schema:
        value = calls.settled(value)
        if isinstance(value, SchemaValue):
            return value.schema
        if isinstance(value, values.Record) and self.dialect.has(Behaviour.TAKES_JSON_SCHEMA):
            from contractlint.notations.json_schema.schemas import schema_declaration

            literal = schema_declaration(self.project, "", ValueNode(value))
            shape, default = literal.reads, literal.default
            return schemas.Leaf(span=value.span, dialect=self.dialect, shape=shape, published_default=default)
        return schemas.opaque(
            shapes.unknown(error_for(value, f"a {self.dialect.notation.name} schema"), value.span),
            self.dialect,
        )

    def deferred(self, function: values.Value, receiver: values.Value | None = None) -> schemas.Schema:
        """The schema that a function returns. The same function over the same values gives the same one."""
        if not isinstance(function, values.Closure):
            return self.schema(calls.invoke(function))
        targets = self.project.service(_targets).setdefault(function.span, {})
        key = _captured(function)
        if key not in targets:
            if len(targets) >= MAX_TARGETS_OF_ONE_FUNCTION:
                return self.opaque(function.span, "this makes new schemas without end")
            targets[key] = schemas.Target(
                lambda: self.schema(calls.invoke(function, receiver=receiver)), function.span, self.dialect
            )
        return schemas.Deferred(span=function.span, dialect=self.dialect, target=targets[key])


class SchemaValue(values.Native, eq=False):
    schema: schemas.Schema
    library: Library

    def get(self, name: str, span: Span) -> values.Value:
        found = self.library.member(self.library, self.schema, name, span)
        shape = found.shape if isinstance(found, schemas.Leaf) else None
        if isinstance(shape, shapes.Unknown) and not _CALLED.match(span.source.text, span.end):
            # A property that is not known need not be a schema, and code may branch on it.
            return values.Unknown(shape.span, shape.reason, shape.code)
        return self.library.value(found)

    def call(self, call: values.Invocation) -> values.Value:
        """An unknown method is a schema that is not understood, and so is its result."""
        return self if schemas.is_opaque(self.schema) else super().call(call)

    def spread(self) -> values.Record | values.Sequence | None:
        """The schema's fields or literals, for `as: keys` and `as: values`."""
        if isinstance(self.schema, schemas.Fields):
            return entries_value(self.library, self.schema, self.span)
        options = listed_values(self.schema)
        return (
            None
            if options is None
            else values.Sequence(self.span, tuple(probe_value(*listed) for listed in options))
        )

    def declaration(self, name: str, span: Span) -> Declaration | None:
        schema = self.schema
        reads, writes, output = view(schema, "reads"), view(schema, "writes"), view(schema, "output")
        default = schema.default if isinstance(schema, schemas.Defaulted) and schema.parsed else None
        notation = self.library.dialect.notation
        return Declaration(
            name, span, notation, reads, writes, output, default=default or schema.published_default
        )


class Action(values.Native, eq=False):
    """A step for Valibot's `pipe` or Zod's `check`."""

    apply: Callable[[schemas.Schema], Built]


class Call(Struct):
    library: Library
    span: Span
    at: Span
    """The name that is called. In a chain, only this is on the call's own line."""
    arguments: tuple[values.Value, ...]

    @property
    def dialect(self) -> Dialect:
        return self.library.dialect

    def shifted(self) -> "Call":
        return replace(self, arguments=self.arguments[1:])

    def given(self, index: int) -> values.Value | None:
        value = calls.settled(self.arguments[index]) if index < len(self.arguments) else None
        return None if isinstance(value, values.Scalar) and value.value is values.UNDEFINED else value

    def value(self, index: int) -> values.Value:
        value = self.given(index)
        if value is None:
            raise Unreadable(f"{excerpt(self.at)} lacks an argument", self.at)
        return value

    def option(self, index: int, name: str) -> values.Value | None:
        options = self.given(index)
        entry = options.entries.get(name) if isinstance(options, values.Record) else None
        return replace(self, arguments=(entry.value,)).given(0) if entry else None

    def schema(self, index: int) -> schemas.Schema:
        return self.library.schema(self.value(index))

    def schema_list(self, index: int) -> tuple[schemas.Schema, ...]:
        """The schemas in a list. If it may hold more than are known, a last one stands for those."""
        listed = self.value(index)
        if not isinstance(listed, values.Sequence):
            raise error_for(listed, "a list of schemas")
        return tuple(map(self.library.schema, (*listed.items, *filter(None, [listed.gap]))))

    def fields(self, index: int) -> schemas.Fields:
        given = self.given(index) or values.record(self.span)
        if not isinstance(given, values.Record):
            gap = schemas.opaque(
                shapes.unknown(error_for(given, "an object of schemas"), self.at), self.dialect
            )
            return schemas.Fields(span=self.span, dialect=self.dialect, entries={}, rest=gap)
        library = self.library
        entries = {
            str(name): schemas.FieldSchema(
                entry.key.span,
                library.deferred(entry.value, given) if entry.getter else library.schema(entry.value),
                entry.doc,
            )
            for name, entry in given.entries.items()
        }
        rest = library.schema(given.gap) if given.gap else None
        return schemas.Fields(span=self.span, dialect=self.dialect, entries=entries, rest=rest)

    def choice(self, index: int) -> schemas.Choice:
        """A choice of one value, of a list of values, or of the values of an object or enum."""
        given = self.value(index)
        if isinstance(given, values.Record | values.Sequence) and given.gap:
            raise error_for(given.gap)
        if isinstance(given, values.Record):
            named = {str(name): entry.value for name, entry in given.entries.items()}
        else:
            items = given.items if isinstance(given, values.Sequence) else (given,)
            named = {_name_of(to_json(item)): item for item in items}
        stated = ((name, to_json(item), item.span) for name, item in named.items())
        members = {name: (value, span) for name, value, span in stated if value is not Marker.ABSENT}
        return schemas.Choice(span=self.span, dialect=self.dialect, members=members)

    def number(self, index: int) -> float:
        given = self.value(index)
        number = given.value if isinstance(given, values.Scalar) else None
        if isinstance(number, bool) or not isinstance(number, int | float) or math.isnan(number):
            raise error_for(given, "a number")
        return number

    def text(self, index: int) -> str:
        text = values.string_of(self.value(index))
        if text is None:
            raise error_for(self.value(index), "a string")
        return text

    def names(self, index: int) -> list[str]:
        return names_in(self.value(index))

    def leaf(self, make: Callable[[Span], shapes.Shape], *, takes_undefined: bool = False) -> schemas.Leaf:
        shape = make(self.span)
        return schemas.Leaf(
            span=self.span, dialect=self.dialect, shape=shape, takes_undefined=takes_undefined
        )


def entries_value(library: Library, fields: schemas.Fields, span: Span) -> values.Record:
    """An object schema's fields as code sees them: `shape`, `entries`, `properties`."""
    entries = {
        name: values.RecordEntry(values.Scalar(entry.span, name), library.value(entry.schema), entry.comment)
        for name, entry in fields.entries.items()
    }
    rest = fields.rest.shape if isinstance(fields.rest, schemas.Leaf) else None
    gap = values.Unknown(rest.span, rest.reason, rest.code) if isinstance(rest, shapes.Unknown) else None
    return values.Record(span, entries, gap=gap)


def name_span(name: str, member: Span) -> Span:
    return Span(member.source, member.end - len(name), member.end) if member.text.endswith(name) else member


def _name_of(value: Json) -> str:
    return value if isinstance(value, str) else f"{type(value).__name__} {value}"


def _captured(function: values.Closure) -> tuple[object, ...]:
    captured: list[object] = [function.receiver, *function.bound]
    scope: values.Scope | None = function.scope
    while scope is not None:
        captured += scope.names.values()
        scope = scope.parent
    return tuple(captured)


def _targets(_: Project) -> dict[Span, dict[tuple[object, ...], schemas.Target]]:
    return {}
