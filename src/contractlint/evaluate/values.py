"""The kinds of value that an expression evaluates to. Every value knows where it was written.

A library plugs in by defining `Native` values, as the schema builders do. Such a value can call back into
the evaluator through `calls.py`, `nodes.py` and `validators.py`.
"""

from collections.abc import Callable, Hashable
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from msgspec import Struct, field

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.environments import EVERYWHERE, Environments
from contractlint.evaluate.facts import Fact
from contractlint.ir.form import ClassOf, Function, SequenceKind, Special

if TYPE_CHECKING:
    from contractlint.shapes.declarations import Declaration

tick = count().__next__
"""A clock that orders the making of objects and the forking of paths."""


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
    """The value is the `probe`, a `holder` around it, `derived` from it, its `length`, the name of its type
    (`kind`) or the result of a `test` of it. A `control` value says nothing about the probe: its mark only
    records which test led to it.
    """
    span: Span | None = None
    facet: Literal["limit", "pattern"] | None = None
    general: bool = False
    """True if the test only asked for the type of the value."""
    problem: "Value | None" = None
    """The problem that was added to a list because of the test."""


class Value(Struct, eq=False, dict=True):
    span: Span
    mark = None  # type: Mark | None
    is_constant = False
    """True if it was made at the top of a file and not changed since, so it cannot hold the probe."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span!r}>"


class Scalar(Value, eq=False):
    """A value without parts that is fully known."""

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


class Unset(Value, eq=False):
    """Stands in a choice for the paths on which a local variable has not been set."""


class Unknown(Value, eq=False):
    """A value that could not be worked out, with the reason and whatever is known about it."""

    reason: str
    code: Literal["unreadable", "unresolved"] = "unreadable"
    arguments: tuple[Value, ...] = ()
    """If it is the result of a call that could not be followed: what was passed."""
    callee: Value | None = None
    maker: str = ""
    """The name by which that call was made."""
    origin: UnknownOrigin = "code"
    fact: Fact | None = None
    """The values that it can be, on any path."""
    least: int = 0
    """If it is a count, this is its lower bound."""
    is_count: bool = False
    """It is a length or a tally, so it is not negative."""
    counts_probe: bool = False
    """It was counted in a loop that also tested the probe."""
    most: int | None = None
    """If it is a count, this is its upper bound. If it is a gap, it holds at most this many items."""
    below: "Unknown | None" = None
    """If it is a length, it is known to be less than this other length."""
    type_of: "Unknown | None" = None
    """If it is the result of `typeof`, this is the operand."""
    fields: "dict[Hashable, Unknown]" = {}
    """The members read so far, so that each is the same value the next time."""
    fingerprint: int = 0
    """A hash of what it was made from, by which it is known again in another run."""
    of_input: bool = False
    """True if code that is not understood made it from a valid part of the input."""
    empty_in: Environments = EVERYWHERE
    """If it is the gap of a list, these are the environments in which a valid input may leave it empty."""
    surely_empty_in: Environments = EVERYWHERE
    """The environments in which a valid input leaves it empty without any doubt."""


class External(Unknown, eq=False):
    """A global or third-party name that no library stands for: `Object.keys`, `typing.Literal`."""

    name: str = ""


class Sequence(Value, eq=False):
    """A list, a tuple or a set."""

    items: tuple[Value, ...]
    kind: SequenceKind = "list"
    gap: Unknown | None = None
    """Set if it may have further items, as after the spread of something unknown."""
    extras: tuple[Value, ...] = ()
    """The values that the further items may be. If this is empty, they may be anything."""
    size: int | None = None
    """Its length, where that is known despite a gap."""
    listed: "Record | None" = None
    """The record whose keys or values these are."""
    is_shuffled: bool = False
    """The order of its items is not known."""
    created: int = field(default_factory=tick)


class RecordEntry(Struct, frozen=True):
    """One key of a record, with its value."""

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
    """Caches the unknown that stands for the keys that only some paths set, with the values it was made
    for.
    """
    created: int = field(default_factory=tick)


class Globals(Protocol):
    """The names of one module."""

    def lookup(self, name: str, span: Span) -> Value: ...


class Scope(Struct, eq=False):
    """The local variables of a function or a block."""

    module: Globals
    parent: "Scope | None" = None
    names: dict[str, Value] = {}
    is_function: bool = False
    created: int = field(default_factory=tick)


class Closure(Value, eq=False):
    """A function, with the scope in which it was defined."""

    function: Function
    scope: Scope
    receiver: Value | None = None
    bound: tuple[Value, ...] = ()
    """Leading arguments, from `bind` or `partial`."""
    keywords: dict[str, Value] = {}
    wraps: tuple[Value, ...] = ()
    """If a call returned it: the functions that were passed to that call."""


class Class(Value, eq=False):
    """A class of the repository."""

    form: ClassOf
    scope: Scope
    bases: tuple[Value, ...]
    members: dict[str, Value] = {}
    """The members that have been evaluated so far."""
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
    """Turns an error into an unknown value. `span` stands in when the error has no place of its own."""
    code: Literal["unreadable", "unresolved"] = "unresolved" if error.code == "unresolved" else "unreadable"
    return Unknown(error.span or span, error.message, code)


def external(name: str, span: Span) -> External:
    return External(span, f"`{name}` is not defined in this repository", name=name)


def record(span: Span, **values: Value) -> Record:
    return Record(span, {key: RecordEntry(Scalar(span, key), value) for key, value in values.items()})


def string_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Scalar) and isinstance(value.value, str) else None
