"""Types while they are being worked out.

They are shapes, plus what the type system knows and the wire does not: `undefined`, signatures, type
arguments. A part that is `Deferred` costs nothing until asked for; `head` gives a type whose top is known.
"""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct, field

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Span
from contractlint.shapes.declarations import Notation
from contractlint.shapes.model import (
    Anything,
    Const,
    Default,
    Foreign,
    Shape,
    String,
    Union,
    Unknown,
    unknown,
)


class Circular(Exception):
    """A type was needed in order to work out that same type."""

    def __init__(self, origin: "Deferred") -> None:
        self.origin = origin


class Deferred(Shape, eq=False):
    """Unlike `Lazy`, it lets a caller that runs into a cycle back out and leave no wrong answer behind."""

    build: Callable[[], Shape]
    name: str = ""
    is_defined: bool = False
    """Its spelling shows that it is not `undefined`."""
    built: Shape | None = None
    is_running: bool = False
    on_wire: Shape | None = None

    def force(self) -> Shape:
        if self.built is None:
            if self.is_running:
                raise Circular(self)
            self.is_running = True
            try:
                self.built = head(self.build())
            except InputError as error:
                self.built = unknown(error, self.span)
            except Circular as cycle:
                if cycle.origin is not self:
                    raise
                self.built = Unknown(self.span, f"{quoted(self.span)} is defined by itself")
            finally:
                self.is_running = False
        return self.built


class Undefined(Shape, eq=False):
    pass


class AnyType(Anything, eq=False):
    """`any`, which swallows what it meets. A plain `Anything` is `unknown`."""


class Property(Struct, frozen=True):
    name: str
    span: Span
    type: Shape
    optional: bool = False
    doc: str = ""
    default: Default | None = None
    on_wire: bool = True
    """False for what JSON leaves out: a class's methods and accessors, and symbol keys."""
    key: Shape | None = None
    """Its type as a key, where that is not its name as a string."""


class DecoratedType(Protocol):
    """What a library makes of a class that has its decorators."""

    def notation(self) -> Notation | None:
        """None if the class still counts as a plain TypeScript type."""

    def shape(self, span: Span, side: Literal["reads", "writes"]) -> Shape | None:
        """None if no decorator changes what is sent or accepted."""


class ObjectType(Shape, eq=False):
    """An object type."""

    properties: dict[str, Property] = field(default_factory=dict)
    indexes: tuple[tuple[Shape, Shape], ...] = ()
    """The key and the value of each index signature."""
    gap: Unknown | None = None
    """Set if it may have more members than are known."""
    origin: tuple[object, tuple[Shape, ...]] | None = None
    """The generic declaration and the arguments that it is an instance of."""
    base: Foreign | None = None
    """The built-in class that it extends."""
    hidden: Callable[[str], Shape | None] | None = None
    """Finds a private or protected member, which only indexed access can name."""
    decorated: Callable[[], DecoratedType] | None = None
    """Set for a class with decorators. A type that is derived from it has none."""

    @property
    def is_empty(self) -> bool:
        return not self.properties and not self.indexes and self.gap is None


class NonPrimitive(ObjectType, eq=False):
    """`object`."""


class FreshLiteral(Const, eq=False, kw_only=True):
    """The type of a literal in an expression. It becomes `wide` when put somewhere that can change."""

    wide: Shape


class Template(String, eq=False):
    parts: tuple[str | Shape, ...] = ()


class Builtin(Foreign, eq=False):
    """A class of the language or the platform."""

    arguments: tuple[Shape, ...] = ()


class IdentityFunction(Struct, frozen=True):
    """A function such as `define<const T extends Bound>(value: T): T`, which gives its argument's type."""

    is_const: bool
    bound: Shape | None


class Signature(Foreign, eq=False, kw_only=True):
    parameters: Shape
    returns: Shape
    is_generic: bool = False
    as_identity: IdentityFunction | None = None
    statics: Shape | None = None
    """Set for a class."""


class SchemaType(Foreign, eq=False, kw_only=True):
    """The type of a Zod, Valibot or TypeBox schema."""

    input: Shape
    output: Shape
    member: Callable[[str], Shape] | None = None
    """The type of one of its own properties, such as `shape` or `options`."""
    is_vague: bool = False
    """As an annotation, it tells less than the value does."""


class InferVariable(Shape, eq=False):
    """An `infer` variable that has not been matched yet."""

    name: str
    bound: Shape | None = None


class Spread(Shape, eq=False):
    """`...infer Rest`: it stands for the whole tail of a tuple, not for each item."""

    variable: InferVariable


def head(type_: Shape) -> Shape:
    """The type with its outermost layer worked out. Its parts may still be deferred."""
    return (type_.built or type_.force()) if isinstance(type_, Deferred) else type_


def settled(type_: Shape) -> Shape:
    """Like `head`, but a type that is being worked out right now is given back as it is."""
    try:
        return head(type_)
    except Circular:
        return type_


def known(type_: Shape) -> Shape:
    """Like `head`, but raises if the type, or a member of its union, is not understood."""
    for member in members_of(type_):
        if isinstance(member, Unknown):
            raise as_error(member)
    return head(type_)


def members_of(type_: Shape) -> tuple[Shape, ...]:
    top = head(type_)
    return top.members if isinstance(top, Union) else (top,)


def never(span: Span) -> Shape:
    return Union(span, ())


def is_never(type_: Shape) -> bool:
    return isinstance(type_, Union) and not type_.members


def is_nullish(type_: Shape) -> bool:
    return isinstance(type_, Undefined) or (isinstance(type_, Const) and type_.value is None)


def key_name(type_: Shape) -> str | None:
    """The property that a literal type names."""
    return str(type_.value) if isinstance(type_, Const) and type(type_.value) in (str, int, float) else None


def as_error(gap: Unknown) -> InputError:
    return (Unresolved if gap.code == "unresolved" else Unreadable)(gap.reason, gap.span)


def quoted(span: Span) -> str:
    """The start of some code, for a message."""
    code = " ".join(span.source.text[span.start : min(span.end, span.start + 200)].split())
    return f"`{code}`" if len(code) <= 60 else f"`{code[:59]}…`"
