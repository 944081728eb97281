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
from contractlint.evaluate import calls
from contractlint.evaluate import values as v
from contractlint.evaluate.nodes import ValueNode
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.conversions import names_in, plain, probe_value, problem
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.views import view
from contractlint.notations.builders.operations import listed_values
from contractlint.project.checkout import Project
from contractlint.shapes import model as m
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.verdicts import Marker

MAX_TARGETS_OF_ONE_FUNCTION = 200
"""A lazy schema can make a new lazy schema each time, without end."""

_CALLED = re.compile(r"\s*[(<]")

Built: TypeAlias = s.Schema | v.Value
Function: TypeAlias = Callable[["Call"], Built]
Method: TypeAlias = Callable[[s.Schema, "Call"], Built]


class Library(Struct, eq=False):
    """Plays one library, at one version, for the evaluator."""

    project: Project
    dialect: Dialect
    member: Callable[["Library", s.Schema, str, Span], Built]
    """What `schema.name` gives."""

    def value(self, built: Built) -> v.Value:
        return SchemaValue(built.span, built, self) if isinstance(built, s.Schema) else built

    def opaque(self, span: Span, reason: str) -> s.Schema:
        return s.opaque(m.Unknown(span, reason), self.dialect)

    def not_known(self, name: str, span: Span) -> s.Schema:
        return self.opaque(
            name_span(name, span), f"{self.dialect.notation.name}'s `{name}` is not understood"
        )

    def function(self, run: Function, name: str, span: Span) -> v.Value:
        """What goes wrong in it gives a schema that is not understood, so that what wraps it still is."""

        def attempt(invocation: v.Invocation) -> v.Value:
            call = Call(self, invocation.span, name_span(name, span), invocation.arguments)
            try:
                return self.value(run(call))
            except InputError as error:
                return self.value(s.opaque(m.unknown(error, call.at), self.dialect))

        return v.NativeFunction(span, attempt)

    def namespace(self, table: Mapping[str, "Function | Mapping[str, Function]"], span: Span) -> v.Namespace:
        def find(name: str, at: Span) -> v.Value:
            found = table.get(name)
            if found is None and name[:1].isupper() and self.dialect.has(Behaviour.EXPORTS_CLASSES):
                return v.external(name, at)
            if found is None:
                return self.value(self.not_known(name, at))
            return self.function(found, name, at) if callable(found) else self.namespace(found, at)

        return v.Namespace(span, find)

    def schema(self, value: v.Value) -> s.Schema:
        value = calls.settled(value)
        if isinstance(value, SchemaValue):
            return value.schema
        if isinstance(value, v.Record) and self.dialect.has(Behaviour.TAKES_JSON_SCHEMA):
            from contractlint.notations.json_schema.schemas import schema_declaration

            literal = schema_declaration(self.project, "", ValueNode(value))
            shape, default = literal.reads, literal.default
            return s.Leaf(span=value.span, dialect=self.dialect, shape=shape, published_default=default)
        return s.opaque(
            m.unknown(problem(value, f"a {self.dialect.notation.name} schema"), value.span), self.dialect
        )

    def deferred(self, function: v.Value, receiver: v.Value | None = None) -> s.Schema:
        """The schema that a function returns. The same function over the same values gives the same one."""
        if not isinstance(function, v.Closure):
            return self.schema(calls.invoke(function))
        targets = self.project.service(_targets).setdefault(function.span, {})
        key = _captured(function)
        if key not in targets:
            if len(targets) >= MAX_TARGETS_OF_ONE_FUNCTION:
                return self.opaque(function.span, "this makes new schemas without end")
            targets[key] = s.Target(
                lambda: self.schema(calls.invoke(function, receiver=receiver)), function.span, self.dialect
            )
        return s.Deferred(span=function.span, dialect=self.dialect, target=targets[key])


class SchemaValue(v.Native, eq=False):
    schema: s.Schema
    library: Library

    def get(self, name: str, span: Span) -> v.Value:
        found = self.library.member(self.library, self.schema, name, span)
        shape = found.shape if isinstance(found, s.Leaf) else None
        if isinstance(shape, m.Unknown) and not _CALLED.match(span.source.text, span.end):
            # A property that is not known need not be a schema, and code may branch on it.
            return v.Unknown(shape.span, shape.reason, shape.code)
        return self.library.value(found)

    def call(self, call: v.Invocation) -> v.Value:
        """An unknown method is a schema that is not understood, and so is its result."""
        return self if s.is_opaque(self.schema) else super().call(call)

    def spread(self) -> v.Record | v.Sequence | None:
        """For `as: values` and `as: keys`."""
        if isinstance(self.schema, s.Fields):
            return entries_value(self.library, self.schema, self.span)
        values = listed_values(self.schema)
        return None if values is None else v.Sequence(self.span, tuple(probe_value(*each) for each in values))

    def declaration(self, name: str, span: Span) -> Declaration | None:
        schema = self.schema
        reads, writes, output = view(schema, "reads"), view(schema, "writes"), view(schema, "output")
        default = schema.default if isinstance(schema, s.Defaulted) and schema.parsed else None
        notation = self.library.dialect.notation
        return Declaration(
            name, span, notation, reads, writes, output, default=default or schema.published_default
        )


class Action(v.Native, eq=False):
    """A step for Valibot's `pipe` or Zod's `check`."""

    apply: Callable[[s.Schema], Built]


class Call(Struct):
    library: Library
    span: Span
    at: Span
    """The name that is called. In a chain, only this is on the call's own line."""
    arguments: tuple[v.Value, ...]

    @property
    def dialect(self) -> Dialect:
        return self.library.dialect

    def shifted(self) -> "Call":
        return replace(self, arguments=self.arguments[1:])

    def given(self, index: int) -> v.Value | None:
        value = calls.settled(self.arguments[index]) if index < len(self.arguments) else None
        return None if isinstance(value, v.Scalar) and value.value is v.UNDEFINED else value

    def value(self, index: int) -> v.Value:
        value = self.given(index)
        if value is None:
            raise Unreadable(f"{excerpt(self.at)} lacks an argument", self.at)
        return value

    def option(self, index: int, name: str) -> v.Value | None:
        options = self.given(index)
        entry = options.entries.get(name) if isinstance(options, v.Record) else None
        return replace(self, arguments=(entry.value,)).given(0) if entry else None

    def schema(self, index: int) -> s.Schema:
        return self.library.schema(self.value(index))

    def schemas(self, index: int) -> tuple[s.Schema, ...]:
        """The last stands for any that are not known."""
        listed = self.value(index)
        if not isinstance(listed, v.Sequence):
            raise problem(listed, "a list of schemas")
        return tuple(map(self.library.schema, (*listed.items, *filter(None, [listed.gap]))))

    def fields(self, index: int) -> s.Fields:
        given = self.given(index) or v.record(self.span)
        if not isinstance(given, v.Record):
            gap = s.opaque(m.unknown(problem(given, "an object of schemas"), self.at), self.dialect)
            return s.Fields(span=self.span, dialect=self.dialect, entries={}, rest=gap)
        library = self.library
        entries = {
            str(name): s.Entry(
                entry.key.span,
                library.deferred(entry.value, given) if entry.getter else library.schema(entry.value),
                entry.doc,
            )
            for name, entry in given.entries.items()
        }
        rest = library.schema(given.gap) if given.gap else None
        return s.Fields(span=self.span, dialect=self.dialect, entries=entries, rest=rest)

    def choice(self, index: int) -> s.Choice:
        """Of one value, of a list of values, or of the values of an object or enum."""
        given = self.value(index)
        if isinstance(given, v.Record | v.Sequence) and given.gap:
            raise problem(given.gap)
        if isinstance(given, v.Record):
            named = {str(name): entry.value for name, entry in given.entries.items()}
        else:
            items = given.items if isinstance(given, v.Sequence) else (given,)
            named = {_name_of(plain(item)): item for item in items}
        stated = ((name, plain(item), item.span) for name, item in named.items())
        members = {name: (value, span) for name, value, span in stated if value is not Marker.ABSENT}
        return s.Choice(span=self.span, dialect=self.dialect, members=members)

    def number(self, index: int) -> float:
        given = self.value(index)
        number = given.value if isinstance(given, v.Scalar) else None
        if isinstance(number, bool) or not isinstance(number, int | float) or math.isnan(number):
            raise problem(given, "a number")
        return number

    def text(self, index: int) -> str:
        text = v.string_of(self.value(index))
        if text is None:
            raise problem(self.value(index), "a string")
        return text

    def names(self, index: int) -> list[str]:
        return names_in(self.value(index))

    def leaf(self, make: Callable[[Span], m.Shape], *, takes_undefined: bool = False) -> s.Leaf:
        shape = make(self.span)
        return s.Leaf(span=self.span, dialect=self.dialect, shape=shape, takes_undefined=takes_undefined)


def entries_value(library: Library, fields: s.Fields, span: Span) -> v.Record:
    """An object schema's fields as code sees them: `shape`, `entries`, `properties`."""
    entries = {
        name: v.RecordEntry(v.Scalar(entry.span, name), library.value(entry.schema), entry.comment)
        for name, entry in fields.entries.items()
    }
    rest = fields.rest.shape if isinstance(fields.rest, s.Leaf) else None
    gap = v.Unknown(rest.span, rest.reason, rest.code) if isinstance(rest, m.Unknown) else None
    return v.Record(span, entries, gap=gap)


def name_span(name: str, member: Span) -> Span:
    return Span(member.source, member.end - len(name), member.end) if member.text.endswith(name) else member


def _name_of(value: Json) -> str:
    return value if isinstance(value, str) else f"{type(value).__name__} {value}"


def _captured(function: v.Closure) -> tuple[object, ...]:
    captured: list[object] = [function.receiver, *function.bound]
    scope: v.Scope | None = function.scope
    while scope is not None:
        captured += scope.names.values()
        scope = scope.parent
    return tuple(captured)


def _targets(_: Project) -> dict[Span, dict[tuple[object, ...], s.Target]]:
    return {}
