"""The common form that each language is lowered to. Statements are expressions whose value is dropped.

Destructuring, optional chains, `switch`, `match` and comprehensions are spelled out with these few forms.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from contractlint.core.source import Span

SequenceKind: TypeAlias = Literal["list", "tuple", "set"]
Binding: TypeAlias = Literal["block", "function", "existing"]
"""Where an assigned name lives: in the innermost block, in the function, or wherever it already is."""
Mentions: TypeAlias = "dict[str, frozenset[str | Name] | None]"
"""Each name in some code, with the keys that are read of it; None if it is used in any other way."""
SET = "="
"""Among the mentions, it goes before each name that the code binds."""
YIELDED = "%yielded"
"""A generator is run to its end, and gives the list that has this name."""


class Form(Struct, eq=False, dict=True):
    span: Span

    @cached_property
    def mentions(self) -> Mentions:
        return _mentions(self)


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
    pending = [root]
    while pending:
        yield (form := pending.pop())
        pending += reversed(_parts(form))


def _parts(form: Form) -> list[Form]:
    if isinstance(form, Function):
        return [form.body]
    parts: list[Form] = []
    for field in astuple(form):
        if isinstance(field, Form):
            parts.append(field)
        elif type(field) is tuple:
            parts += (each for each in field if isinstance(each, Form))
    return parts + list(form.members.values()) if isinstance(form, ClassOf) else parts


def _mentions(form: Form) -> Mentions:
    found: Mentions = {}
    parts: Iterable[Form] = _parts(form)
    match form:
        case Name(name=name):
            return {name: None}
        case (
            Member(target=Name(name=name), key=Constant(value=str()) | Name() as key)
            | Operation(operator="in", operands=(Constant(value=str()) | Name() as key, Name(name=name)))
        ):
            found[name], parts = frozenset([key if isinstance(key, Name) else key.value]), [key]
        case Call(
            callee=Member(target=Name(name=name), key=Constant(value="get")),
            arguments=(Constant(value=str()) | Name() as key, *_),
            keywords=None,
        ):
            found[name], parts = frozenset([key if isinstance(key, Name) else key.value]), form.arguments
        case Call(callee=Member(target=Name(name=name))) | Assign(target=Member(target=Name(name=name))):
            found[name] = None
        case Assign(target=Name(name=name)) | ForEach(name=name) | Handler(name=name):
            found[SET + name] = None
        case Function():
            found = dict.fromkeys(SET + each.name for each in form.parameters)
    for part in parts:
        for name, keys in part.mentions.items():
            known = found.setdefault(name, keys)
            if known is not keys:
                found[name] = known and keys and known | keys
    return found
