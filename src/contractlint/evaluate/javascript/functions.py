"""JavaScript's global functions, and the type tests of common utility packages."""

import json
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from contractlint.evaluate.facts import (
    ABSENT,
    ARRAY,
    BOOLEAN,
    FUNCTION,
    NULLISH,
    NUMBER,
    OBJECT,
    STRING,
    Fact,
    kinds,
)
from contractlint.evaluate.javascript.operators import indexed, leading_number, own_keys, tidy, to_number
from contractlint.evaluate.running import comparisons, containers, loops, records
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import template
from contractlint.evaluate.running.plain_data import pure
from contractlint.evaluate.taint import answer, computed, marked, unknown_from
from contractlint.evaluate.values import (
    UNDEFINED,
    Closure,
    Exotic,
    Pattern,
    Record,
    Scalar,
    Sequence,
    Site,
    Unknown,
    Value,
    external,
    record,
    string_of,
)

_INTEGER = re.compile(r"[-+]?[0-9]+")


def _is(fact: Fact) -> Builtin:
    return lambda machine, site: machine.test(site[0], fact, site.span, general=True)


def _number_test(holds: Callable[[float], bool]) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value:
        value, span = site[0], site.span
        if isinstance(value, Unknown):
            unsure = partial(comparisons.undecided, span, value)
            return machine.branch(value, span, unsure, lambda: Scalar(span, False), NUMBER)
        return answer(span, isinstance(value, Scalar) and value.value in NUMBER and holds(value.value), value)

    return builtin


def _is_integer(number: float) -> bool:
    return isinstance(number, int) or number.is_integer()


def _listing(pick: Callable[[Site, Value, Value], Value]) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value:
        owner = site[0]
        if isinstance(owner, Scalar) and owner.value in NULLISH:
            machine.fail("TypeError", site.span, owner)
        if isinstance(owner, Scalar | Sequence):
            return indexed(machine, owner, site, partial(pick, site))
        machine.notice("look", owner, None, site.span)
        return records.listing(machine, owner, site.span, partial(pick, site))

    return builtin


def _assign(machine: Machine, site: Site) -> Value | None:
    if not isinstance(target := site[0], Record):
        return target if isinstance(target, Closure) else None
    for source in site.arguments[1:]:
        records.spread_into(machine, target, source, site.span)
    return target


def has_own(machine: Machine, site: Site) -> Value:
    owner = site[0]
    if isinstance(owner, Scalar) and owner.value in NULLISH:
        machine.fail("TypeError", site.span, owner)
    if isinstance(owner, Scalar | Sequence) and (key := string_of(site[1])) and not key.isdigit():
        return answer(site.span, key == "length" and getattr(owner, "value", "") in STRING, owner)
    return records.has(machine, owner, site[1], site.span)


def _descriptor(machine: Machine, site: Site) -> Value | None:
    span = site.span

    def described() -> Value:
        flags = dict.fromkeys(("enumerable", "writable", "configurable"), Scalar(span, True))
        return record(span, value=machine.dialect.member(machine, site[0], site[1], span, False), **flags)

    return machine.branch(has_own(machine, site), span, described, partial(machine.nothing, span))


def class_name(machine: Machine, value: Value) -> str | None:
    """The built-in class of a JSON value."""
    if isinstance(value, Unknown) or getattr(value, "kind", "list") not in ("list", "tuple", "object"):
        return None
    named = {"Object": OBJECT, "Array": ARRAY, "String": STRING, "Number": NUMBER, "Boolean": BOOLEAN}
    named |= {"Null": kinds("null"), "Undefined": ABSENT, "Function": FUNCTION}
    return next((name for name, fact in named.items() if machine.split_by(value, fact, value.span)[0]), None)


def _prototype(machine: Machine, site: Site) -> Value:
    if (name := class_name(machine, site[0])) is None:
        return unknown_from(site.span, site[0])
    if name in ("Null", "Undefined"):
        machine.fail("TypeError", site.span, site[0])
    found = computed(external(f"{name}.prototype", site.span), site[0])
    found.fact = kinds("object")
    return found


def _tag(machine: Machine, site: Site) -> Value:
    name = class_name(machine, site[0])
    return (
        computed(Scalar(site.span, f"[object {name}]"), site[0]) if name else unknown_from(site.span, site[0])
    )


def _items_of(machine: Machine, site: Site) -> Sequence:
    if isinstance(site[0], Scalar) and site[0].value in NULLISH:
        return Sequence(site.span, ())
    return containers.elements(machine, site[0], site.span)


def _array_from(machine: Machine, site: Site) -> Value | None:
    if isinstance(site[0], Record) and site[0].kind == "object":
        return None
    items = containers.collected(machine, site.span, [_items_of(machine, site)])
    return (
        loops.mapped(machine, items, site.span, partial(machine.apply, site[1], site.span))
        if site.arguments[1:]
        else items
    )


def _pattern(machine: Machine, site: Site) -> Value | None:
    source = site[0].source if isinstance(site[0], Pattern) else string_of(site[0])
    return None if source is None or site[0].mark else Pattern(site.span, source, string_of(site[1]) or "")


def _stringify(data: Any, replacer: Any = None, indent: Any = None) -> object:
    if data is UNDEFINED:
        return data
    return json.dumps(data, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))


def _clone(machine: Machine, site: Site) -> Value:
    if isinstance(site[0], Record):
        return records.spread_into(machine, Record(site.span, {}), site[0], site.span)
    return site[0]


def _assert(machine: Machine, site: Site) -> Value:
    return machine.branch(
        site[0], site.span, partial(machine.nothing, site.span), partial(machine.leave, "throw", site[1])
    )


def _assert_equal(machine: Machine, site: Site, *, wanted: bool) -> Value:
    arms = partial(machine.nothing, site.span), partial(machine.leave, "throw", site[2])
    return machine.branch(
        comparisons.equal(machine, site[0], site[1], site.span), site.span, arms[not wanted], arms[wanted]
    )


def _math(compute: Callable[..., float]) -> Builtin:
    return pure(lambda *numbers: tidy(compute(*map(to_number, numbers))), gives=NUMBER)


def _rounding(compute: Callable[[float], int]) -> Builtin:
    return _math(lambda number: compute(number) if math.isfinite(number) else number)


def _string(machine: Machine, site: Site) -> Value:
    made = template(machine, site.span, [site[0]])
    return marked(made, site[0].mark) if isinstance(site[0], Unknown) else made


_GIVE_BACK = (
    "Object.freeze",
    "Object.seal",
    "Promise.resolve",
    "Promise.all",
    "@hono/zod-openapi.createRoute",
    *("lodash.memoize", "lodash-es.memoize", "lodash/memoize", "express-async-handler", "react.useCallback"),
)
_TYPE_TESTS = {
    "isString": _is(STRING),
    "isNumber": _is(NUMBER),
    "isBoolean": _is(BOOLEAN),
    "isArray": _is(ARRAY),
    "isPlainObject": _is(OBJECT),
    "isObject": _is(OBJECT | ARRAY | FUNCTION),
    "isFunction": _is(FUNCTION),
    "isNil": _is(NULLISH),
    "isNull": _is(kinds("null")),
    "isUndefined": _is(ABSENT),
    "isInteger": _number_test(_is_integer),
}
FUNCTIONS: dict[str, Builtin] = {
    **{
        f"{package}{name}": test
        for package in ("lodash.", "lodash-es.", "lodash/")
        for name, test in _TYPE_TESTS.items()
    },
    **dict.fromkeys(("assert", "assert.ok", "assert.strict", "assert/strict", "assert/strict.ok"), _assert),
    **{
        f"{module}.{name}": partial(_assert_equal, wanted=name[0] != "n")
        for module in ("assert", "assert.strict", "assert/strict")
        for name in ("equal", "strictEqual", "notEqual", "notStrictEqual")
    },
    **dict.fromkeys(("invariant", "tiny-invariant", "@std/assert.assert"), _assert),
    **dict.fromkeys(_GIVE_BACK, lambda machine, site: site[0]),
    **dict.fromkeys(("Object.hasOwn", "Object.prototype.hasOwnProperty.call", "Reflect.has"), has_own),
    **dict.fromkeys(("Object.getPrototypeOf", "Reflect.getPrototypeOf"), _prototype),
    **dict.fromkeys(("Object.getOwnPropertyNames", "Reflect.ownKeys"), own_keys),
    **dict.fromkeys(("Symbol", "Symbol.for"), lambda machine, site: Exotic(site.span, "symbol")),
    **dict.fromkeys(("parseFloat", "Number.parseFloat"), pure(leading_number, gives=NUMBER)),
    **dict.fromkeys(
        ("parseInt", "Number.parseInt"),
        pure(lambda value, base=10: leading_number(value, {10: _INTEGER}[base]), gives=NUMBER),
    ),
    "Promise.reject": lambda machine, site: machine.leave("throw", site[0]),
    "Object.keys": _listing(lambda site, key, _: key),
    "Object.values": _listing(lambda site, _, value: value),
    "Object.entries": _listing(lambda site, key, value: records.pair(site.span, key, value)),
    "Object.getOwnPropertySymbols": lambda machine, site: Sequence(site.span, ()),
    "Object.fromEntries": lambda machine, site: containers.from_pairs(
        machine, Record(site.span, {}), _items_of(machine, site), site.span
    ),
    "Object.assign": _assign,
    "Object.getOwnPropertyDescriptor": _descriptor,
    "Object.create": lambda machine, site: Record(site.span, {}) if isinstance(site[0], Scalar) else None,
    "Object.is": lambda machine, site: comparisons.equal(machine, site[0], site[1], site.span),
    "Object.prototype.toString.call": _tag,
    "Reflect.get": lambda machine, site: machine.dialect.member(machine, site[0], site[1], site.span, False),
    "Array.isArray": lambda machine, site: containers.is_array(machine, site[0], site.span),
    "Array.from": _array_from,
    "Array.of": lambda machine, site: Sequence(site.span, site.arguments),
    "Set": lambda machine, site: containers.collected(machine, site.span, [_items_of(machine, site)], "set"),
    "WeakMap": lambda machine, site: Record(site.span, {}, "map"),
    "WeakSet": lambda machine, site: Sequence(site.span, (), "set"),
    "Map": lambda machine, site: containers.from_pairs(
        machine, Record(site.span, {}, "map"), _items_of(machine, site), site.span
    ),
    "RegExp": _pattern,
    "BigInt": lambda machine, site: None if site[0].mark else Exotic(site.span, "bigint"),
    "Boolean": lambda machine, site: machine.test(site[0], machine.dialect.truthy, site.span),
    "String": _string,
    "Number": pure(to_number, gives=NUMBER, keeps=True),
    "Number.isInteger": _number_test(_is_integer),
    "Number.isSafeInteger": _number_test(lambda number: _is_integer(number) and abs(number) < 2**53),
    "Number.isFinite": _number_test(math.isfinite),
    "Number.isNaN": _number_test(math.isnan),
    "isNaN": pure(lambda value: math.isnan(to_number(value)), gives=BOOLEAN),
    "isFinite": pure(lambda value: math.isfinite(to_number(value)), gives=BOOLEAN),
    "Math.abs": _math(abs),
    "Math.min": _math(lambda *numbers: min(numbers)),
    "Math.max": _math(lambda *numbers: max(numbers)),
    "Math.pow": _math(math.pow),
    "Math.floor": _rounding(math.floor),
    "Math.ceil": _rounding(math.ceil),
    "Math.trunc": _rounding(math.trunc),
    "Math.round": _rounding(lambda number: math.floor(number + 0.5)),
    "JSON.stringify": pure(_stringify, gives=STRING | ABSENT),
    "structuredClone": _clone,
}
CONSTANTS = {
    "Number.MAX_SAFE_INTEGER": 2**53 - 1,
    "Number.MIN_SAFE_INTEGER": 1 - 2**53,
    "Number.MAX_VALUE": 1.7976931348623157e308,
    "Number.EPSILON": 2.0**-52,
    "Number.POSITIVE_INFINITY": math.inf,
    "Number.NEGATIVE_INFINITY": -math.inf,
    "Number.NaN": math.nan,
    "Math.PI": math.pi,
}
