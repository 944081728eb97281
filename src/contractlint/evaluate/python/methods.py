"""The methods of Python's dicts, lists, sets, strings and regular expressions."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from string import Formatter

from contractlint.evaluate.facts import ABSENT, ARRAY, BOOLEAN, NUMBER, STRING
from contractlint.evaluate.python.operators import add_in_place, is_subset, represented, sifted, united
from contractlint.evaluate.running import comparisons, containers, ordering
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.running.operations import change_unknown, discard, join, take_out, template
from contractlint.evaluate.running.plain_data import from_plain, pure
from contractlint.evaluate.taint import answer, marked, part_of, stamped, unknown_from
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


def get(m: Machine, site: Site) -> Value | None:
    owner, key, span = site[0], site[1], site.span
    default = site[2] if site.arguments[2:] else site.keywords.get("default") or Scalar(span, None)
    is_none = isinstance(default, Scalar) and default.value is None
    if isinstance(owner, Unknown):
        m.notice("look", owner, None, span)
        if not isinstance(key, Scalar) or key.mark:
            return None
        found: Value = part_of(owner, key.value, span)
    elif not isinstance(owner, Record):
        return None
    elif getattr(key, "kind", "") in ("list", "object"):
        m.fail("TypeError", span, key)
    else:
        found = containers.get(m, owner, key, span, partial(_in_place_of, default, is_none))
    if isinstance(found, Unknown) and found.origin == "input" and not is_none:
        return m.branch(found, span, lambda: default, lambda: found, ABSENT)
    return found


def _in_place_of(default: Value, is_none: bool, missing: Value) -> Value:
    if is_none:
        return marked(Scalar(default.span, None), missing.mark)
    return stamped(default, answer(missing.span, None, missing).mark)


def _pop(m: Machine, site: Site) -> Value | None:
    owner = site[0]
    if not isinstance(owner, Record):
        return None
    found = get(m, site) if site.arguments[2:] else m.dialect.member(m, owner, site[1], site.span, True)
    containers.store(m, owner, site[1], None)
    return found


def _set_default(m: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Record):
        return None
    assign = partial(
        m.assign_member, owner, site[1], site[2] if site.arguments[2:] else m.nothing(site.span), site.span
    )
    return containers.get(m, owner, site[1], site.span, lambda _: assign())


def update(m: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Record):
        return None
    for source in site.arguments[1:]:
        if isinstance(source, Sequence):
            containers.from_pairs(m, owner, source, site.span)
        else:
            containers.spread_into(m, owner, source, site.span)
    for name, value in site.keywords.items():
        containers.store(m, owner, Scalar(value.span, name), value)
    return owner


def new_dict(m: Machine, site: Site) -> Value | None:
    return update(m, Site(site.span, (Record(site.span, {}), *site.arguments), site.keywords))


def _keys(m: Machine, site: Site) -> Value:
    found = containers.keys(m, site[0], site.span)
    found.kind = "set"
    return found


DICT_METHODS: dict[str, Builtin] = {
    "get": get,
    "keys": _keys,
    "values": lambda m, site: containers.listing(m, site[0], site.span, lambda _, value: value),
    "items": lambda m, site: containers.listing(m, site[0], site.span, partial(containers.pair, site.span)),
    "pop": _pop,
    "setdefault": _set_default,
    "update": update,
    "copy": new_dict,
    **dict.fromkeys(("clear", "popitem"), change_unknown),
}


def _append(m: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    containers.append(m, owner, site.arguments[-1])
    return m.nothing(site.span)


def _in_place(change: Callable[[Machine, Sequence, Site], None]) -> Builtin:
    def builtin(m: Machine, site: Site) -> Value | None:
        if not isinstance(owner := site[0], Sequence):
            return None
        change(m, owner, site)
        return m.nothing(site.span)

    return builtin


def _is_disjoint(m: Machine, site: Site) -> Value:
    return m.test(sifted(m, site, shared=True), m.dialect.truthy, site.span, negated=True)


LIST_METHODS: dict[str, Builtin] = {
    **dict.fromkeys(("append", "add"), _append),
    **dict.fromkeys(("extend", "update"), add_in_place),
    "insert": _in_place(lambda m, owner, site: ordering.insert(m, owner, site[1], site[2])),
    "sort": _in_place(lambda m, owner, site: ordering.sort(m, owner, by_text=not site.keywords)),
    "reverse": _in_place(lambda m, owner, site: ordering.reorder(m, owner, owner.items[::-1])),
    **dict.fromkeys(("remove", "discard"), discard),
    "pop": take_out,
    "clear": change_unknown,
    "copy": lambda m, site: united(m, site, getattr(site[0], "kind", "list")),
    "index": pure(lambda items, item: items.index(item), gives=NUMBER),
    "count": pure(lambda items, item: items.count(item), gives=NUMBER),
    "union": united,
    "difference": partial(sifted, shared=False),
    "intersection": partial(sifted, shared=True),
    "issubset": lambda m, site: is_subset(m, site[0], site[1], site.span),
    "issuperset": lambda m, site: is_subset(m, site[1], site[0], site.span),
    "isdisjoint": _is_disjoint,
}


def _format(m: Machine, site: Site) -> Value | None:
    span, positions = site.span, count()
    given = {**{str(index): each for index, each in enumerate(site.arguments[1:])}, **site.keywords}
    parts: list[Value] = []
    try:
        for literal, name, layout, conversion in Formatter().parse(string_of(site[0]) or "{"):
            parts.append(Scalar(span, literal))
            if name is not None:
                value = given.get(name or str(next(positions))) or unknown_from(span, *site.everything)
                spelled = represented(m, Site(span, (value,))) if conversion in ("r", "a") else value
                parts.append(unknown_from(span, value) if layout else spelled)
    except ValueError:
        return None
    return template(m, span, parts)


_TESTS = ("startswith", "endswith", *(name for name in dir(str) if name.startswith("is")))
_CUTS = "replace removeprefix removesuffix title capitalize"
STRING_METHODS: dict[str, Builtin] = {
    **{
        n: pure(getattr(str, n), gives=STRING, keeps=True)
        for n in ("strip", "lstrip", "rstrip", "lower", "upper", "casefold")
    },
    **{name: pure(getattr(str, name), "pattern", BOOLEAN) for name in _TESTS},
    **{name: pure(getattr(str, name), "pattern", STRING) for name in _CUTS.split()},
    **{
        n: pure(getattr(str, n), "pattern", ARRAY)
        for n in ("split", "rsplit", "splitlines", "partition", "rpartition")
    },
    **{name: pure(getattr(str, name), "pattern", NUMBER) for name in ("find", "rfind", "index", "count")},
    "join": lambda m, site: join(m, containers.elements(m, site[1], site.span), site[0], site),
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
    def builtin(m: Machine, site: Site) -> Value | None:
        pattern, subject, span = compiled(site, 2), site[1], site.span
        if pattern is None:
            return None
        if not isinstance(subject, Unknown | Text) and string_of(subject) is None:
            m.fail("TypeError", span, subject)
        found = comparisons.search_pattern(m, pattern, subject, span, anchor)
        if isinstance(found, Unknown):
            return found
        if found is None:
            return answer(span, None, subject, facet="pattern")

        def method(name: str) -> Callable[..., Value]:
            def run(call: Invocation) -> Value:
                given = [getattr(each, "value", None) for each in call.arguments]
                try:
                    return from_plain(getattr(found, name)(*given), span, subject, facet="pattern")
                except (IndexError, TypeError):
                    return unknown_from(span, subject)

            return run

        entries = {
            n: RecordEntry(Scalar(span, n), NativeFunction(span, method(n))) for n in ("group", "groups")
        }
        match = Record(span, entries, "instance", unknown_from(span, subject))
        return marked(match, answer(span, True, subject, facet="pattern").mark)

    return builtin


PATTERN_METHODS: dict[str, Builtin] = {
    "search": _searching(""),
    "match": _searching("start"),
    "fullmatch": _searching("both"),
}
