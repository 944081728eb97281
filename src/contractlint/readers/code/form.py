"""The common form that each language is lowered to. Statements are expressions whose value is dropped.

Destructuring, optional chains, `switch`, `match` and comprehensions are spelled out with these few forms.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from contractlint.source import Span

SequenceKind: TypeAlias = Literal["list", "tuple", "set"]
Binding: TypeAlias = Literal["block", "function", "existing"]
"""Where an assigned name lives: in the innermost block, in the function, or wherever it already is."""


class Form(Struct, eq=False, dict=True):
    span: Span


class Constant(Form, eq=False):
    value: Any
    """What a `Scalar` holds."""


class Made(Form, eq=False):
    """A value that the lowering makes itself: a regular expression, a built-in function, an enum."""

    make: Callable[[], Any]


class Name(Form, eq=False):
    name: str


class Template(Form, eq=False):
    parts: tuple[Form, ...]


class Spread(Form, eq=False):
    value: Form


class ListOf(Form, eq=False):
    items: tuple[Form, ...]
    kind: SequenceKind = "list"


class Property(Form, eq=False):
    key: Form
    value: Form
    doc: str = ""
    getter: bool = False


class RecordOf(Form, eq=False):
    parts: tuple[Form, ...]
    """Properties and spreads."""


class Member(Form, eq=False):
    target: Form
    key: Form
    subscript: bool = False
    """Python's `a[b]`, which is not `a.b`."""


class Call(Form, eq=False):
    callee: Form
    arguments: tuple[Form, ...] = ()
    keywords: RecordOf | None = None
    new: bool = False
    discarded: bool = False
    """It stands as a statement, so it is there for its effect."""


class Operation(Form, eq=False):
    operator: str
    operands: tuple[Form, ...]


class Logical(Form, eq=False):
    operator: Literal["and", "or", "??", "default"]
    """`default` replaces only `undefined`."""
    left: Form
    right: Form


class If(Form, eq=False):
    test: Form
    then: Form | None
    otherwise: Form | None = None
    is_expression: bool = False


class Assign(Form, eq=False):
    target: Name | Member
    value: Form
    binding: Binding = "existing"


class Block(Form, eq=False):
    """Has the value of its last step."""

    steps: tuple[Form, ...]
    scoped: bool = False


class Labelled(Form, eq=False):
    """A `Leave` with this label goes on after the body."""

    label: str
    body: Form


class Leave(Form, eq=False):
    label: str
    """`return`, `throw`, or that of a `Labelled`."""
    value: Form | None = None


class While(Form, eq=False):
    test: Form
    body: Form


class ForEach(Form, eq=False):
    name: str
    source: Form
    body: Form


class Handler(Form, eq=False):
    catches: Form | None
    name: str
    body: Form


class Try(Form, eq=False):
    body: Form
    handlers: tuple[Handler, ...]
    otherwise: Form | None = None
    final: Form | None = None


class Parameter(Form, eq=False):
    name: str
    default: Form | None = None
    kind: Literal["plain", "keyword", "rest", "keywords"] = "plain"


class Function(Form, eq=False):
    name: str
    parameters: tuple[Parameter, ...]
    lower: Callable[[], Form]
    returns: str = ""
    """The text of its return type."""
    receiver: Literal["this", "self", "cls"] | None = None
    """How it gets the object that it is called on: by the name `this`, or as its first parameter."""
    getter: bool = False

    @cached_property
    def body(self) -> Form:
        return self.lower()

    @cached_property
    def summaries(self) -> dict[object, Any]:
        """What it can return for a part of the input that nothing is known of, by its other arguments."""
        return {}

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that it mentions, in nested functions too."""
        return frozenset(form.name for form in walk(self.body) if isinstance(form, Name))


class ClassOf(Form, eq=False):
    name: str
    bases: tuple[Form, ...]
    members: dict[str, Form]
    fields: tuple[str, ...] = ()
    """What a generated constructor takes, in order."""


class Unsupported(Form, eq=False):
    reason: str
    names: tuple[Name, ...] = ()
    """The names that it mentions: through these it may see the probe."""


def walk(root: Form) -> Iterator[Form]:
    """Every form in `root`, in source order."""
    pending: list[object] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, Form):
            yield part
            pending.extend([part.body] if isinstance(part, Function) else reversed(astuple(part)))
        elif isinstance(part, tuple):
            pending.extend(reversed(part))
