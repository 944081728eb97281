"""The methods of Python's dicts, lists, sets, strings and regular expressions."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from string import Formatter

from contractlint.evaluate.facts import ABSENT, ARRAY, BOOLEAN, NUMBER, STRING
from contractlint.evaluate.python.operators import add_in_place, is_subset, represented, sifted, united
from contractlint.evaluate.running import comparisons, containers, ordering, records
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import change_unknown, discard, join, take_out, template
from contractlint.evaluate.running.plain_data import from_plain, pure
from contractlint.evaluate.taint import answer, marked, part_of, unknown_from, with_cause
from contractlint.evaluate.values import (
    Invocation,
    NativeFunction,
    Pattern,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    string_of,
)


def get(machine: Machine, site: Site) -> Value | None:
    owner, key, span = site[0], site[1], site.span
    default = site[2] if site.arguments[2:] else site.keywords.get("default") or Scalar(span, None)
    is_none = isinstance(default, Scalar) and default.value is None
    if isinstance(owner, Unknown):
        machine.notice("look", owner, None, span)
        if not isinstance(key, Scalar) or key.mark:
            return None
        found: Value = part_of(owner, key.value, span)
    elif not isinstance(owner, Record):
        return None
    elif getattr(key, "kind", "") in ("list", "object"):
        machine.fail("TypeError", span, key)
    else:
        found = records.get(machine, owner, key, span, partial(_in_place_of, default, is_none))
    if isinstance(found, Unknown) and found.origin == "input" and not is_none:
        return machine.branch(found, span, lambda: default, lambda: found, ABSENT)
    return found


def _in_place_of(default: Value, is_none: bool, missing: Value) -> Value:
    if is_none:
        return marked(Scalar(default.span, None), missing.mark)
    return with_cause(default, answer(missing.span, None, missing).mark)


def _pop(machine: Machine, site: Site) -> Value | None:
    owner = site[0]
    if not isinstance(owner, Record):
        return None
    found = (
        get(machine, site)
        if site.arguments[2:]
        else machine.dialect.member(machine, owner, site[1], site.span, True)
    )
    records.store(machine, owner, site[1], None)
    return found


def _set_default(machine: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Record):
        return None
    assign = partial(
        machine.assign_member,
        owner,
        site[1],
        site[2] if site.arguments[2:] else machine.nothing(site.span),
        site.span,
    )
    return records.get(machine, owner, site[1], site.span, lambda _: assign())


def update(machine: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Record):
        return None
    for source in site.arguments[1:]:
        if isinstance(source, Sequence):
            containers.from_pairs(machine, owner, source, site.span)
        else:
            records.spread_into(machine, owner, source, site.span)
    for name, value in site.keywords.items():
        records.store(machine, owner, Scalar(value.span, name), value)
    return owner


def new_dict(machine: Machine, site: Site) -> Value | None:
    return update(machine, Site(site.span, (Record(site.span, {}), *site.arguments), site.keywords))


def _keys(machine: Machine, site: Site) -> Value:
    found = records.keys(machine, site[0], site.span)
    found.kind = "set"
    return found


DICT_METHODS: dict[str, Builtin] = {
    "get": get,
    "keys": _keys,
    "values": lambda machine, site: records.listing(machine, site[0], site.span, lambda _, value: value),
    "items": lambda machine, site: records.listing(
        machine, site[0], site.span, partial(records.pair, site.span)
    ),
    "pop": _pop,
    "setdefault": _set_default,
    "update": update,
    "copy": new_dict,
    **dict.fromkeys(("clear", "popitem"), change_unknown),
}


def _append(machine: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    containers.append(machine, owner, site.arguments[-1])
    return machine.nothing(site.span)


def _in_place(change: Callable[[Machine, Sequence, Site], None]) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value | None:
        if not isinstance(owner := site[0], Sequence):
            return None
        change(machine, owner, site)
        return machine.nothing(site.span)

    return builtin


def _is_disjoint(machine: Machine, site: Site) -> Value:
    return machine.test(sifted(machine, site, shared=True), machine.dialect.truthy, site.span, negated=True)


LIST_METHODS: dict[str, Builtin] = {
    **dict.fromkeys(("append", "add"), _append),
    **dict.fromkeys(("extend", "update"), add_in_place),
    "insert": _in_place(lambda machine, owner, site: ordering.insert(machine, owner, site[1], site[2])),
    "sort": _in_place(lambda machine, owner, site: ordering.sort(machine, owner, by_text=not site.keywords)),
    "reverse": _in_place(lambda machine, owner, site: ordering.reorder(machine, owner, owner.items[::-1])),
    **dict.fromkeys(("remove", "discard"), discard),
    "pop": take_out,
    "clear": change_unknown,
    "copy": lambda machine, site: united(machine, site, getattr(site[0], "kind", "list")),
    "index": pure(lambda items, item: items.index(item), gives=NUMBER),
    "count": pure(lambda items, item: items.count(item), gives=NUMBER),
    "union": united,
    "difference": partial(sifted, shared=False),
    "intersection": partial(sifted, shared=True),
    "issubset": lambda machine, site: is_subset(machine, site[0], site[1], site.span),
    "issuperset": lambda machine, site: is_subset(machine, site[1], site[0], site.span),
    "isdisjoint": _is_disjoint,
}


def _format(machine: Machine, site: Site) -> Value | None:
    span, positions = site.span, count()
    given = {**{str(index): argument for index, argument in enumerate(site.arguments[1:])}, **site.keywords}
    parts: list[Value] = []
    try:
        for literal, name, layout, conversion in Formatter().parse(string_of(site[0]) or "{"):
            parts.append(Scalar(span, literal))
            if name is not None:
                value = given.get(name or str(next(positions))) or unknown_from(span, *site.everything)
                spelled = represented(machine, Site(span, (value,))) if conversion in ("r", "a") else value
                parts.append(unknown_from(span, value) if layout else spelled)
    except ValueError:
        return None
    return template(machine, span, parts)


_TESTS = ("startswith", "endswith", *(name for name in dir(str) if name.startswith("is")))
_CUTS = "replace removeprefix removesuffix title capitalize"
STRING_METHODS: dict[str, Builtin] = {
    **{
        name: pure(getattr(str, name), gives=STRING, keeps=True)
        for name in ("strip", "lstrip", "rstrip", "lower", "upper", "casefold")
    },
    **{name: pure(getattr(str, name), "pattern", BOOLEAN) for name in _TESTS},
    **{name: pure(getattr(str, name), "pattern", STRING) for name in _CUTS.split()},
    **{
        name: pure(getattr(str, name), "pattern", ARRAY)
        for name in ("split", "rsplit", "splitlines", "partition", "rpartition")
    },
    **{name: pure(getattr(str, name), "pattern", NUMBER) for name in ("find", "rfind", "index", "count")},
    "join": lambda machine, site: join(
        machine, containers.elements(machine, site[1], site.span), site[0], site
    ),
    "format": _format,
}
NUMBER_METHODS: dict[str, Builtin] = {
    "is_integer": pure(lambda number: float(number).is_integer(), gives=BOOLEAN)
}
_FLAGS = {
    "I": "i",
    "IGNORECASE": "i",
    "M": "m",
    "MULTILINE": "m",
    "S": "s",
    "DOTALL": "s",
    "X": "x",
    "VERBOSE": "x",
}
FLAGS = {f"re.{name}": int(getattr(re, name)) for name in (*_FLAGS, "U", "UNICODE")}


def compiled(site: Site, flags_at: int) -> Pattern | None:
    if isinstance(source := site[0], Pattern):
        return source
    flags = site.keywords.get("flags") or (
        site[flags_at] if site.arguments[flags_at:] else Scalar(site.span, 0)
    )
    if (
        (spelled := string_of(source)) is None
        or source.mark
        or not isinstance(getattr(flags, "value", None), int)
    ):
        return None
    letters = {letter for name, letter in _FLAGS.items() if FLAGS[f"re.{name}"] & flags.value}  # type: ignore[attr-defined]
    return Pattern(site.span, spelled, "".join(letters))


def _searching(anchor: str) -> Builtin:
    def builtin(machine: Machine, site: Site) -> Value | None:
        pattern, subject, span = compiled(site, 2), site[1], site.span
        if pattern is None:
            return None
        if not isinstance(subject, Unknown | Text) and string_of(subject) is None:
            machine.fail("TypeError", span, subject)
        found = comparisons.search_pattern(machine, pattern, subject, span, anchor)
        if isinstance(found, Unknown):
            return found
        if found is None:
            return answer(span, None, subject, facet="pattern")

        def method(name: str) -> Callable[..., Value]:
            def run(call: Invocation) -> Value:
                given = [getattr(argument, "value", None) for argument in call.arguments]
                try:
                    return from_plain(getattr(found, name)(*given), span, subject, facet="pattern")
                except (IndexError, TypeError):
                    return unknown_from(span, subject)

            return run

        entries = {
            name: RecordEntry(Scalar(span, name), NativeFunction(span, method(name)))
            for name in ("group", "groups")
        }
        match = Record(span, entries, "instance", unknown_from(span, subject))
        return marked(match, answer(span, True, subject, facet="pattern").mark)

    return builtin


PATTERN_METHODS: dict[str, Builtin] = {
    "search": _searching(""),
    "match": _searching("start"),
    "fullmatch": _searching("both"),
}
