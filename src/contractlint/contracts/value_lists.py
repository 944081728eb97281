"""Brings the value lists of one contract to one spelling, where their notation leaves it open."""

import json
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from contractlint.config.options import ContractOptions
from contractlint.config.rule import Rule
from contractlint.contracts.sides import Side
from contractlint.documents.nodes import Json, Node
from contractlint.notations.routes.model import ANY_METHOD, Gap, RouteList, identity, spellings
from contractlint.notations.text_lists import TextList
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Const, Shape, Union
from contractlint.shapes.selection import Slot

_NUMBER_OR_BOOLEAN = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,15})(?:\.[0-9]+)?")
_ROUTE = re.compile(r"([A-Za-z]+) +(/.*)")


def unify_spellings(rule: Rule[ContractOptions], sides: list[Side], expected: Side | None) -> None:
    typed = [side for side in (*sides, expected) if side and not isinstance(side.declaration, TextList)]
    shapes = [side.reads.shape for side in typed if isinstance(side.reads, Slot)]
    for side in sides:
        if isinstance(side.declaration, TextList):
            _respell(side, lambda text: _typed(text, shapes))
    routed = [side for side in sides if isinstance(side.declaration, RouteList)]
    if routed:
        _unify_routes(rule, routed, [*sides, expected] if expected else sides)


def _unify_routes(rule: Rule[ContractOptions], routed: list[Side], everyone: list[Side]) -> None:
    for side in routed:
        _settle_base(side, [other for other in routed if other is not side])
    for side in routed:
        _spread_any_method(side, [other for other in everyone if other is not side])
    # The config's own spelling wins, so that `expect` and `ignore-values` may use any.
    names: dict[str, str] = {}
    for text in _texts(rule.node):
        if route := _ROUTE.fullmatch(text):
            names.setdefault(identity(spellings(route[1], route[2])[0]), text)
    for side in routed:
        _respell(side, lambda route: names.setdefault(identity(route), route))
    for side in routed:
        _limit_gaps(side, list(names.values()))


def _spread_any_method(side: Side, others: list[Side]) -> None:
    """A route for every method stands for those that the other sides list at its path."""
    theirs: dict[str, set[str]] = {}
    for value in (value for other in others for value in _values(other)):
        if route := _ROUTE.fullmatch(str(value)):
            method, _, path = identity(spellings(route[1], route[2])[0]).partition(" ")
            theirs.setdefault(path, set()).add(method)

    def spread(member: Shape) -> list[Shape]:
        method, _, path = member.value.partition(" ") if isinstance(member, Const) else ("", "", "")
        methods = theirs.get(identity(path), {ANY_METHOD})
        if method != ANY_METHOD or ANY_METHOD in methods:
            return [member]
        return [Const(member.span, f"{listed} {path}") for listed in sorted(methods)]

    if isinstance(slot := side.reads, Slot):
        members = tuple(part for member in _members(side) for part in spread(member))
        side.reads = side.writes = replace(slot, shape=Union(slot.shape.span, members))


def _limit_gaps(side: Side, routes: list[str]) -> None:
    """Routes that cannot be read stand in only for those under their own prefix."""
    gaps = [member for member in _members(side) if isinstance(member, Gap)]
    if gaps and isinstance(slot := side.reads, Slot):
        known = [member for member in _members(side) if not isinstance(member, Gap)]
        known += [Const(gap.span, route) for gap in gaps for route in routes if gap.covers(route)]
        side.reads = replace(slot, shape=Union(slot.shape.span, tuple(known)))


def _typed(text: Json, shapes: list[Shape]) -> Json:
    """Plain text has no types: `200` is a number where the other declarations have no such string."""
    if not isinstance(text, str) or not _NUMBER_OR_BOOLEAN.fullmatch(text):
        return text
    value = json.loads(text)
    is_meant = any(judge(shape, value).accepted and judge(shape, text).refused for shape in shapes)
    return value if is_meant else text


def _settle_base(side: Side, others: list[Side]) -> None:
    """A proxy may strip the path of an OpenAPI server, so it counts only if that fits the others no worse."""
    base = side.declaration.base if isinstance(side.declaration, RouteList) else ""
    theirs = {identity(route) for other in others for route in _values(other)}

    def shortened(route: str) -> str:
        method, _, path = route.partition(" ")
        return f"{method} {path.removeprefix(base) or '/'}"

    with_base = sum(identity(route) in theirs for route in _values(side))
    if sum(identity(shortened(route)) in theirs for route in _values(side)) > with_base:
        _respell(side, shortened)


def _members(side: Side) -> tuple[Shape, ...]:
    shape = side.reads.shape if isinstance(side.reads, Slot) else None
    return shape.members if isinstance(shape, Union) else tuple(filter(None, [shape]))


def _values(side: Side) -> list[Json]:
    return [member.value for member in _members(side) if isinstance(member, Const)]


def _respell(side: Side, spell: Callable[[Json], Json]) -> None:
    if isinstance(slot := side.reads, Slot):
        members = (Const(m.span, spell(m.value)) if isinstance(m, Const) else m for m in _members(side))
        side.reads = side.writes = replace(slot, shape=Union(slot.shape.span, tuple(members)))


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node.content, str):
        yield node.content
    for child in (*node.entries.values(), *node.items):
        yield from _texts(child)
