"""What an expression can be while routes are looked for. Its value as a constant is the evaluator's job."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import calls, values
from contractlint.evaluate.dialect import Dialect, dialect_at
from contractlint.ir.form import ClassOf, Form, Function, Made, Spread
from contractlint.notations.routes.graph import Router
from contractlint.shapes.model import Unknown

UNKNOWN_KEYS = "**"
"""In a record, the key that stands for whatever a spread that cannot be read brings."""


class Handle(Struct, frozen=True):
    """A router, as one expression sees it."""

    router: Router
    base: str | Unknown = ""
    """Put before what is added through this handle: Hono's `basePath`, Express's `route`."""
    last_path: str | Unknown | None = None
    """The path of a chained call that states none."""
    takes_paths: bool = True


class Routine(Struct, frozen=True):
    """A function or a class."""

    form: Function | ClassOf
    names: "Names"
    this: "Item | None" = None


class Module(Struct, frozen=True):
    member: "Callable[[str], Thing]"


class Foreign(Struct, frozen=True):
    """Something third-party, by its last name; the name is empty for what a call of it gave."""

    name: str


class Later:
    """Not looked into until it matters, so that only files with routes are parsed."""

    def __init__(self, find: "Callable[[], Thing]") -> None:
        self._find = find
        self.error: InputError | None = None

    @cached_property
    def found(self) -> "Thing":
        self.__dict__["found"] = None
        try:
            return forced(self._find())
        except InputError as error:
            self.error = error
            return None


Thing: TypeAlias = "Handle | Routine | Module | Foreign | Later | dict[str, Item] | list[Item] | None"


class Item:
    """An expression that has been visited."""

    def __init__(self, form: Form, names: "Names", thing: Thing = None) -> None:
        self.form = form
        self.names = names
        self.thing = thing
        self._is_evaluating = False

    def value(self) -> values.Value:
        span, thing = self.form.span, self.thing
        if isinstance(self.form, ClassOf) and isinstance(thing, dict):
            missing = values.Unknown(span, "this field is not set by the constructor")
            return values.Namespace(span, lambda name, _: thing[name].value() if name in thing else missing)
        if isinstance(self.form, Spread):
            return values.Unknown(span, f"{excerpt(span)} is spread into the arguments")
        if self._is_evaluating:
            return values.Unknown(span, f"{excerpt(span)} is defined by itself")
        self._is_evaluating = True
        try:
            return calls.evaluate(self.form, values.Scope(self.names))
        finally:
            self._is_evaluating = False

    def texts(self, what: str) -> list[str | Unknown]:
        """Of a string, or of each string of a list."""
        value = self.value()
        parts = [*value.items, *filter(None, [value.gap])] if isinstance(value, values.Sequence) else [value]
        return [
            text if (text := values.string_of(part)) is not None else self._doubt(what, part)
            for part in parts
        ]

    def _doubt(self, what: str, value: values.Value) -> Unknown:
        value = value.unknown if isinstance(value, values.Text) else value
        cause = value.reason if isinstance(value, values.Unknown) else "it is not a string"
        return Unknown(self.form.span, f"this {what} cannot be read: {cause}")


class Given(Made, eq=False):
    """A name that a function imports."""

    find: Callable[[], Thing]


class Damaged(Form, eq=False):
    """A statement with a syntax error, whose text may hold routes."""


class Names:
    """The variables of a file's top level, of one call, of one turn of a loop, or of a block."""

    def __init__(self, file: "File", parent: "Names | None" = None, *, is_block: bool = False) -> None:
        self.file = file
        self.parent = parent
        self.outside_blocks: Names = parent.outside_blocks if parent and is_block else self
        self.items: dict[str, Item] = {}

    @property
    def dialect(self) -> Dialect:
        return dialect_at(self.file.span)

    def holder(self, name: str) -> "Names | None":
        names: Names | None = self
        while names and name not in names.items:
            names = names.parent
        return names

    def lookup(self, name: str, span: Span) -> values.Value:
        holder = self.holder(name)
        if holder and holder.parent:
            return holder.items[name].value()
        try:
            return self.file.constant(name, span)
        except InputError as error:
            return values.failed(error, span)


class File(Struct):
    """What a language gives the walker."""

    span: Span
    statements: list[Form]
    imported: Callable[[str], Thing]
    constant: Callable[[str, Span], values.Value]
    """The value of a top-level or imported name."""
    plugins: Callable[[], list[str]]
    """The files that it imports which may add routes to a router of this one."""
    required: Callable[[str], Thing] = lambda _: None


def forced(thing: Thing) -> Thing:
    return thing.found if isinstance(thing, Later) else thing


def known(thing: Thing) -> Thing:
    """As far as it has been looked into."""
    found: Thing = thing.__dict__.get("found") if isinstance(thing, Later) else thing
    return found


def member(owner: Thing, key: object) -> Thing:
    match owner:
        case Later():
            return Later(lambda: member(owner.found, key))
        case Module():
            return Later(lambda: owner.member(str(key)))
        case Foreign():
            return Foreign(str(key) if owner.name else "")
        case Handle() if key in ("app", "router"):
            return owner
        case dict() if key in owner:
            return owner[str(key)].thing
        case list() if isinstance(key, int) and 0 <= key < len(owner):
            return owner[key].thing
    return None
