"""The shape of a JSON value, whatever notation declared it.

Shapes are never changed once built and compare by identity, so a reader returns the same object for the same
declaration: that is how the comparer notices recursion and sharing.
"""

from collections.abc import Callable, Hashable
from typing import Literal, TypeVar

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe, Validator, Verdict

T = TypeVar("T")


class Shape(Struct, eq=False, dict=True):
    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span!r}>"


class Anything(Shape, eq=False):
    """Any JSON value, null included."""


class Const(Shape, eq=False):
    """One JSON value. `Const(span, None)` is null."""

    value: Json


class Synonym(Const, eq=False):
    """Another name under which a value is read, and that is never written."""


class Boolean(Shape, eq=False):
    pass


class Number(Shape, eq=False):
    integer: bool = False
    minimum: float | None = None
    maximum: float | None = None
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False
    multiple_of: float | None = None
    implied_range: tuple[int, int] | None = None
    """The least and greatest value of its type, as of `u8`. It has a say only against a stated bound."""


class String(Shape, eq=False):
    min_length: int = 0
    max_length: int | None = None
    patterns: tuple[str, ...] = ()
    """Unanchored regular expressions, all of which must match; flags go inline, as in `(?i)`."""
    format: str | None = None
    """By its JSON Schema name: `uuid`, `uri`, `date-time`. `patterns.py` lists those that are enforced."""
    implied: bool = False
    """The format or pattern comes with the type, as with `time.Time`. It has a say only against another."""


class Array(Shape, eq=False):
    items: Shape
    min_items: int = 0
    max_items: int | None = None
    unique: bool = False
    implied: bool = False
    """The lengths come with the type, as with `[2]int`. They have a say only against a stated length."""


class Tuple(Shape, eq=False):
    items: tuple[Shape, ...]
    required: int
    """How many of the items must be there."""
    rest: Shape | None = None


class Default(Struct, frozen=True):
    value: Json
    span: Span
    known: bool = True
    """False if there is a default but it is computed, so that `value` means nothing."""
    implied: bool = False
    """The writer leaves the key out to say this value, as `omitempty` does. It is not a stated default."""


class Field(Struct, eq=False):
    name: str
    """On the wire."""
    span: Span
    shape: Shape
    optional: bool = False
    default: Default | None = None
    """A default of null or `None` states none."""
    doc: str = ""
    aliases: tuple[str, ...] = ()
    """Other names that it is read from."""
    named_explicitly: bool = False
    """The notation was told this wire name (a rename, alias, alias generator or tag)."""


class Object(Shape, eq=False):
    """A record, a map (no fields, only `extra`), or both."""

    fields: dict[str, Field] = {}
    extra: Shape | None = None
    """The values under all other keys, if stated; `Unknown` if there may be more fields."""
    strict: bool = False
    """Other keys are refused."""
    keys: Shape | None = None
    """What a map's keys are limited to."""
    ignores_case: bool = False
    """Keys are matched to fields without regard to upper and lower case."""


class Union(Shape, eq=False):
    """With no members it is the shape that nothing has."""

    members: tuple[Shape, ...]


class Intersection(Shape, eq=False):
    members: tuple[Shape, ...]


class Foreign(Shape, eq=False):
    """A type that JSON cannot carry: a function, `bigint`, `Date`, `Map`, `Set`."""

    name: str
    wire: Shape | None = None
    """What it is compared as, such as a date-time string; without it, it equals only its own name."""


class Unknown(Shape, eq=False):
    """Not understood, or not found. It is reported only if a contract depends on it."""

    reason: str
    code: Literal["unreadable", "unresolved"] = "unreadable"


class Lazy(Shape, eq=False):
    """Built on first use. This ties recursion, and leaves files unparsed that no contract reaches."""

    build: Callable[[], Shape]
    name: str = ""
    """The declared name, if it has one."""

    def force(self) -> Shape:
        return compute_once_on(self, "built", self._build, self._circular)

    def _build(self) -> Shape:
        try:
            return self.build()
        except InputError as error:
            return unknown(error, self.span)

    def _circular(self) -> Shape:
        return Unknown(self.span, f"{self.name or 'this'} is defined by itself")


class Probed(Shape, eq=False):
    """Whatever a validator function accepts at a path."""

    validator: Validator
    path: FieldPath = ()


class Wrapper(Shape, eq=False):
    base: Shape


class Refined(Wrapper, eq=False):
    """The values of `base` that also pass custom code: a refinement or a field validator.

    On an object, the code is tried on whole values, in which the fields that its hints name are varied.
    """

    validator: Validator


class Coerced(Wrapper, eq=False):
    """Means `base`, but also reads values that it never writes: coercion, `catch`, a lax mode."""

    also_reads: Callable[[Probe], bool | Verdict]
    """An undecided verdict says that code which cannot be evaluated may or may not mend the value."""
    fills: frozenset[str] = frozenset()
    """On an object, the keys that custom code may set before they are checked."""


class Worded(Wrapper, eq=False):
    """Has its own error text. `says` gives it for a refused probe, or None where the stock text is used."""

    says: Callable[[Probe], str | None]


class Unchecked(Wrapper, eq=False):
    """Has custom code that is not evaluated. `span` is the code."""

    kind: Literal["refinement", "transform", "before-validator", "fallback"]
    """A refinement can only narrow, and is a warning. A transform or before-validator may change the wire
    form, and is an error. A fallback only reads more than `base`, hides no drift, and is only counted."""
    fields: frozenset[str] | None = None
    """On an object, the wire names of the fields that it touches; None if that may be any."""
    reason: str = ""
    """A clause that names the code and says why it was not evaluated."""


class Judged(Wrapper, eq=False):
    """Is compared as `base`, but its own library judges examples."""

    decide: Callable[[Json], Verdict]


def union(span: Span, *members: Shape) -> Shape:
    return members[0] if len(members) == 1 else Union(span, members)


def nullable(shape: Shape) -> Shape:
    return Union(shape.span, (shape, Const(shape.span, None)))


def unknown(error: InputError, span: Span) -> Unknown:
    """`span` stands in when the error has no place of its own."""
    return Unknown(
        error.span or span, error.message, "unresolved" if error.code == "unresolved" else "unreadable"
    )


def remembered(owner: object, key: Hashable, make: Callable[[], T]) -> T:
    """What is derived from a shape or its normal form is kept on it, and so is made only once."""
    memory = owner.__dict__.setdefault("derived", {})
    if key not in memory:
        memory[key] = make()
    made: T = memory[key]
    return made
