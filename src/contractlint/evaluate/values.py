"""What an expression evaluates to. Every value knows where it was written.

A library plugs in through `Native` values, as those of `builders/` do. These serve it:

    calls.invoke(function, *arguments) -> Value
    calls.member(value, name, span) -> Value           runs a getter
    validators.validator(function, style) -> Validator
    nodes.ValueNode(value) -> Node                     `.plain()` gives JSON data

`style` is `predicate`, `thrower`, or `context` for a function that reports to its second parameter, as
with `ctx.addIssue`; `payload` is for one that gets `{value, issues}`.
"""

from collections.abc import Callable, Hashable
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from msgspec import Struct, field

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.worlds import ALL, Worlds
from contractlint.ir.form import ClassOf, Function, SequenceKind, Special

if TYPE_CHECKING:
    from contractlint.shapes.declarations import Declaration

tick = count().__next__
"""Orders the making of objects and the forking of paths."""


UNDEFINED = Special.UNDEFINED
MISSING = Special.MISSING


UnknownOrigin: TypeAlias = Literal["code", "input", "probe"]
"""Why a value is not known.

`code`: it comes from code that is not understood. `input`: it is another part of the input, which is taken
to be valid. `probe`: the probe went into it, so a test of it leaves the verdict undecided.
"""


class Mark(Struct, frozen=True):
    """How a value is related to the probe. Constants have none."""

    role: Literal["probe", "holder", "derived", "length", "kind", "test", "control"]
    """A `test` is the result of one. `control` says nothing of the probe, only why a value is here."""
    span: Span | None = None
    facet: Literal["limit", "pattern"] | None = None
    general: bool = False
    """The test only asked for the value's type."""
    said: "Value | None" = None
    """What was added to a list of problems because of the test."""


class Value(Struct, eq=False, dict=True):
    span: Span
    mark = None  # type: Mark | None
    is_constant = False
    """It was made at the top of a file and not changed since, so no search for the probe goes into it."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span!r}>"


class Scalar(Value, eq=False):
    value: Any
    """A string, number, boolean, None or `UNDEFINED`. A whole JavaScript number is an int, except `-0`."""


class EnumMember(Scalar, eq=False):
    name: str


class Text(Value, eq=False):
    """A string that is not empty, with `…` for the parts that are not known."""

    text: str
    unknown: "Unknown"


class Pattern(Value, eq=False):
    """A regular expression, as its language spells it."""

    source: str
    flags: str = ""

    @property
    def inline(self) -> str:
        """With its flags inside, as `String.patterns` wants it."""
        flags = "".join(flag for flag in "imsx" if flag in self.flags)
        return f"(?{flags}){self.source}" if flags else self.source


class Exotic(Value, eq=False):
    """A value that JSON has no place for, and that is not looked into: a `bigint`, a symbol, bytes."""

    kind: str


class Unknown(Value, eq=False):
    reason: str
    code: Literal["unreadable", "unresolved"] = "unreadable"
    arguments: tuple[Value, ...] = ()
    """If it is the result of a call that could not be followed: what was passed."""
    callee: Value | None = None
    maker: str = ""
    """The name by which that call was made."""
    origin: UnknownOrigin = "code"
    fact: Fact | None = None
    """What it can be at all."""
    least: int = 0
    """A length is at least this."""
    is_count: bool = False
    """It is a length or a tally, so it is not negative."""
    counts_probe: bool = False
    """It was counted in a loop that also tested the probe."""
    most: int | None = None
    """A length is at most this; and a gap holds at most so many items."""
    below: "Unknown | None" = None
    """A length is less than this other one."""
    type_of: "Unknown | None" = None
    fields: "dict[Hashable, Unknown]" = {}
    """The members read so far, so that each is the same value the next time."""
    recipe: int = 0
    """A hash of what it was made from, by which it is known again in another run."""
    of_input: bool = False
    """Code that is not understood made it from a valid part of the input."""
    empty_in: Worlds = ALL
    """As the gap of a list: the worlds in which a valid input may leave nothing in it."""
    surely_empty_in: Worlds = ALL
    """Those in which there is no doubt of that."""


class External(Unknown, eq=False):
    """A global or third-party name that no library stands for: `Object.keys`, `typing.Literal`."""

    name: str = ""


class Sequence(Value, eq=False):
    items: tuple[Value, ...]
    kind: SequenceKind = "list"
    gap: Unknown | None = None
    """Set if it may have further items, as after the spread of something unknown."""
    extras: tuple[Value, ...] = ()
    """What those may be; if this is empty, anything."""
    size: int | None = None
    """Its length, where that is known despite a gap."""
    listed: "Record | None" = None
    """The record whose keys or values these are."""
    is_shuffled: bool = False
    """The order of its items is not known."""
    born: int = field(default_factory=tick)


class RecordEntry(Struct, frozen=True):
    key: Value
    """Its span is where the key stands."""
    value: Value
    doc: str = ""
    getter: bool = False
    """`value` is a function that gives the real one."""


class Record(Value, eq=False):
    """An object, a dict, a `Map`, a TypeScript enum or an instance."""

    entries: dict[Any, RecordEntry]
    """By the key's `Scalar.value`, which in a JavaScript object is always a string."""
    kind: Literal["object", "map", "enum", "instance"] = "object"
    gap: Unknown | None = None
    """Set if it may have further keys, as after the spread of something unknown."""
    of: Value | None = None
    """The class of an instance."""
    arguments: tuple[Value, ...] = ()
    """What an instance was made from."""
    optional: "tuple[tuple[Value, ...], Unknown] | None" = None
    """What stands for the keys that are set on only some paths, as long as it has these values."""
    born: int = field(default_factory=tick)


class Globals(Protocol):
    """The names of one module."""

    def lookup(self, name: str, span: Span) -> Value: ...


class Scope(Struct, eq=False):
    module: Globals
    parent: "Scope | None" = None
    names: dict[str, Value] = {}
    is_function: bool = False
    born: int = field(default_factory=tick)


class Closure(Value, eq=False):
    function: Function
    scope: Scope
    receiver: Value | None = None
    bound: tuple[Value, ...] = ()
    """Leading arguments, from `bind` or `partial`."""
    keywords: dict[str, Value] = {}
    wraps: tuple[Value, ...] = ()
    """If a call returned it: the functions that were passed to that call."""


class Class(Value, eq=False):
    form: ClassOf
    scope: Scope
    bases: tuple[Value, ...]
    members: dict[str, Value] = {}
    """Those that have been evaluated."""
    cases: Record | None = None
    """The members of a Python enum."""


class Site(Struct, frozen=True):
    """A call or an operation. A method's receiver is its first argument."""

    span: Span
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = {}
    discarded: bool = False
    others: Unknown | None = None
    """The rest of the input, where `**payload` gives it as further keywords."""

    def __getitem__(self, index: int) -> Value:
        return self.arguments[index] if index < len(self.arguments) else Scalar(self.span, UNDEFINED)

    @property
    def everything(self) -> tuple[Value, ...]:
        return (*self.arguments, *self.keywords.values())


class Invocation(Struct, frozen=True):
    """A call of a native value."""

    span: Span
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = {}


class Native(Value, eq=False):
    """A value that a library defines. Its methods may raise `InputError`, which makes the result unknown."""

    def get(self, name: str, span: Span) -> Value:
        """`span` is that of the whole member expression."""
        return Unknown(span, f"`{name}` is not understood here")

    def call(self, call: Invocation) -> Value:
        return Unknown(call.span, "this call is not understood", arguments=call.arguments)

    def spread(self) -> Record | Sequence | None:
        """What `...value`, `Object.keys(value)` and loops see."""
        return None

    def declaration(self, name: str, span: Span) -> "Declaration | None":
        """What it declares, if it is a schema."""
        return None


class NativeFunction(Native, eq=False):
    run: Callable[[Invocation], Value]

    def call(self, call: Invocation) -> Value:
        return self.run(call)


class Namespace(Native, eq=False):
    """A module or namespace whose members are found when asked for."""

    find: Callable[[str, Span], Value]

    def get(self, name: str, span: Span) -> Value:
        return self.find(name, span)


def failed(error: InputError, span: Span) -> Unknown:
    """`span` stands in when the error has no place of its own."""
    code: Literal["unreadable", "unresolved"] = "unresolved" if error.code == "unresolved" else "unreadable"
    return Unknown(error.span or span, error.message, code)


def external(name: str, span: Span) -> External:
    return External(span, f"`{name}` is not defined in this repository", name=name)


def record(span: Span, **values: Value) -> Record:
    return Record(span, {key: RecordEntry(Scalar(span, key), value) for key, value in values.items()})


def string_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Scalar) and isinstance(value.value, str) else None
