"""The methods of JavaScript's arrays, sets, maps, strings, regular expressions and functions."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.evaluate.facts import ARRAY, BOOLEAN, NULLISH, NUMBER, STRING
from contractlint.evaluate.running import comparisons, containers, loops, ordering
from contractlint.evaluate.running.machine import Builtin, Machine, with_receiver
from contractlint.evaluate.running.operations import change_unknown, cut, discard, join, take_out, template
from contractlint.evaluate.running.plain_data import from_plain, pure
from contractlint.evaluate.taint import answer, computed, unknown_from
from contractlint.evaluate.values import (
    UNDEFINED,
    Closure,
    Pattern,
    Record,
    Scalar,
    Sequence,
    Site,
    Unknown,
    Value,
    string_of,
)

Visit = Callable[[Value, Value], Value]


def _over_items(run: Callable[[Machine, Site, Sequence, Visit], Value]) -> Builtin:
    def builtin(m: Machine, site: Site) -> Value:
        items = containers.elements(m, site[0], site.span)
        return run(m, site, items, lambda item, index: m.apply(site[1], site.span, item, index, site[0]))

    return builtin


def _find(m: Machine, site: Site, items: Sequence, test: Visit, *, index: bool = False) -> Value:
    none = Scalar(site.span, -1 if index else UNDEFINED)
    return loops.search(
        m, items, site.span, test, wanted=True, found=lambda *both: both[index], otherwise=none
    )


def _index_of(m: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    items = containers.elements(m, site[0], site.span)
    return _find(m, site, items, lambda item, _: comparisons.equal(m, site[1], item, site.span), index=True)


def _flattened(m: Machine, site: Site, items: Sequence, change: Visit = lambda item, _: item) -> Value:
    result = Sequence(site.span, ())
    loops.for_each(m, items, site.span, lambda *both: m.each(change(*both), partial(_add_flat, m, result)))
    return result


def _add_flat(m: Machine, result: Sequence, part: Value) -> Value:
    is_list = isinstance(part, Sequence | Unknown)
    return containers.extend(
        m, result, containers.elements(m, part, part.span) if is_list else Sequence(part.span, (part,))
    )


def _reduce(m: Machine, site: Site) -> Value | None:
    items, start = containers.elements(m, site[0], site.span), site[2] if site.arguments[2:] else None
    return loops.folded(
        m, items, site.span, start, lambda *given: m.apply(site[1], site.span, *given, site[0])
    )


def _push(m: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    containers.append(m, owner, *site.arguments[1:])
    return owner if owner.kind == "set" else containers.length(m, owner, site.span)


def _unshift(m: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    ordering.insert(m, owner, Scalar(site.span, 0), *site.arguments[1:])
    return containers.length(m, owner, site.span)


def _rearranged(m: Machine, site: Site, *, in_place: bool, sorts: bool) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    result = owner if in_place else containers.collected(m, site.span, [owner])
    if sorts:
        ordering.sort(m, result, by_text=len(site.arguments) == 1)
    else:
        ordering.reorder(m, result, result.items[::-1])
    return result


def _join(m: Machine, site: Site) -> Value:
    separator = site[1] if len(site.arguments) > 1 else Scalar(site.span, ",")
    return join(m, containers.elements(m, site[0], site.span), separator, site)


def _includes(m: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    if isinstance(site[0], Unknown):
        m.notice("look", site[0], None, site.span)
        return comparisons.undecided(site.span, *site.arguments)
    return comparisons.contains(m, containers.elements(m, site[0], site.span), site[1], site.span)


def _at(m: Machine, site: Site) -> Value:
    items = containers.elements(m, site[0], site.span)
    return containers.item_at(m, items, site[1], site.span) or computed(m.nothing(site.span), site[0])


def _entries(m: Machine, site: Site) -> Value:
    items = containers.elements(m, site[0], site.span)
    return loops.mapped(m, items, site.span, lambda item, index: containers.pair(site.span, index, item))


def _concat(m: Machine, site: Site) -> Value:
    return _flattened(m, site, Sequence(site.span, site.arguments))


ARRAY_METHODS: dict[str, Builtin] = {
    "every": _over_items(lambda m, site, items, f: loops.any_holds(m, items, site.span, f, wanted=False)),
    "some": _over_items(lambda m, site, items, f: loops.any_holds(m, items, site.span, f)),
    "map": _over_items(lambda m, site, items, f: loops.mapped(m, items, site.span, f)),
    "filter": _over_items(lambda m, site, items, f: loops.filtered(m, items, site.span, f)),
    "forEach": _over_items(lambda m, site, items, f: loops.for_each(m, items, site.span, f)),
    "find": _over_items(_find),
    "findIndex": _over_items(partial(_find, index=True)),
    "flatMap": _over_items(_flattened),
    "flat": lambda m, site: (
        None if site.arguments[1:] else _flattened(m, site, containers.elements(m, site[0], site.span))
    ),
    "reduce": _reduce,
    "pop": take_out,
    "shift": partial(take_out, first=True),
    "delete": discard,
    **dict.fromkeys(("splice", "fill", "clear"), change_unknown),
    "includes": _includes,
    "has": lambda m, site: _includes(m, replace(site, arguments=site.arguments[:2])),
    "indexOf": _index_of,
    "push": _push,
    "unshift": _unshift,
    "add": _push,
    "concat": _concat,
    "join": _join,
    "slice": cut,
    "at": _at,
    "entries": _entries,
    "values": lambda m, site: site[0],
    "sort": partial(_rearranged, in_place=True, sorts=True),
    "toSorted": partial(_rearranged, in_place=False, sorts=True),
    "reverse": partial(_rearranged, in_place=True, sorts=False),
    "toReversed": partial(_rearranged, in_place=False, sorts=False),
}


def _on_record(run: Callable[[Machine, Record, Site], Value | None]) -> Builtin:
    return lambda m, site: run(m, owner, site) if isinstance(owner := site[0], Record) else None


def _set(m: Machine, owner: Record, site: Site) -> Value:
    containers.store(m, owner, site[1], site[2])
    return owner


def _delete(m: Machine, owner: Record, site: Site) -> Value:
    was_there = containers.has(m, owner, site[1], site.span)
    containers.store(m, owner, site[1], None)
    return was_there


def _visit_map(m: Machine, owner: Record, site: Site) -> Value:
    def visit(both: Value, _: Value) -> Value:
        return m.each(both, lambda one: m.apply(site[1], site.span, *getattr(one, "items", (one, one))[::-1]))

    return loops.for_each(m, containers.elements(m, owner, site.span), site.span, visit)


MAP_METHODS: dict[str, Builtin] = {
    "get": _on_record(lambda m, owner, site: containers.get_or_nothing(m, owner, site[1], site.span)),
    "has": lambda m, site: containers.has(m, site[0], site[1], site.span),
    "set": _on_record(_set),
    "delete": _on_record(_delete),
    "keys": lambda m, site: containers.keys(m, site[0], site.span),
    "values": lambda m, site: containers.listing(m, site[0], site.span, lambda _, value: value),
    "entries": lambda m, site: containers.elements(m, site[0], site.span),
    "forEach": _on_record(_visit_map),
    "clear": change_unknown,
}


def _match(m: Machine, pattern: Value, subject: Value, site: Site, *, is_test: bool = False) -> Value | None:
    if not isinstance(pattern, Pattern) or ("g" in pattern.flags and not is_test):
        return None
    text = m.dialect.text(subject)
    anchor = "start" if "y" in pattern.flags else ""
    found = comparisons.search_pattern(
        m, pattern, subject if text is None else computed(Scalar(site.span, text), subject), site.span, anchor
    )
    if isinstance(found, Unknown):
        return unknown_from(site.span, found, fact=BOOLEAN) if is_test else found
    if is_test or not found:
        return answer(site.span, bool(found) if is_test else None, subject, facet="pattern")
    return from_plain([found[0], *found.groups(UNDEFINED)], site.span, subject, facet="pattern")


def _replace(m: Machine, site: Site, *, everywhere: bool) -> Value | None:
    subject, old, new = string_of(site[0]), site[1], string_of(site[2])
    if subject is None or new is None or "$" in new or not isinstance(old, Pattern | Scalar):
        return unknown_from(site.span, *site.arguments, fact=STRING)
    if isinstance(old, Scalar):
        result = subject.replace(str(old.value), new, -1 if everywhere else 1)
    elif isinstance(found := comparisons.search_pattern(m, old, site[0], site.span), Unknown):
        return found
    else:
        count = 0 if "g" in old.flags else 1
        result = (
            found.re.sub(lambda _: new, subject, count, timeout=comparisons.PATTERN_SECONDS)
            if found
            else subject
        )
    return computed(Scalar(site.span, result), *site.arguments, facet="pattern")


def _split(subject: str, separator: str, limit: int | None = None) -> list[str]:
    return (subject.split(separator) if separator else list(subject))[:limit]


STRING_METHODS: dict[str, Builtin] = {
    "trim": pure(str.strip, gives=STRING, keeps=True),
    "trimStart": pure(str.lstrip, gives=STRING, keeps=True),
    "trimEnd": pure(str.rstrip, gives=STRING, keeps=True),
    "toLowerCase": pure(str.lower, gives=STRING, keeps=True),
    "toUpperCase": pure(str.upper, gives=STRING, keeps=True),
    "startsWith": pure(str.startswith, "pattern", BOOLEAN),
    "endsWith": pure(str.endswith, "pattern", BOOLEAN),
    "includes": pure(str.__contains__, "pattern", BOOLEAN),
    "indexOf": pure(str.find, "pattern", NUMBER),
    "lastIndexOf": pure(str.rfind, "pattern", NUMBER),
    "charAt": pure(lambda subject, at=0: subject[at : at + 1] if at >= 0 else "", "pattern", STRING),
    "charCodeAt": pure(lambda subject, at=0: ord(subject[at]), "pattern", NUMBER),
    "substring": pure(
        lambda s, a, b=None: s[slice(*sorted((max(a, 0), len(s) if b is None else max(b, 0))))],
        "pattern",
        STRING,
    ),
    "split": pure(_split, "pattern", ARRAY),
    "concat": lambda m, site: template(m, site.span, list(site.arguments)),
    "slice": cut,
    "at": _at,
    "match": lambda m, site: _match(m, site[1], site[0], site),
    "replace": partial(_replace, everywhere=False),
    "replaceAll": partial(_replace, everywhere=True),
}
PATTERN_METHODS: dict[str, Builtin] = {
    "test": lambda m, site: _match(m, site[0], site[1], site, is_test=True),
    "exec": lambda m, site: _match(m, site[0], site[1], site),
}


def _bind(m: Machine, site: Site) -> Value | None:
    function = site[0] if getattr(site[1], "value", 0) in NULLISH else with_receiver(site[0], site[1])
    return (
        replace(function, bound=(*function.bound, *site.arguments[2:]))
        if isinstance(function, Closure)
        else None
    )


def _apply(m: Machine, site: Site) -> Value | None:
    if not isinstance(given := site[2], Sequence) or given.gap:
        return None
    return m.apply(with_receiver(site[0], site[1]), site.span, *given.items)


FUNCTION_METHODS: dict[str, Builtin] = {
    "bind": _bind,
    "call": lambda m, site: m.apply(with_receiver(site[0], site[1]), site.span, *site.arguments[2:]),
    "apply": _apply,
}
