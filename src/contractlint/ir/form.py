"""The common form that each language is lowered to. Statements are expressions whose value is dropped.

Destructuring, optional chains, `switch`, `match` and comprehensions are spelled out with these few forms.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import count
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from contractlint.core.source import Span

SequenceKind: TypeAlias = Literal["list", "tuple", "set"]
ParameterKind: TypeAlias = Literal["plain", "keyword", "rest", "keywords"]
Binding: TypeAlias = Literal["block", "function", "existing"]
"""Where an assigned name lives: in the innermost block, in the function, or wherever it already is."""
Mentions: TypeAlias = "dict[str, frozenset[str | Name] | None]"
"""Each name in some code, with the keys that are read of it; None if it is used in any other way."""
SET = "="
"""Among the mentions, it goes before each name that the code binds."""
YIELDED = "%yielded"
"""A generator is run to its end, and gives the list that has this name."""


DefinitionKind: TypeAlias = Literal["class", "enum", "type", "function", "variable", "namespace", "statement"]


class Special(Enum):
    UNDEFINED = "undefined"
    MISSING = "missing"
    """Stands in a record for a key that is not there: an absent probe, or one set on only some paths."""


class Annotation(Struct, eq=False):
    """A type as it is written. Only its outer structure is common to the languages."""

    span: Span
    kind: Literal["named", "union", "list", "pointer", "other"]
    syntax: object
    """The parser's node, from which the notations of its language work out a shape."""
    name: "Form | None" = None
    """What a `named` type is called: a `Name`, or a chain of `Member`s."""
    arguments: "tuple[Annotation | Form, ...]" = ()
    """Its type arguments, or the types that it is made of. Python's `Annotated` also holds expressions."""
    field_type: "Callable[[str], Annotation | None] | None" = None
    """For an object type that is written in place: the type of a field, by its name."""


class _Annotated(Struct, eq=False, dict=True, kw_only=True):
    annotation: Annotation | None = None
    """The type that the code states for this value: by a cast, or on the variable or the parameter."""


class Form(_Annotated, eq=False):
    span: Span

    @cached_property
    def mentions(self) -> Mentions:
        return _mentions(self)


class Constant(Form, eq=False):
    value: Any
    """What a `Scalar` holds."""


class Made(Form, eq=False):
    """A value that whoever asked for the lowering supplies, such as the module that `require` loads."""

    make: Callable[[], Any]


class Builtin(Form, eq=False):
    """A function of the language that the lowering calls, whatever the code has bound its name to."""

    name: str


class Regex(Form, eq=False):
    source: str
    flags: str


class NonJson(Form, eq=False):
    """A literal that JSON has no place for, such as a `bigint` or bytes."""

    kind: str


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
    type_arguments: tuple[Annotation, ...] = ()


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
    only_declares: bool = False
    """As `var name;` does, it leaves a value that the name already has."""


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
    kind: ParameterKind = "plain"
    decorators: tuple[Form, ...] = ()
    is_optional: bool = False
    """It may be left out although it has no default."""


class TypeParameter(Struct, eq=False):
    name: str
    default: Annotation | None = None
    bounds: tuple[Annotation, ...] = ()
    """It stands for one of these types, or for a subtype of one."""
    span: Span | None = None


class Function(Form, eq=False):
    name: str
    parameters: tuple[Parameter, ...]
    lower: Callable[[], Form]
    returns: str = ""
    """The text of its return type."""
    receiver: Literal["this", "self", "cls"] | None = None
    """How it gets the object that it is called on: by the name `this`, or as its first parameter."""
    getter: bool = False
    decorators: tuple[Form, ...] = ()
    """From the top down. Rust's attributes count as decorators."""
    result: Annotation | None = None
    type_parameters: tuple[TypeParameter, ...] = ()
    has_several_results: bool = False
    """Its overloads state different return types, so no one call gives all that its body may return."""

    @cached_property
    def body(self) -> Form:
        return self.lower()


class Variable(Form, eq=False):
    """What a file or a class declares with a value, a type or both. An alias of a type has only the type."""

    value: Form | None = None
    decorators: tuple[Form, ...] = ()
    """Go's struct tag counts as one, a constant."""
    type_parameters: tuple[TypeParameter, ...] = ()
    as_type: Callable[[], Annotation] | None = None
    """Its value read as a type, in a language where an assignment can make an alias."""
    is_constant: bool = False
    """It is a Go `const`."""


class Definition(Struct, eq=False, dict=True):
    """One entry in the outline of a file or a class. Listing it is cheap, and `form` parses it."""

    name: str
    kind: DefinitionKind
    span: Span
    """Of its name."""
    extent: Span
    """Of all its text, decorators included."""
    lower: Callable[[], Form]
    is_exported: bool = True
    derives_from: tuple[str, ...] = ()
    """As written: the bases of a class, the traits that it derives, or the call that makes a variable."""
    is_static: bool = False
    """In JavaScript, a class and its instances may each have a member of the same name."""

    @cached_property
    def form(self) -> Form:
        """A `Function`, a `ClassOf` or a `Variable`; `Unsupported` if it cannot be parsed."""
        return self.lower()


class ClassOf(Form, eq=False):
    name: str
    bases: tuple[Form, ...]
    members: dict[str, Form]
    fields: tuple[str, ...] = ()
    """What a generated constructor takes, in order."""
    decorators: tuple[Form, ...] = ()
    base_types: tuple[Annotation, ...] = ()
    """The bases again, with their type arguments. Go's embedded structs count."""
    type_parameters: tuple[TypeParameter, ...] = ()
    list_definitions: Callable[[], Sequence[Definition]] = tuple
    keywords: RecordOf | None = None
    """The named arguments among its bases, as in Python's `class A(B, total=False)`."""
    list_statements: Callable[[], Sequence[Definition]] = tuple
    """What its body runs besides declaring members."""

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        """Its fields and methods, those with no value too."""
        return self.list_definitions()


NO_VALUE = "this is given no value here"
"""The reason of an `Unsupported` that stands for the zero value of a type."""


class Unsupported(Form, eq=False):
    reason: str
    list_names: Callable[[], Sequence[Name]] = tuple
    list_embedded: Callable[[], Sequence[Form]] = tuple
    list_elements: Callable[[], Sequence[Call]] = tuple

    @cached_property
    def names(self) -> Sequence[Name]:
        """The names that it mentions: through these it may see the probe."""
        return self.list_names()

    @cached_property
    def embedded(self) -> Sequence[Form]:
        """The ordinary expressions inside it, such as the holes of JSX or the arguments of a macro."""
        return self.list_embedded()

    @cached_property
    def elements(self) -> Sequence[Call]:
        """The components in JSX, each as a call that passes one object of props."""
        return self.list_elements()


_KINDS = frozenset(Form.__subclasses__())
"""To look a type up here takes a fraction of the time of `isinstance`."""
_LEAVES = frozenset({Name, Constant})
_temporaries = count()


def temporary(span: Span) -> Name:
    """A name that no code can spell, and that no other call gives."""
    return Name(span, f"%{next(_temporaries)}t")


def walk(root: Form) -> Iterator[Form]:
    """Every form in `root`, in source order."""
    pending = [root]
    while pending:
        yield (form := pending.pop())
        pending += reversed(children(form))


def children(form: Form) -> list[Form]:
    if listing := _CHILDREN.get(type(form)):
        return listing(form)
    parts: list[Form] = []
    for field in astuple(form):
        if type(field) in _KINDS:
            parts.append(field)
        elif type(field) is tuple:
            parts += [part for part in field if type(part) in _KINDS]
    return parts + list(form.members.values()) if type(form) is ClassOf else parts


_CHILDREN: dict[type, Callable[[Any], list[Form]]] = {
    **dict.fromkeys(_LEAVES, lambda _: []),
    Function: lambda form: [form.body],
    Unsupported: lambda form: list(form.names),
    Member: lambda form: [form.target, form.key],
    Block: lambda form: list(form.steps),
    Operation: lambda form: list(form.operands),
}
"""For the forms whose children are made on demand, and the most frequent of the others."""


def _mentions(form: Form) -> Mentions:
    if type(form) in _LEAVES:
        return {form.name: None} if isinstance(form, Name) else {}
    found: Mentions = {}
    parts: Iterable[Form] = children(form)
    match form:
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
            found = dict.fromkeys(SET + parameter.name for parameter in form.parameters)
    for part in parts:
        for name, keys in part.mentions.items():
            known = found.setdefault(name, keys)
            if known is not keys:
                found[name] = known and keys and known | keys
    return found
