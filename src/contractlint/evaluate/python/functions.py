"""Python's built-in functions, and those of the standard library that validators use."""

import math
import re
from functools import partial
from typing import Any

from msgspec.structs import replace

from contractlint.evaluate.facts import BOOLEAN, FUNCTION, NUMBER, STRING
from contractlint.evaluate.python import methods
from contractlint.evaluate.python.operators import represented, united
from contractlint.evaluate.python.types import instance_test
from contractlint.evaluate.running import containers, loops, ordering, records
from contractlint.evaluate.running.calling import class_member
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import operate, template
from contractlint.evaluate.running.plain_data import from_plain, pure
from contractlint.evaluate.taint import computed, marked, unknown_from
from contractlint.evaluate.values import (
    Class,
    Closure,
    Record,
    Scalar,
    Sequence,
    Site,
    Unknown,
    Value,
    external,
    string_of,
)

_TYPE_NAMES = {"object": "dict", "list": "list", "tuple": "tuple", "set": "set"}


def _length(machine: Machine, site: Site) -> Value | None:
    value, span = site[0], site.span
    machine.notice("look", value, None, span)
    if isinstance(value, Sequence | Unknown):
        return containers.length(machine, value, span)
    if isinstance(value, Record | Class):
        return containers.length(machine, containers.elements(machine, value, span), span)
    return pure(len, "limit", NUMBER)(machine, site)


def _collection(kind: str) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value:
        made = united(machine, site, kind)
        if kind == "set" and isinstance(made, Sequence):
            for item in made.items:
                if getattr(item, "kind", "") in ("list", "object"):
                    machine.fail("TypeError", site.span, item)
        return made

    return builtin


def _sorted(machine: Machine, site: Site) -> Value:
    made = containers.collected(machine, site.span, [_items(machine, site)])
    ordering.sort(machine, made, by_text=not site.keywords)
    return made


def _sum(machine: Machine, site: Site) -> Value | None:
    def add(total: Value, item: Value, _: Value) -> Value:
        return operate(machine, "+", Site(site.span, (total, item)))

    start = site[1] if site.arguments[1:] else site.keywords.get("start") or Scalar(site.span, 0)
    return loops.folded(machine, _items(machine, site), site.span, start, add)


def _reduce(machine: Machine, site: Site) -> Value | None:
    def add(total: Value, item: Value, _: Value) -> Value:
        return machine.apply(site[0], site.span, total, item)

    return loops.folded(
        machine, _items(machine, site, 1), site.span, site[2] if site.arguments[2:] else None, add
    )


def _map(machine: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    return loops.mapped(
        machine, _items(machine, site, 1), site.span, lambda item, _: machine.apply(site[0], site.span, item)
    )


def _items(machine: Machine, site: Site, index: int = 0) -> Sequence:
    return containers.elements(machine, site[index], site.span)


def _enumerate(machine: Machine, site: Site) -> Value:
    start = site.keywords.get("start") or (site[1] if site.arguments[1:] else Scalar(site.span, 0))

    def numbered(item: Value, index: Value) -> Value:
        if isinstance(index, Scalar) and isinstance(start, Scalar):
            index = Scalar(site.span, index.value + start.value)
        return records.pair(site.span, index, item)

    return loops.mapped(machine, _items(machine, site), site.span, numbered)


def _zip(machine: Machine, site: Site) -> Value | None:
    lists = [_items(machine, site, index) for index in range(len(site.arguments))]
    if any(listed.gap for listed in lists) or (
        site.keywords and len({len(listed.items) for listed in lists}) > 1
    ):
        return None
    rows = zip(*(listed.items for listed in lists), strict=False)
    return Sequence(site.span, tuple(records.pair(site.span, *row) for row in rows))


def _range(machine: Machine, site: Site) -> Value | None:
    span, bounds = site.span, [getattr(argument, "value", None) for argument in site.arguments]
    if len(bounds) == 1 and isinstance(count := site[0], Unknown) and count.origin == "input":
        return loops.indexes(count, span)
    if not all(isinstance(bound, int) for bound in bounds) or 0 in bounds[2:] or not 0 < len(bounds) < 4:
        return None
    numbers = range(*bounds)  # type: ignore[arg-type]
    return (
        None if numbers[5000:] else computed(from_plain(list(numbers), span), *site.arguments, facet="limit")
    )


def _next(machine: Machine, site: Site) -> Value | None:
    if not isinstance(items := site[0], Sequence):
        return None
    first = (
        partial(containers.some_extra, machine, items, site.span)
        if not items.items
        else lambda: items.items[0]
    )
    return machine.branch(
        items,
        site.span,
        first,
        lambda: site[1] if site.arguments[1:] else machine.fail("StopIteration", site.span),
    )


def _filter(machine: Machine, site: Site) -> Value:
    def holds(item: Value, _: Value) -> Value:
        return item if isinstance(site[0], Scalar) else machine.apply(site[0], site.span, item)

    return loops.filtered(machine, _items(machine, site, 1), site.span, holds)


def _type(machine: Machine, site: Site) -> Value | None:
    value = site[0]
    if isinstance(value, Record) and value.of:
        return value.of
    name = (
        type(value.value).__name__
        if isinstance(value, Scalar)
        else _TYPE_NAMES.get(getattr(value, "kind", ""))
    )
    if not name:
        return unknown_from(site.span, value)
    found = computed(external(f"builtins.{name}", site.span), value)
    found.fact = FUNCTION
    return found


def _get_attribute(machine: Machine, site: Site) -> Value | None:
    owner, name = site[0], string_of(site[1])
    if not site.arguments[2:] or isinstance(owner, Unknown):
        return machine.dialect.member(machine, owner, site[1], site.span, False)
    if name is None:
        return None
    found = class_member(machine, getattr(owner, "of", owner), name, owner, site.span)
    if isinstance(owner, Record) and (name in owner.entries or not found):
        return methods.get(machine, site)
    return found or (site[2] if isinstance(owner, Scalar | Sequence) else None)


def _has_attribute(machine: Machine, site: Site) -> Value | None:
    owner, name = site[0], string_of(site[1])
    if name is None:
        return None
    if isinstance(owner, Scalar | Sequence) or (
        getattr(owner, "kind", "") == "object" and hasattr(dict, name)
    ):
        sample: Any = owner.value if isinstance(owner, Scalar) else [] if isinstance(owner, Sequence) else {}
        return from_plain(hasattr(sample, name), site.span, owner)
    return records.has(machine, owner, site[1], site.span)


def _string(machine: Machine, site: Site) -> Value:
    made = template(machine, site.span, list(site.arguments[:1]))
    return marked(made, site[0].mark) if isinstance(site[0], Unknown) else made


def _partial(machine: Machine, site: Site) -> Value | None:
    if not isinstance(function := site[0], Closure):
        return None
    return replace(
        function, bound=(*function.bound, *site.arguments[1:]), keywords=function.keywords | site.keywords
    )


def _type_arguments(machine: Machine, site: Site) -> Value | None:
    found = site[0].fields.get("__args__") if isinstance(site[0], Unknown) else None
    return found and found.arguments[0]


def _from_keys(machine: Machine, site: Site) -> Value:
    value = site[1] if site.arguments[1:] else machine.nothing(site.span)
    pairs = loops.mapped(
        machine, _items(machine, site), site.span, lambda key, _: records.pair(site.span, key, value)
    )
    return containers.from_pairs(machine, Record(site.span, {}), pairs, site.span)


def _copy(machine: Machine, site: Site) -> Value | None:
    if isinstance(value := site[0], Sequence):
        return united(machine, site, value.kind)
    return methods.new_dict(machine, site) if isinstance(value, Record) else value


def _field(machine: Machine, site: Site) -> Value | None:
    """The default of a field of a dataclass or a model."""
    if factory := site.keywords.get("default_factory"):
        return machine.apply(factory, site.span)
    return site.keywords.get("default") or (site[0] if site.arguments else None)


def _flattened(machine: Machine, site: Site) -> Value:
    return loops.flattened(machine, _items(machine, site), site.span)


_BUILTINS: dict[str, Builtin] = {
    "isinstance": lambda machine, site: instance_test(machine, site[0], site[1], site.span),
    "len": _length,
    "bool": lambda machine, site: machine.test(site[0], machine.dialect.truthy, site.span),
    "callable": lambda machine, site: machine.test(site[0], FUNCTION, site.span, general=True),
    "str": _string,
    "repr": represented,
    "format": lambda machine, site: unknown_from(site.span, site[0], fact=STRING),
    "int": pure(int, gives=NUMBER, keeps=True),
    "float": pure(float, gives=NUMBER, keeps=True),
    **{function.__name__: pure(function, gives=NUMBER) for function in (abs, round, ord)},
    "min": pure(min),
    "max": pure(max),
    **{kind: _collection(kind) for kind in ("list", "tuple", "set")},
    "frozenset": _collection("set"),
    "iter": _collection("list"),
    "reversed": lambda machine, site: (
        None if _items(machine, site).gap else Sequence(site.span, _items(machine, site).items[::-1])
    ),
    "sorted": _sorted,
    "dict": methods.new_dict,
    "dict.fromkeys": _from_keys,
    "all": lambda machine, site: loops.any_holds(
        machine, _items(machine, site), site.span, lambda item, _: item, wanted=False
    ),
    "any": lambda machine, site: loops.any_holds(
        machine, _items(machine, site), site.span, lambda item, _: item
    ),
    "map": _map,
    "sum": _sum,
    "filter": _filter,
    "enumerate": _enumerate,
    "zip": _zip,
    "range": _range,
    "next": _next,
    "type": _type,
    "getattr": _get_attribute,
    "hasattr": _has_attribute,
    "setattr": lambda machine, site: machine.assign_member(site[0], site[1], site[2], site.span),
}
FUNCTIONS: dict[str, Builtin] = {
    **{f"builtins.{name}": builtin for name, builtin in _BUILTINS.items()},
    **{f"re.{name}": builtin for name, builtin in methods.PATTERN_METHODS.items()},
    **{f"math.{name}": pure(getattr(math, name), gives=BOOLEAN) for name in ("isfinite", "isnan", "isinf")},
    **{f"math.{name}": pure(getattr(math, name), gives=NUMBER) for name in ("floor", "ceil", "trunc")},
    **dict.fromkeys(("copy.copy", "copy.deepcopy"), _copy),
    **dict.fromkeys(("dataclasses.field", "pydantic.Field", "pydantic.PrivateAttr"), _field),
    "re.compile": lambda machine, site: methods.compiled(site, 1),
    "re.escape": pure(re.escape, gives=STRING),
    "typing.cast": lambda machine, site: site[1],
    "typing.get_args": _type_arguments,
    "functools.reduce": _reduce,
    "functools.partial": _partial,
    "types.MappingProxyType": lambda machine, site: site[0],
    "collections.defaultdict": lambda machine, site: (
        None if site.arguments[1:] else Record(site.span, {}, arguments=site.arguments)
    ),
    "itertools.chain": lambda machine, site: loops.flattened(
        machine, Sequence(site.span, site.arguments), site.span
    ),
    "itertools.chain.from_iterable": _flattened,
    "collections.OrderedDict": methods.new_dict,
}
