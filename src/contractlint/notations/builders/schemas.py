"""A schema as the calls built it, in terms that Zod, Valibot and TypeBox share.

This keeps what a shape forgets and later calls need: the order of wrappers, and which library gave them.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.builders.dialects import Dialect
from contractlint.shapes.model import Default, Lazy, Shape, Unknown, unknown
from contractlint.shapes.verdicts import Probe, Validator

ErrorText: TypeAlias = Callable[[Probe, dict[str, Json]], str | None]
"""Custom error text, from the refused probe and the library's details of the issue."""

_CIRCULAR = "this schema is defined by itself"


class Check(Struct, eq=False, kw_only=True):
    span: Span
    error_text: ErrorText | None = None


class Limit(Check, eq=False, kw_only=True):
    """`min` and `max` hold a number's value, and the length of anything else."""

    kind: Literal["min", "max", "above", "below", "integer", "multiple", "unique", "pattern", "format"]
    value: Any = None


class OneOf(Check, eq=False, kw_only=True):
    values: tuple[Json, ...]


class Custom(Check, eq=False, kw_only=True):
    validator: Callable[[], Validator]
    counted: bool = True
    """False for the library's own finer rules, which are nobody's custom code."""


class Rewrite(Check, eq=False, kw_only=True):
    """Changes a string for the checks after it, as `trim` does."""

    change: Callable[[str], str]


class StaticallyTyped(Lazy, eq=False, kw_only=True):
    """A part of the output that only TypeScript's types tell: a transform's result, or a type argument."""

    type: Shape
    is_known: Callable[[], bool]
    may_be_undefined: Callable[[], bool]


class Schema(Struct, eq=False, dict=True, kw_only=True):
    span: Span
    dialect: Dialect
    checks: tuple[Check, ...] = ()
    error_text: ErrorText | None = None
    doc: str = ""
    published_default: Default | None = None
    """TypeBox states a default without making the key optional."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span!r}>"


class Leaf(Schema, eq=False, kw_only=True):
    shape: Shape
    takes_undefined: bool = False
    coerces: bool = False
    stated: Shape | None = None
    """The type that the code claims for it, as in `z.custom<T>()`."""


class Choice(Schema, eq=False, kw_only=True):
    """An enum or a literal."""

    members: dict[str, tuple[Json, Span]]


class ListOf(Schema, eq=False, kw_only=True):
    item: Schema


class TupleOf(Schema, eq=False, kw_only=True):
    items: tuple[Schema, ...]
    rest: Schema | None = None
    drops_rest: bool = False


class FieldSchema(Struct, eq=False):
    span: Span
    schema: Schema
    comment: str = ""
    is_tag: bool = False
    """A discriminated union looks at it before any default is filled in."""


class Fields(Schema, eq=False, kw_only=True):
    entries: dict[str, FieldSchema]
    rest: Schema | None = None
    strict: bool = False
    error_text_for_keys: ErrorText | None = None


class MapOf(Schema, eq=False, kw_only=True):
    key: Schema
    value: Schema
    exhaustive: bool = False
    """If the keys can be listed, each must be there."""
    loose: bool = False
    """Keys that do not fit pass unchecked."""


class UnionOf(Schema, eq=False, kw_only=True):
    members: tuple[Schema, ...]
    tag: str | None = None


class IntersectionOf(Schema, eq=False, kw_only=True):
    members: tuple[Schema, ...]


class Deferred(Schema, eq=False, kw_only=True):
    """`lazy`, a getter, or a reference to the schema that is being defined."""

    target: "Target"


class Wrapped(Schema, eq=False, kw_only=True):
    """On its own it changes nothing, as `readonly` and `brand` do not."""

    inner: Schema


class Optional(Wrapped, eq=False, kw_only=True):
    pass


class Nullable(Wrapped, eq=False, kw_only=True):
    replacement: Default | None = None
    """Valibot parses this in the place of null."""


class Present(Wrapped, eq=False, kw_only=True):
    """Refuses what would come out undefined."""


class NotNull(Wrapped, eq=False, kw_only=True):
    pass


class Defaulted(Wrapped, eq=False, kw_only=True):
    default: Default
    parsed: bool = True
    """The default goes through `inner`, like any input."""


class WithFallback(Wrapped, eq=False, kw_only=True):
    """Gives a fallback where `inner` refuses."""


class Transformed(Wrapped, eq=False, kw_only=True):
    result: Shape
    change: Callable[[Probe], Probe] | None = None
    """Raises `InputError` where the result cannot be worked out."""
    guard: Custom | None = None
    """Set if it may itself refuse what `inner` gives."""


class Preprocessed(Wrapped, eq=False, kw_only=True):
    change: Callable[[Probe], Probe]
    """Raises `InputError` where the result cannot be worked out."""


class Piped(Wrapped, eq=False, kw_only=True):
    second: Schema


class Target:
    """What a `Deferred` stands for. Its copies share this, so it is built once."""

    def __init__(self, build: Callable[[], Schema], span: Span, dialect: Dialect) -> None:
        self._build = build
        self._span = span
        self._dialect = dialect

    def force(self) -> Schema:
        return compute_once_on(self, "_built", self._attempt, self._circular)

    def _attempt(self) -> Schema:
        try:
            return self._build()
        except InputError as error:
            return opaque(unknown(error, self._span), self._dialect)

    def _circular(self) -> Schema:
        return opaque(Unknown(self._span, _CIRCULAR), self._dialect)


SAME_PLACE = (Wrapped, UnionOf, IntersectionOf, Deferred)
"""Schemas whose parts are about the same value as they are."""

S = TypeVar("S", bound=Schema)
W = TypeVar("W", bound=Wrapped)


def opaque(shape: Unknown, dialect: Dialect) -> Leaf:
    return Leaf(span=shape.span, dialect=dialect, shape=shape)


def is_opaque(schema: Schema) -> bool:
    return isinstance(schema, Leaf) and isinstance(schema.shape, Unknown)


def wrap(kind: type[W], inner: Schema, **parts: Any) -> W:
    """The wrapper stands where `inner` does and keeps its description."""
    kept: dict[str, Any] = {"span": inner.span, "dialect": inner.dialect, "doc": inner.doc}
    return kind(inner=inner, published_default=inner.published_default, **(kept | parts))


def checked(schema: S, *checks: Check) -> S:
    return replace(schema, checks=(*schema.checks, *checks))


def forced(schema: Schema) -> Schema:
    """The schema that a chain of `Deferred` schemas ends in."""
    seen = set()
    while isinstance(schema, Deferred):
        if schema.target in seen:
            return opaque(Unknown(schema.span, _CIRCULAR), schema.dialect)
        seen.add(schema.target)
        schema = schema.target.force()
    return schema


def reachable(start: Schema, through: tuple[type[Schema], ...] = (Schema,)) -> Iterator[Schema]:
    """A schema and its parts, once each and in the order written. It looks only inside these kinds."""
    pending, seen = [start], set()
    while pending:
        schema = pending.pop()
        if schema not in seen:
            seen.add(schema)
            yield schema
            if isinstance(schema, through):
                pending += reversed(list(parts_of(schema)))


def parts_of(schema: Schema) -> Iterator[Schema]:
    match schema:
        case Wrapped():
            yield schema.inner
            if isinstance(schema, Piped):
                yield schema.second
        case Fields():
            yield from (entry.schema for entry in schema.entries.values())
        case ListOf():
            yield schema.item
        case TupleOf():
            yield from schema.items
        case MapOf():
            yield from (schema.key, schema.value)
        case UnionOf() | IntersectionOf():
            yield from schema.members
        case Deferred():
            yield schema.target.force()
    if isinstance(schema, Fields | TupleOf) and schema.rest is not None:
        yield schema.rest
