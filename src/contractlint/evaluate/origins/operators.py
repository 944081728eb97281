"""Operators and conditions, as far as they choose between origins or put strings and lists together."""

import re
from functools import partial
from itertools import chain

from contractlint.core.source import Span
from contractlint.evaluate.origins.branches import outcome_of
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import inherited
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Computed,
    Element,
    Entries,
    Frame,
    Instance,
    Items,
    Literal,
    OneOf,
    Origin,
    Record,
    Text,
    Unknown,
    alternatives,
    items_of,
    one_of,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form


def operation(node: form.Operation, frame: Frame) -> Origin:
    match node:
        case form.Operation(operator="super", operands=[_, form.Constant(value=name), *_]):
            return inherited(frame, name, node.span) or Unknown(node.span, "the base class is not known")
        case form.Operation(operator="entries", operands=[collection]):
            return _entries(node, frame.trace(collection))
        case form.Operation(operator="result", operands=[call, form.Constant(value=place)]):
            return _later_result(node, call, place, frame)
        case form.Operation(operator="results" | "elements" | "unpack", operands=[whole, *_]):
            return frame.trace(whole)
    operands = tuple(map(frame.trace, node.operands))
    if node.operator == "keys" and (keys := _keys(node.span, operands[0])):
        return keys
    if number := _arithmetic(node, operands):
        return number
    if node.operator in ("+", "+="):
        return sum_of(node.span, tuple(map(_as_added, node.operands, operands)))
    if node.operator == "|" and any(
        isinstance(one, Record) for side in operands for one in alternatives(side)
    ):
        spreads = tuple(form.Spread(side.span, side) for side in node.operands)
        return Record(node.span, form.RecordOf(node.span, spreads), frame)
    if node.operator == "%" and (text := _interpolated(node.span, *operands)):
        return text
    return _decided(node, operands) or Computed(node.span, node.operator, operands)


def _as_added(node: form.Form, value: Origin) -> Origin:
    """A regular expression that is added to a string is spelled out, slashes and all."""
    return Literal(node.span, f"/{node.source}/{node.flags}") if isinstance(node, form.Regex) else value


def _keys(span: Span, table: Origin) -> Entries | None:
    """What `for (const key in table)` goes through, if the object is known in full."""
    match alternatives(table):
        case [Record() as record] if contents_of(record).entries and not contents_of(record).others:
            keys = [Literal(entry.span, name) for name, entry in contents_of(record).entries.items()]
            return Entries(span, lambda: keys, table)
    return None


def _arithmetic(node: form.Operation, operands: tuple[Origin, ...]) -> Literal | None:
    """A negative constant, or the next number of an enum."""
    match node.operator, operands:
        case "unary -" | "unary +" as sign, [Literal(value=int() | float() as number)]:
            return Literal(node.span, -number if sign == "unary -" else number)
        case "+", [Literal(value=int() as left), Literal(value=int() as right)]:
            return Literal(node.span, left + right)
    return None


def _interpolated(span: Span, template: Origin, given: Origin) -> Origin | None:
    """Python's `"%s/orders" % base`."""
    match alternatives(template):
        case [Literal(value=str() as text)]:
            first, *stretches = re.split(r"%[sd]", text)
            values = given.items if isinstance(given, Items) else [given]
            if len(stretches) == len(values) == text.count("%"):
                pairs = zip(values, (Literal(span, stretch) for stretch in stretches), strict=True)
                return Text(span, (Literal(span, first), *chain.from_iterable(pairs)))
    return None


def _entries(node: form.Operation, collection: Origin) -> Origin:
    """The keys and values that Go's `range` goes through, as pairs."""
    pairs: list[tuple[Origin, Origin]] = []
    match alternatives(collection):
        case [Record() as record] if not contents_of(record).others:
            entries = contents_of(record).entries
            pairs = [(Literal(entry.span, name), entry.value) for name, entry in entries.items()]
        case [Items(items=items)] if not any(isinstance(item, Element) for item in items):
            pairs = [(Literal(item.span, index), item) for index, item in enumerate(items)]
    if not pairs:
        return Computed(node.span, node.operator, (collection,))
    return Items(node.span, lambda: [Items(pair[0].span, partial(list, pair)) for pair in pairs])


def _later_result(node: form.Operation, call: form.Form, place: int, frame: Frame) -> Origin:
    """The second or a later result of a Go function. The first is the value of the call itself."""
    site = frame.site(call) if isinstance(call, form.Call) else None
    callees = alternatives(site.callee) if site else []
    bodies = [
        enter(callee, site) for callee in callees if isinstance(callee, Closure) and can_enter(callee, frame)
    ]
    results = [
        body.trace(result)
        for body in bodies
        for leave in flow_of(body.code).returns
        if isinstance(leave.value, form.Operation)
        for result in leave.value.operands[place : place + 1]
    ]
    return one_of(node.span, results) if results else Unknown(node.span, "this result is not followed")


def logical(node: form.Logical, frame: Frame) -> Origin:
    left = frame.trace(node.left)
    if node.operator == "and":
        truth = truth_of(left)
        falsy = Computed(node.left.span, "falsy", (left,))
        return (
            left
            if truth is False
            else frame.trace(node.right)
            if truth
            else one_of(node.span, (falsy, frame.trace(node.right)))
        )
    options = alternatives(left)
    kept = [
        option
        for option in options
        if not (_is_replaced(option, node.operator) or (frame.arguments and _is_missing_key(option, frame)))
    ]
    if len(kept) == len(options) and all(_is_settled(option) for option in kept):
        return left
    return one_of(node.span, (*([left] if len(kept) == len(options) else kept), frame.trace(node.right)))


def conditional(node: form.If, frame: Frame) -> Origin:
    test = frame.trace(node.test)
    truth = outcome_of(node, frame)
    if truth is None:
        truth = False if _is_option_left_out(test, frame) else truth_of(test)
    arms = (node.then, node.otherwise) if truth is None else (node.then if truth else node.otherwise,)
    return one_of(node.span, (frame.trace(arm) for arm in arms if arm and not always_leaves(arm)))


def _is_option_left_out(test: Origin, frame: Frame) -> bool:
    """A key that the object of options which a caller spells out does not have."""
    return frame.arguments is not None and all(
        is_absent(option) or _is_missing_key(option, frame) for option in alternatives(test)
    )


def _is_missing_key(option: Origin, frame: Frame) -> bool:
    if not isinstance(option, Attribute):
        return False
    owners = [owner for owner in alternatives(option.owner) if not is_absent(owner)]
    return all(
        isinstance(owner, Record)
        and owner.frame.parent is not None
        and owner.frame in frame.callers()
        and not contents_of(owner).others
        and option.name not in contents_of(owner).entries
        for owner in owners
    )


def always_leaves(arm: form.Form | None) -> bool:
    """Every way through the arm returns or throws, so it gives no value."""
    while isinstance(arm, form.Block) and arm.steps:
        arm = arm.steps[-1]
    if isinstance(arm, form.If) and arm.then and arm.otherwise:
        return always_leaves(arm.then) and always_leaves(arm.otherwise)
    return isinstance(arm, form.Leave)


def truth_of(origin: Origin) -> bool | None:
    """None if it may be either."""
    truths = {_truth(option) for option in alternatives(origin)}
    return truths.pop() if len(truths) == 1 else None


def _truth(option: Origin) -> bool | None:
    if isinstance(option, Literal):
        return not is_absent(option) and bool(option.value)
    if isinstance(option, Text):
        return True if any(isinstance(part, Literal) and _truth(part) for part in option.parts) else None
    return True if isinstance(option, Closure | Class | Instance) else None


def _is_replaced(option: Origin, operator: str) -> bool:
    if operator == "or":
        return _truth(option) is False
    return is_absent(option) if operator == "??" else getattr(option, "value", None) is UNDEFINED


def _is_settled(option: Origin) -> bool:
    return isinstance(option, Literal | Text | Record | Items | Closure | Class | Instance)


def sum_of(span: Span, operands: tuple[Origin, ...]) -> Origin:
    options = [option for operand in operands for option in alternatives(operand)]
    if any(isinstance(option, Items) for option in options):
        return Items(span, lambda: [item for operand in operands for item in items_of(operand)])
    if any(isinstance(option, Text) or isinstance(getattr(option, "value", None), str) for option in options):
        return Text(span, operands)
    return Computed(span, "+", operands)


def _decided(node: form.Operation, operands: tuple[Origin, ...]) -> Origin | None:
    """A test of values that are known, such as a wrapper's test of the method that it was given."""
    if node.operator == "not":
        truth = truth_of(operands[0])
        return None if truth is None else Literal(node.span, not truth)
    if node.operator not in ("==", "is", "nullish") or any(
        isinstance(operand, OneOf) for operand in operands
    ):
        return None
    match [option for operand in operands for option in alternatives(operand)]:
        case [only] if node.operator == "nullish" and _is_settled(only):
            return Literal(node.span, is_absent(only))
        case [Literal(value=left), Literal(value=right)] if len(operands) == 2:
            return Literal(node.span, left == right)
    return None
