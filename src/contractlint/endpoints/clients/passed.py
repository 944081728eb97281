"""What the callers of a function really pass, beneath the types and casts that stand for it.

TypeScript lets a value have more keys, and fewer values, than its type says, and JavaScript states no type.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from contractlint.endpoints.clients.callers import MAX_CALLERS, Callers
from contractlint.endpoints.clients.edited import as_edited
from contractlint.endpoints.clients.forms import submitted
from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.payloads import is_open, record_shape, shape_of
from contractlint.evaluate.origins.branches import is_dead
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent, member
from contractlint.evaluate.origins.queries import strings
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.settings import is_replaced_later
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Computed,
    Frame,
    OneOf,
    Origin,
    Record,
    Site,
    Typed,
    alternatives,
)
from contractlint.ir import form
from contractlint.shapes.model import Lazy, Shape, union

_MAX_DEPTH = 12
_MAX_VALUES = 16


class Passing:
    def __init__(self, callers: Callers, request: Site) -> None:
        self._callers, self._request, self._frame = callers, request, request.frame
        self._values: dict[Origin, list[Origin]] = {}
        self._followed_calls: list[Site] = []

    def whole(self, origin: Origin) -> Shape | None:
        """Of a body or a query. What some callers pass is sent, however little is known of the others."""
        values = self._beneath(origin, 0)
        shapes = (
            as_edited(self._shape(one), one, self._request, tuple(self._followed_calls)) for one in values
        )
        known = [shape for shape in shapes if not is_open(shape)]
        return union(origin.span, *known) if known else None

    def keys_left_out(self, origin: Origin) -> set[str]:
        """Those of a body or a query that hold a parameter which no caller gives a value."""
        records = (value for value in self._beneath(origin, 0) if isinstance(value, Record))
        entries = [entry for record in records for entry in contents_of(record).entries.items()]
        given = {name for name, entry in entries if not self._is_left_out(entry.value)}
        return {name for name, _ in entries} - given

    def _is_left_out(self, origin: Origin) -> bool:
        return all(
            is_absent(choice) or (isinstance(choice, Argument) and self._is_never_given(choice))
            for choice in alternatives(origin)
        )

    def _is_never_given(self, argument: Argument) -> bool:
        sites = [] if _is_changed(argument) else self._callers.of(argument.frame)
        values = (site.argument(argument.position) for site in sites)
        return 0 < len(sites) < MAX_CALLERS and all(value is None or is_absent(value) for value in values)

    def tested_values(self) -> set[str]:
        """Those that the code on the way to the request branches on, and so may send elsewhere."""
        frames = list(self._frame.callers())
        frames += (site.frame for site in self._callers.of(frames[-1]))
        tested = compared_in(frames).union(*map(_turned_away_beside, frames))
        return tested - set(values_leading_to(self._request))

    def _shape(self, value: Origin) -> Shape:
        own = shape_of(value)
        return record_shape(value, self.of_part) if isinstance(value, Record) and not is_open(own) else own

    def of_part(self, origin: Origin) -> Shape:
        return Lazy(origin.span, partial(self._union, origin))

    def _union(self, origin: Origin) -> Shape:
        values = [value for value in self._beneath(origin, 0) if not is_absent(value)]
        return union(origin.span, *map(self._shape, values)) if values else shape_of(origin)

    def _beneath(self, origin: Origin, depth: int) -> list[Origin]:
        if origin not in self._values and depth < _MAX_DEPTH:
            self._values[origin] = [origin]
            found = list(dict.fromkeys(self._followed(origin, depth + 1)))
            self._values[origin] = found if 0 < len(found) <= _MAX_VALUES else [origin]
        return self._values.get(origin, [origin])

    def _followed(self, origin: Origin, depth: int) -> Iterator[Origin]:
        match origin:
            case OneOf():
                options = [option for option in origin.options if not _is_fallback(option, origin)]
                yield from (value for option in options for value in self._beneath(option, depth))
            case Typed():
                values = self._beneath(origin.value, depth)
                yield from (origin if is_open(shape_of(value)) else value for value in values)
            case Argument() if not _is_changed(origin) and (entered := submitted(origin)):
                yield entered
            case Argument() if not (_is_changed(origin) or self._has_twins(origin.frame)):
                callers = self._callers.of(origin.frame)
                sites = [site for site in callers if self._may_get_here(site, origin.frame)]
                self._followed_calls += sites
                yield from [origin] * (len(callers) >= MAX_CALLERS)
                for given in filter(None, (site.argument(origin.position) for site in sites)):
                    yield from self._beneath(given, depth)
            case Attribute():
                for owner in self._beneath(origin.owner, depth):
                    part = member(self._frame.tracer, owner, origin.name, origin.span)
                    yield from self._beneath(part, depth) if isinstance(owner, Record) else [origin]
            case Computed(operator="omit", operands=[whole, *keys]):
                yield from (
                    Computed(origin.span, "omit", (one, *keys)) for one in self._beneath(whole, depth)
                )

    def _has_twins(self, function: Frame) -> bool:
        """A factory makes the function once for each resource, and a caller may mean any of them."""
        for factory in function.outward():
            made = factory.arguments if factory is not function else None
            if isinstance(made, Site) and not isinstance(made.frame.code, form.Function):
                return len(self._callers.by_name(factory)) > 1
        return False

    def _may_get_here(self, caller: Site, function: Frame) -> bool:
        """One argument may choose the request that another goes to, as in `change("status", value)`."""
        ways = [site.form for site in (self._request, *self._followed_calls) if site.frame is function]
        if not ways or function.closure is None:
            return True
        return not all(is_dead(way, enter(function.closure, caller)) for way in ways)


def values_leading_to(request: Site) -> Iterator[str]:
    """The words in whose own branch the request is made."""
    calls = (frame.arguments for frame in request.frame.callers() if isinstance(frame.arguments, Site))
    for site in (request, *calls):
        for guard in flow_of(site.frame.code).guards.get(site.form, ()):
            match guard:
                case form.If(test=form.Operation(operator="==", operands=[_, word]), then=then):
                    if then and then.span.holds(site.span):
                        yield from strings(site.frame.trace(word)) or ()


def compared_in(frames: Iterable[Frame]) -> set[str]:
    """The values that some functions compare anything with."""
    tests = ((test, frame) for frame in frames for test in flow_of(frame.code).operations)
    return {
        value
        for test, frame in tests
        if test.operator in ("==", "loosely ==")
        for value in strings(frame.trace(test.operands[1])) or [test.operands[1].span.text]
    }


def _turned_away_beside(frame: Frame) -> Iterator[str]:
    """The words for which a handler of the same component stops early, and so may never put in its state."""
    for handler in flow_of(frame.parent.code).functions if frame.parent else ():
        flow = flow_of(handler)
        for leave in (leave for leave in flow.returns if leave.value is None):
            match flow.guards[leave]:
                case [form.If(test=form.Operation(operator="==", operands=[_, form.Constant(value=word)]))]:
                    yield str(word)


def _is_fallback(option: Origin, among: OneOf) -> bool:
    """The object in `data = {}` or `data ?? {}` is no sign that any caller leaves `data` out."""
    if not isinstance(option, Record):
        return False
    if is_replaced_later(option, among):
        return True
    choice = parent_of(option.form, option.frame.code)
    defaults = (parameter.default for parameter in getattr(option.frame.code, "parameters", ()))
    if isinstance(choice, form.Logical):
        return choice.operator != "and" and choice.right is option.form
    return option.form in defaults or _replaces_tested(option)


def _replaces_tested(record: Record) -> bool:
    """As in `data ? data : {}`, where each arm may also be encoded."""
    arm: form.Form = record.form
    choice = parent_of(arm, record.frame.code)
    if isinstance(choice, form.Call):
        arm, choice = choice, parent_of(choice, record.frame.code)
    if not isinstance(choice, form.If) or not choice.is_expression:
        return False
    other = choice.otherwise if arm is choice.then else choice.then
    if isinstance(other, form.Call) and other.arguments:
        other = other.arguments[0]
    return isinstance(other, form.Name) and other.name in choice.test.mentions


def _is_changed(argument: Argument) -> bool:
    """The function may add to what it is given, or takes any number of arguments."""
    flow, name = flow_of(argument.frame.code), argument.parameter.name
    targets: list[form.Form] = [write.target for write in flow.writes]
    targets += (first for call in flow.calls if callee_name(call) == "assign" for first in call.arguments[:1])
    return argument.parameter.kind != "plain" or any(name in target.mentions for target in targets)
