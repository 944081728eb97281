"""The normal form of a shape: a flat list of alternatives, with no references, nesting or intersections."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from contractlint.core.recursion import compute_once_on, defined_by_itself
from contractlint.core.source import Span
from contractlint.shapes.intersections import meet
from contractlint.shapes.model import (
    Anything,
    Boolean,
    Coerced,
    Const,
    Field,
    Foreign,
    Intersection,
    Judged,
    Lazy,
    Number,
    Object,
    Refined,
    Shape,
    String,
    Unchecked,
    Union,
    Unknown,
    Worded,
    Wrapper,
    remembered,
)
from contractlint.shapes.scalars import Kind, shape_kind, value_key
from contractlint.shapes.verdicts import Probe, Validator, Verdict

MAX_ALTERNATIVES = 20_000
T = TypeVar("T")


class Option(Struct, eq=False):
    """One alternative, and the custom code that its values must also pass."""

    shape: Shape
    checks: tuple[Validator, ...] = ()

    def as_shape(self) -> Shape:
        shape = self.shape
        for check in self.checks:
            shape = Refined(shape.span, shape, check)
        return shape


class Normal:
    """The alternatives of a shape, and what its wrappers add to all of them."""

    def __init__(self, span: Span) -> None:
        self.span = span
        """Where the alternatives are listed, past any alias."""
        self.options: list[Option] = []
        self.coercions: list[Callable[[Probe], bool | Verdict]] = []
        self.conjunctions: list[tuple[Shape, ...]] = []
        """Intersections whose members coerce: they read whatever all members read."""
        self.wordings: list[Callable[[Probe], str | None]] = []
        self.unchecked: list[Unchecked] = []
        self.foreign: list[Foreign] = []
        self.filled = frozenset[str]()
        """The keys that custom code may set before they are checked."""

    @cached_property
    def literals(self) -> dict[Hashable, list[Option]]:
        index: dict[Hashable, list[Option]] = {}
        for option in self.options:
            if isinstance(option.shape, Const):
                index.setdefault(value_key(option.shape.value), []).append(option)
        return index

    @cached_property
    def open(self) -> list[Option]:
        """The alternatives that are not one value."""
        return [option for option in self.options if not isinstance(option.shape, Const)]

    @cached_property
    def kinds(self) -> set[Kind | None]:
        return {shape_kind(option.shape) for option in self.options}

    @property
    def is_enumeration(self) -> bool:
        """It accepts its literals and nothing else."""
        return not (self.open or self.coercions or self.conjunctions or any(o.checks for o in self.options))

    @cached_property
    def plain_form(self) -> frozenset[Hashable] | None:
        """Equal for scalars that are spelled alike, as most are; None where it takes more to tell."""
        scalars = (String, Number, Boolean)
        if any(option.checks for option in self.options) or not all(
            isinstance(o.shape, scalars) for o in self.open
        ):
            return None
        return frozenset((*self.literals, *((type(o.shape), *astuple(o.shape)[1:]) for o in self.open)))

    def shapes(self, of: type[T]) -> list[T]:
        options = self.options if of is Const else self.open
        return [option.shape for option in options if isinstance(option.shape, of)]

    def absorb(self, other: "Normal") -> None:
        self.wordings += other.wordings
        self.unchecked += other.unchecked
        self.foreign += other.foreign
        self.filled |= other.filled


def normalize(shape: Shape) -> Normal:
    known = shape.__dict__.get("normal")
    if type(known) is Normal:
        return known  # This is the comparer's most frequent call, so it builds no closures.
    return compute_once_on(shape, "normal", partial(_normal_form, shape), partial(_circular, shape.span))


def _normal_form(shape: Shape) -> Normal:
    """A name or a judge leads to the very same normal form, by which recursion is noticed."""
    if isinstance(shape, Lazy):
        return normalize(shape.force())
    return normalize(shape.base) if isinstance(shape, Judged) else _flatten(shape)


def _circular(span: Span) -> Normal:
    normal = Normal(span)
    normal.options.append(Option(Unknown(span, defined_by_itself())))
    return normal


def checks_of(options: Iterable[Option]) -> list[Validator]:
    """The custom code and conditions on some alternatives, without repeats."""
    return list(dict.fromkeys(check for option in options for check in option.checks))


def is_null(shape: Shape) -> bool:
    return isinstance(shape, Const) and shape.value is None


def _flatten(root: Shape) -> Normal:
    normal = Normal(root.span)
    pending = [root]
    seen = set()
    is_sole = True
    while pending:
        shape = pending.pop()
        if shape in seen:
            continue
        seen.add(shape)
        if is_sole and not is_null(shape):
            normal.span = shape.span
        match shape:
            case Lazy():
                pending.append(shape.force())
            case Union(members=members):
                is_sole &= sum(not is_null(member) for member in members) == 1
                pending += reversed(members)
            case Intersection():
                _add_intersection(normal, shape)
            case Refined(base=base, validator=validator):
                inner = normalize(base)
                normal.span = inner.span if is_sole else normal.span
                _add_refined(normal, inner, validator)
            case Wrapper():
                _note_wrapper(normal, shape)
                pending.append(shape.base)
            case Foreign(wire=Shape() as wire):
                normal.foreign.append(shape)
                pending.append(wire)
            case Object(keys=Shape()):
                normal.options.append(Option(remembered(shape, "keys", partial(_keys_as_fields, shape))))
            case _:
                normal.foreign += [shape] if isinstance(shape, Foreign) else []
                normal.options.append(Option(shape))
    return normal


def _add_refined(normal: Normal, base: Normal, validator: Validator) -> None:
    normal.absorb(base)
    normal.coercions += base.coercions
    normal.conjunctions += base.conjunctions
    normal.options += [Option(option.shape, (*option.checks, validator)) for option in base.options]


def _note_wrapper(normal: Normal, wrapper: Wrapper) -> None:
    if isinstance(wrapper, Coerced):
        normal.coercions.append(wrapper.also_reads)
        normal.filled |= wrapper.fills
    elif isinstance(wrapper, Worded):
        normal.wordings.append(wrapper.says)
    elif isinstance(wrapper, Unchecked):
        normal.unchecked.append(wrapper)


def _keys_as_fields(shape: Object) -> Object:
    """A map over a fixed set of keys is a record whose fields are all optional."""
    assert shape.keys
    keys = normalize(shape.keys)
    if keys.open or not shape.extra:
        return shape
    names = {str(key.value): key.span for key in keys.shapes(Const)}
    fields = {name: Field(name, span, shape.extra, optional=True) for name, span in names.items()}
    return Object(shape.span, fields | shape.fields, strict=True)


def _add_intersection(normal: Normal, shape: Intersection) -> None:
    parts = [normalize(member) for member in shape.members]
    options = [Option(Anything(shape.span))]
    for part in parts:
        normal.absorb(part)
        if len(options) * len(part.open) > MAX_ALTERNATIVES:
            options = [Option(Unknown(shape.span, f"this has more than {MAX_ALTERNATIVES:,} alternatives"))]
            break
        options = [
            Option(both, left.checks + right.checks)
            for left in options
            for right in _partners(left.shape, part)
            if (both := meet(left.shape, right.shape))
        ]
    normal.options += options
    if any(part.coercions or part.conjunctions for part in parts):
        normal.conjunctions.append(shape.members)


def _partners(shape: Shape, other: Normal) -> Iterable[Option]:
    if isinstance(shape, Const):
        return [*other.literals.get(value_key(shape.value), ()), *other.open]
    return other.options
