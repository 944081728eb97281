"""The answers to "where does this value come from?", and the frames in which the question is asked.

Origins compare by identity. One expression in one frame always gives the same object, so a router that is
made in one file and mounted in another is recognised as the same router.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

from msgspec import Struct

from contractlint.core.recursion import compute_once_on, defined_by_itself
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Annotation, Definition, Form
from contractlint.ir.modules import Namespace, Target
from contractlint.project.checkout import Project

MAX_OPTIONS = 64


class Origin(Struct, eq=False, dict=True):
    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span!r}>"


class Unknown(Origin, eq=False):
    reason: str


class Literal(Origin, eq=False):
    value: Any
    """A string, a number, a boolean, None, or `UNDEFINED` for what was never given."""


class Text(Origin, eq=False):
    """A template, or strings that are added."""

    parts: tuple[Origin, ...]


class Library(Origin, eq=False):
    """A name from outside the checkout, spelled as `External` spells it."""

    name: str


class Imported(Origin, eq=False):
    """A whole module or package of the checkout."""

    namespace: Namespace


class Attribute(Origin, eq=False):
    """A member of a value whose contents are not known."""

    owner: Origin
    name: str


class Element(Origin, eq=False):
    """Any item of a collection whose contents are not known."""

    collection: Origin


class Result(Origin, eq=False):
    """What a call gives whose callee is not code of the checkout."""

    site: "Site"


class Computed(Origin, eq=False):
    """What an operator gives that is not worked out."""

    operator: str
    operands: tuple[Origin, ...]


class Argument(Origin, eq=False):
    """A parameter of a function that is read on its own, with no caller."""

    parameter: form.Parameter
    position: int
    """Among the arguments of a call, so the receiver is not counted."""
    frame: "Frame"


class Closure(Origin, eq=False):
    form: form.Function
    frame: "Frame"
    """Where it was written."""
    receiver: Origin | None = None

    @property
    def decorators(self) -> list[Origin]:
        return [self.frame.trace(decorator) for decorator in self.form.decorators]


class Class(Origin, eq=False):
    """A class, a struct or an interface of the checkout. `form` tells whether two are the same."""

    form: form.ClassOf
    frame: "Frame"
    """Its body, with its type arguments."""

    @property
    def name_span(self) -> Span:
        return self.frame.definition.span if self.frame.definition else self.span

    @property
    def decorators(self) -> list[Origin]:
        return [self.frame.trace(decorator) for decorator in self.form.decorators]


class Instance(Origin, eq=False):
    of: Class | Library
    site: "Site | None" = None
    """The call that made it; None if only its type is known."""


class Record(Origin, eq=False):
    """An object literal or a dictionary. `members.entries` lists it."""

    form: form.RecordOf
    frame: "Frame"


class Items(Origin, eq=False):
    """A list, a tuple or a set. An `Element` among its items stands for any number of them."""

    list_items: Callable[[], Sequence[Origin]]

    @property
    def items(self) -> Sequence[Origin]:
        # A list may be spread into itself.
        return compute_once_on(self, "_items", self.list_items, tuple)


class Entries(Items, eq=False):
    """The keys, or the pairs of key and value, of an object that is known in full."""

    of: Origin


class Typed(Origin, eq=False):
    """A value whose type the code states. The value itself is followed only when it is asked for."""

    type: "Type"
    trace_value: Callable[[], Origin]

    @property
    def value(self) -> Origin:
        if isinstance(known := self.__dict__.get("_value"), Origin):
            return known
        return compute_once_on(
            self, "_value", self.trace_value, lambda: Unknown(self.span, defined_by_itself())
        )


class OneOf(Origin, eq=False):
    options: tuple[Origin, ...]


_WRAPPERS = frozenset({OneOf, Typed})
_MAX_VISITS = 50


class Type(Struct, eq=False, dict=True):
    """An annotation, with the frame that gives its type parameters their arguments."""

    annotation: Annotation
    frame: "Frame"

    @property
    def arguments(self) -> "list[Type]":
        given = self.annotation.arguments
        return [Type(argument, self.frame) for argument in given if isinstance(argument, Annotation)]


class Arguments(Protocol):
    """What a function is entered with: a `Site`, or values that a library passes to a callback."""

    @property
    def positional(self) -> Sequence[Origin]: ...

    def keyword(self, name: str) -> Origin | None: ...


class Given(Struct, eq=False):
    positional: Sequence[Origin]

    def keyword(self, name: str) -> Origin | None:
        return None


class Site(Struct, eq=False, dict=True):
    """A call, in one frame."""

    form: form.Call
    frame: "Frame"

    @property
    def span(self) -> Span:
        return self.form.span

    @property
    def callee(self) -> Origin:
        return self.frame.trace(self.form.callee)

    @cached_property
    def positional(self) -> Sequence[Origin]:
        return spread_out(self.form.arguments, self.frame)

    @property
    def type_arguments(self) -> list[Type]:
        return [Type(argument, self.frame) for argument in self.form.type_arguments]

    @cached_property
    def keywords(self) -> Record:
        return Record(self.span, self.form.keywords or form.RecordOf(self.span, ()), self.frame)

    def keyword(self, name: str) -> Origin | None:
        return self.frame.tracer.entry(self.keywords, name) if self.form.keywords else None

    def argument(self, position: int, keyword: str = "") -> Origin | None:
        """It traces no other argument, unless a spread comes before it."""
        leading = self.form.arguments[: position + 1]
        if form.Spread in map(type, leading):
            return self.positional[position] if position < len(self.positional) else None
        if position < len(leading):
            return self.frame.trace(leading[position])
        return self.keyword(keyword) if keyword else None


class Tracing(Protocol):
    """What a frame needs of the `Tracer`, which is built on this module."""

    project: Project

    def trace(self, node: Form, frame: "Frame") -> Origin: ...

    def entry(self, record: Record, name: str) -> Origin | None: ...

    def target_of(self, name: Form, *, is_type: bool = False) -> Target | None: ...

    def origin_of(self, target: Target, span: Span) -> Origin: ...

    def frame_of(self, definition: Definition) -> "Frame": ...

    def neighbours(self, definition: Definition) -> "Iterable[Frame]": ...

    def later_code(self, definition: Definition) -> "Iterable[Frame]": ...


class Frame(Struct, eq=False, dict=True, kw_only=True):
    """One run of some code: a call of a function, a top-level statement, or the body of a class."""

    tracer: Tracing
    code: Form
    """The function, or the statement."""
    parent: "Frame | None" = None
    """The frame around it in the text."""
    definition: Definition | None = None
    """The entry of its file's outline that it stands in."""
    closure: Closure | None = None
    arguments: Arguments | None = None
    """None for a function that is read on its own."""
    receiver: Origin | None = None
    owner: Class | None = None
    """The class whose body this is."""
    type_arguments: dict[str, Type] = {}
    caller: "Frame | None" = None
    turn: "tuple[form.ForEach, Origin, Frame] | None" = None
    """For one turn of a loop: the loop, the item, and the frame that holds the loop."""
    answers: dict[Hashable, bool] = {}
    """For one case of several: what is assumed of its conditions, and whether some edits have run."""
    traced: dict[object, Any] = {}

    def trace(self, node: Form) -> Origin:
        # This is the most frequent call of all, and mostly finds its answer here.
        known = self.traced.get(node)
        return known if known is not None and isinstance(known, Origin) else self.tracer.trace(node, self)

    def site(self, call: form.Call) -> Site:
        key = (call, "site")
        if key not in self.traced:
            self.traced[key] = Site(call, self)
        site: Site = self.traced[key]
        return site

    def outward(self) -> "Iterator[Frame]":
        """This frame and those around it in the text."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def callers(self) -> "Iterator[Frame]":
        """This frame and those that called it, from the inside out."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller

    def __repr__(self) -> str:
        return f"<Frame at {self.code.span!r}>"


def one_of(span: Span, origins: Iterable[Origin]) -> Origin:
    options: dict[Origin, None] = {}
    for origin in origins:
        if type(origin) is OneOf:
            options.update(dict.fromkeys(origin.options))
        else:
            options[origin] = None
    if len(options) == 1:
        return next(iter(options))
    if len(options) > MAX_OPTIONS:
        return Unknown(span, f"this has more than {MAX_OPTIONS} possible values")
    return OneOf(span, tuple(options)) if options else Unknown(span, "this is given no value")


def layers(origin: Origin | None) -> Iterator[Origin]:
    """Each option of a choice, and each `Typed` followed by what is under it. It is lazy."""
    pending, seen = [origin] if origin else [], set()
    visits: dict[Span, int] = {}
    while pending:
        current = pending.pop()
        if current in seen:
            continue
        seen.add(current)
        if type(current) is OneOf:
            pending += reversed(current.options)
            continue
        yield current
        if type(current) is Typed:
            # Code that fills a field in from a fresh copy of its record would lead on for ever.
            visits[current.span] = visits.get(current.span, 0) + 1
            is_endless = visits[current.span] > _MAX_VISITS
            pending.append(Unknown(current.span, defined_by_itself()) if is_endless else current.value)


def alternatives(origin: Origin | None) -> list[Origin]:
    """All that a value may be, with no `OneOf` or `Typed` around it."""
    if origin is not None and type(origin) not in _WRAPPERS:
        return [origin]
    if type(origin) is Typed and type(value := origin.value) not in _WRAPPERS:
        return [value]
    if type(origin) is OneOf and _WRAPPERS.isdisjoint(map(type, origin.options)):
        return list(origin.options)
    return [layer for layer in layers(origin) if type(layer) is not Typed]


def spread_out(nodes: Iterable[Form], frame: Frame) -> list[Origin]:
    items: list[Origin] = []
    for node in nodes:
        items += items_of(frame.trace(node.value)) if isinstance(node, form.Spread) else [frame.trace(node)]
    return items


def items_of(collection: Origin) -> list[Origin]:
    """Of a choice between lists, the items of them all."""
    items: list[Origin] = []
    for option in alternatives(collection):
        items += option.items if isinstance(option, Items) else [Element(collection.span, collection)]
    return items


def is_falsy(origin: Origin) -> bool:
    """What `a && b` gives where `a` is false."""
    return isinstance(origin, Computed) and origin.operator == "falsy"
