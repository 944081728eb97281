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
from contractlint.evaluate.running import containers, loops, ordering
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


def _length(m: Machine, site: Site) -> Value | None:
    value, span = site[0], site.span
    m.notice("look", value, None, span)
    if isinstance(value, Sequence | Unknown):
        return containers.length(m, value, span)
    if isinstance(value, Record | Class):
        return containers.length(m, containers.elements(m, value, span), span)
    return pure(len, "limit", NUMBER)(m, site)


def _collection(kind: str) -> Builtin:
    def builtin(m: Machine, site: Site) -> Value:
        made = united(m, site, kind)
        if kind == "set" and isinstance(made, Sequence):
            for item in made.items:
                if getattr(item, "kind", "") in ("list", "object"):
                    m.fail("TypeError", site.span, item)
        return made

    return builtin


def _sorted(m: Machine, site: Site) -> Value:
    made = containers.collected(m, site.span, [_items(m, site)])
    ordering.sort(m, made, by_text=not site.keywords)
    return made


def _sum(m: Machine, site: Site) -> Value | None:
    def add(total: Value, item: Value, _: Value) -> Value:
        return operate(m, "+", Site(site.span, (total, item)))

    start = site[1] if site.arguments[1:] else site.keywords.get("start") or Scalar(site.span, 0)
    return loops.folded(m, _items(m, site), site.span, start, add)


def _reduce(m: Machine, site: Site) -> Value | None:
    def add(total: Value, item: Value, _: Value) -> Value:
        return m.apply(site[0], site.span, total, item)

    return loops.folded(m, _items(m, site, 1), site.span, site[2] if site.arguments[2:] else None, add)


def _map(m: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    return loops.mapped(m, _items(m, site, 1), site.span, lambda item, _: m.apply(site[0], site.span, item))


def _items(m: Machine, site: Site, index: int = 0) -> Sequence:
    return containers.elements(m, site[index], site.span)


def _enumerate(m: Machine, site: Site) -> Value:
    start = site.keywords.get("start") or (site[1] if site.arguments[1:] else Scalar(site.span, 0))

    def numbered(item: Value, index: Value) -> Value:
        if isinstance(index, Scalar) and isinstance(start, Scalar):
            index = Scalar(site.span, index.value + start.value)
        return containers.pair(site.span, index, item)

    return loops.mapped(m, _items(m, site), site.span, numbered)


def _zip(m: Machine, site: Site) -> Value | None:
    lists = [_items(m, site, index) for index in range(len(site.arguments))]
    if any(each.gap for each in lists) or (site.keywords and len({len(each.items) for each in lists}) > 1):
        return None
    rows = zip(*(each.items for each in lists), strict=False)
    return Sequence(site.span, tuple(containers.pair(site.span, *row) for row in rows))


def _range(m: Machine, site: Site) -> Value | None:
    span, bounds = site.span, [getattr(each, "value", None) for each in site.arguments]
    if len(bounds) == 1 and isinstance(count := site[0], Unknown) and count.origin == "input":
        return loops.indexes(count, span)
    if not all(isinstance(bound, int) for bound in bounds) or 0 in bounds[2:] or not 0 < len(bounds) < 4:
        return None
    numbers = range(*bounds)  # type: ignore[arg-type]
    return (
        None if numbers[5000:] else computed(from_plain(list(numbers), span), *site.arguments, facet="limit")
    )


def _next(m: Machine, site: Site) -> Value | None:
    if not isinstance(items := site[0], Sequence):
        return None
    first = partial(containers.some_extra, m, items, site.span) if not items.items else lambda: items.items[0]
    return m.branch(
        items, site.span, first, lambda: site[1] if site.arguments[1:] else m.fail("StopIteration", site.span)
    )


def _filter(m: Machine, site: Site) -> Value:
    def holds(item: Value, _: Value) -> Value:
        return item if isinstance(site[0], Scalar) else m.apply(site[0], site.span, item)

    return loops.filtered(m, _items(m, site, 1), site.span, holds)


def _type(m: Machine, site: Site) -> Value | None:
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


def _get_attribute(m: Machine, site: Site) -> Value | None:
    owner, name = site[0], string_of(site[1])
    if not site.arguments[2:] or isinstance(owner, Unknown):
        return m.dialect.member(m, owner, site[1], site.span, False)
    if name is None:
        return None
    found = class_member(m, getattr(owner, "of", owner), name, owner, site.span)
    if isinstance(owner, Record) and (name in owner.entries or not found):
        return methods.get(m, site)
    return found or (site[2] if isinstance(owner, Scalar | Sequence) else None)


def _has_attribute(m: Machine, site: Site) -> Value | None:
    owner, name = site[0], string_of(site[1])
    if name is None:
        return None
    if isinstance(owner, Scalar | Sequence) or (
        getattr(owner, "kind", "") == "object" and hasattr(dict, name)
    ):
        sample: Any = owner.value if isinstance(owner, Scalar) else [] if isinstance(owner, Sequence) else {}
        return from_plain(hasattr(sample, name), site.span, owner)
    return containers.has(m, owner, site[1], site.span)


def _string(m: Machine, site: Site) -> Value:
    made = template(m, site.span, list(site.arguments[:1]))
    return marked(made, site[0].mark) if isinstance(site[0], Unknown) else made


def _partial(m: Machine, site: Site) -> Value | None:
    if not isinstance(function := site[0], Closure):
        return None
    return replace(
        function, bound=(*function.bound, *site.arguments[1:]), keywords=function.keywords | site.keywords
    )


def _type_arguments(m: Machine, site: Site) -> Value | None:
    found = site[0].fields.get("__args__") if isinstance(site[0], Unknown) else None
    return found and found.arguments[0]


def _from_keys(m: Machine, site: Site) -> Value:
    value = site[1] if site.arguments[1:] else m.nothing(site.span)
    pairs = loops.mapped(m, _items(m, site), site.span, lambda key, _: containers.pair(site.span, key, value))
    return containers.from_pairs(m, Record(site.span, {}), pairs, site.span)


def _copy(m: Machine, site: Site) -> Value | None:
    if isinstance(value := site[0], Sequence):
        return united(m, site, value.kind)
    return methods.new_dict(m, site) if isinstance(value, Record) else value


def _field(m: Machine, site: Site) -> Value | None:
    """The default of a field of a dataclass or a model."""
    if factory := site.keywords.get("default_factory"):
        return m.apply(factory, site.span)
    return site.keywords.get("default") or (site[0] if site.arguments else None)


def _flattened(m: Machine, site: Site) -> Value:
    return loops.flattened(m, _items(m, site), site.span)


_BUILTINS: dict[str, Builtin] = {
    "isinstance": lambda m, site: instance_test(m, site[0], site[1], site.span),
    "len": _length,
    "bool": lambda m, site: m.test(site[0], m.dialect.truthy, site.span),
    "callable": lambda m, site: m.test(site[0], FUNCTION, site.span, general=True),
    "str": _string,
    "repr": represented,
    "format": lambda m, site: unknown_from(site.span, site[0], fact=STRING),
    "int": pure(int, gives=NUMBER, keeps=True),
    "float": pure(float, gives=NUMBER, keeps=True),
    **{function.__name__: pure(function, gives=NUMBER) for function in (abs, round, ord)},
    "min": pure(min),
    "max": pure(max),
    **{kind: _collection(kind) for kind in ("list", "tuple", "set")},
    "frozenset": _collection("set"),
    "iter": _collection("list"),
    "reversed": lambda m, site: (
        None if _items(m, site).gap else Sequence(site.span, _items(m, site).items[::-1])
    ),
    "sorted": _sorted,
    "dict": methods.new_dict,
    "dict.fromkeys": _from_keys,
    "all": lambda m, site: loops.any_holds(m, _items(m, site), site.span, lambda item, _: item, wanted=False),
    "any": lambda m, site: loops.any_holds(m, _items(m, site), site.span, lambda item, _: item),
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
    "setattr": lambda m, site: m.assign_member(site[0], site[1], site[2], site.span),
}
FUNCTIONS: dict[str, Builtin] = {
    **{f"builtins.{name}": builtin for name, builtin in _BUILTINS.items()},
    **{f"re.{name}": builtin for name, builtin in methods.PATTERN_METHODS.items()},
    **{f"math.{name}": pure(getattr(math, name), gives=BOOLEAN) for name in ("isfinite", "isnan", "isinf")},
    **{f"math.{name}": pure(getattr(math, name), gives=NUMBER) for name in ("floor", "ceil", "trunc")},
    **dict.fromkeys(("copy.copy", "copy.deepcopy"), _copy),
    **dict.fromkeys(("dataclasses.field", "pydantic.Field", "pydantic.PrivateAttr"), _field),
    "re.compile": lambda m, site: methods.compiled(site, 1),
    "re.escape": pure(re.escape, gives=STRING),
    "typing.cast": lambda m, site: site[1],
    "typing.get_args": _type_arguments,
    "functools.reduce": _reduce,
    "functools.partial": _partial,
    "types.MappingProxyType": lambda m, site: site[0],
    "collections.defaultdict": lambda m, site: (
        None if site.arguments[1:] else Record(site.span, {}, arguments=site.arguments)
    ),
    "itertools.chain": lambda m, site: loops.flattened(m, Sequence(site.span, site.arguments), site.span),
    "itertools.chain.from_iterable": _flattened,
    "collections.OrderedDict": methods.new_dict,
}
