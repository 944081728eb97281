"""The methods of JavaScript's arrays, sets, maps, strings, regular expressions and functions."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.evaluate.facts import ARRAY, BOOLEAN, NULLISH, NUMBER, STRING
from contractlint.evaluate.running import comparisons, containers, loops, ordering, records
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
    def builtin(machine: Machine, site: Site) -> Value:
        items = containers.elements(machine, site[0], site.span)
        return run(
            machine, site, items, lambda item, index: machine.apply(site[1], site.span, item, index, site[0])
        )

    return builtin


def _find(machine: Machine, site: Site, items: Sequence, test: Visit, *, index: bool = False) -> Value:
    none = Scalar(site.span, -1 if index else UNDEFINED)
    return loops.search(
        machine, items, site.span, test, wanted=True, found=lambda *both: both[index], otherwise=none
    )


def _index_of(machine: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    items = containers.elements(machine, site[0], site.span)
    return _find(
        machine, site, items, lambda item, _: comparisons.equal(machine, site[1], item, site.span), index=True
    )


def _flattened(machine: Machine, site: Site, items: Sequence, change: Visit = lambda item, _: item) -> Value:
    result = Sequence(site.span, ())
    loops.for_each(
        machine,
        items,
        site.span,
        lambda *both: machine.per_option(change(*both), partial(_add_flat, machine, result)),
    )
    return result


def _add_flat(machine: Machine, result: Sequence, part: Value) -> Value:
    is_list = isinstance(part, Sequence | Unknown)
    return containers.extend(
        machine,
        result,
        containers.elements(machine, part, part.span) if is_list else Sequence(part.span, (part,)),
    )


def _reduce(machine: Machine, site: Site) -> Value | None:
    items, start = containers.elements(machine, site[0], site.span), site[2] if site.arguments[2:] else None
    return loops.folded(
        machine, items, site.span, start, lambda *given: machine.apply(site[1], site.span, *given, site[0])
    )


def _push(machine: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    containers.append(machine, owner, *site.arguments[1:])
    return owner if owner.kind == "set" else containers.length(machine, owner, site.span)


def _unshift(machine: Machine, site: Site) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    ordering.insert(machine, owner, Scalar(site.span, 0), *site.arguments[1:])
    return containers.length(machine, owner, site.span)


def _rearranged(machine: Machine, site: Site, *, in_place: bool, sorts: bool) -> Value | None:
    if not isinstance(owner := site[0], Sequence):
        return None
    result = owner if in_place else containers.collected(machine, site.span, [owner])
    if sorts:
        ordering.sort(machine, result, by_text=len(site.arguments) == 1)
    else:
        ordering.reorder(machine, result, result.items[::-1])
    return result


def _join(machine: Machine, site: Site) -> Value:
    separator = site[1] if len(site.arguments) > 1 else Scalar(site.span, ",")
    return join(machine, containers.elements(machine, site[0], site.span), separator, site)


def _includes(machine: Machine, site: Site) -> Value | None:
    if site.arguments[2:]:
        return None
    if isinstance(site[0], Unknown):
        machine.notice("look", site[0], None, site.span)
        return comparisons.undecided(site.span, *site.arguments)
    return comparisons.contains(machine, containers.elements(machine, site[0], site.span), site[1], site.span)


def _at(machine: Machine, site: Site) -> Value:
    items = containers.elements(machine, site[0], site.span)
    return containers.item_at(machine, items, site[1], site.span) or computed(
        machine.nothing(site.span), site[0]
    )


def _entries(machine: Machine, site: Site) -> Value:
    items = containers.elements(machine, site[0], site.span)
    return loops.mapped(machine, items, site.span, lambda item, index: records.pair(site.span, index, item))


def _concat(machine: Machine, site: Site) -> Value:
    return _flattened(machine, site, Sequence(site.span, site.arguments))


ARRAY_METHODS: dict[str, Builtin] = {
    "every": _over_items(
        lambda machine, site, items, function: loops.any_holds(
            machine, items, site.span, function, wanted=False
        )
    ),
    "some": _over_items(
        lambda machine, site, items, function: loops.any_holds(machine, items, site.span, function)
    ),
    "map": _over_items(
        lambda machine, site, items, function: loops.mapped(machine, items, site.span, function)
    ),
    "filter": _over_items(
        lambda machine, site, items, function: loops.filtered(machine, items, site.span, function)
    ),
    "forEach": _over_items(
        lambda machine, site, items, function: loops.for_each(machine, items, site.span, function)
    ),
    "find": _over_items(_find),
    "findIndex": _over_items(partial(_find, index=True)),
    "flatMap": _over_items(_flattened),
    "flat": lambda machine, site: (
        None
        if site.arguments[1:]
        else _flattened(machine, site, containers.elements(machine, site[0], site.span))
    ),
    "reduce": _reduce,
    "pop": take_out,
    "shift": partial(take_out, first=True),
    "delete": discard,
    **dict.fromkeys(("splice", "fill", "clear"), change_unknown),
    "includes": _includes,
    "has": lambda machine, site: _includes(machine, replace(site, arguments=site.arguments[:2])),
    "indexOf": _index_of,
    "push": _push,
    "unshift": _unshift,
    "add": _push,
    "concat": _concat,
    "join": _join,
    "slice": cut,
    "at": _at,
    "entries": _entries,
    "values": lambda machine, site: site[0],
    "sort": partial(_rearranged, in_place=True, sorts=True),
    "toSorted": partial(_rearranged, in_place=False, sorts=True),
    "reverse": partial(_rearranged, in_place=True, sorts=False),
    "toReversed": partial(_rearranged, in_place=False, sorts=False),
}


def _on_record(run: Callable[[Machine, Record, Site], Value | None]) -> Builtin:
    return lambda machine, site: run(machine, owner, site) if isinstance(owner := site[0], Record) else None


def _set(machine: Machine, owner: Record, site: Site) -> Value:
    records.store(machine, owner, site[1], site[2])
    return owner


def _delete(machine: Machine, owner: Record, site: Site) -> Value:
    was_there = records.has(machine, owner, site[1], site.span)
    records.store(machine, owner, site[1], None)
    return was_there


def _visit_map(machine: Machine, owner: Record, site: Site) -> Value:
    def visit(both: Value, _: Value) -> Value:
        return machine.per_option(
            both,
            lambda option: machine.apply(
                site[1], site.span, *getattr(option, "items", (option, option))[::-1]
            ),
        )

    return loops.for_each(machine, containers.elements(machine, owner, site.span), site.span, visit)


MAP_METHODS: dict[str, Builtin] = {
    "get": _on_record(
        lambda machine, owner, site: records.get_or_nothing(machine, owner, site[1], site.span)
    ),
    "has": lambda machine, site: records.has(machine, site[0], site[1], site.span),
    "set": _on_record(_set),
    "delete": _on_record(_delete),
    "keys": lambda machine, site: records.keys(machine, site[0], site.span),
    "values": lambda machine, site: records.listing(machine, site[0], site.span, lambda _, value: value),
    "entries": lambda machine, site: containers.elements(machine, site[0], site.span),
    "forEach": _on_record(_visit_map),
    "clear": change_unknown,
}


def _match(
    machine: Machine, pattern: Value, subject: Value, site: Site, *, is_test: bool = False
) -> Value | None:
    if not isinstance(pattern, Pattern) or ("g" in pattern.flags and not is_test):
        return None
    text = machine.dialect.text(subject)
    anchor = "start" if "y" in pattern.flags else ""
    found = comparisons.search_pattern(
        machine,
        pattern,
        subject if text is None else computed(Scalar(site.span, text), subject),
        site.span,
        anchor,
    )
    if isinstance(found, Unknown):
        return unknown_from(site.span, found, fact=BOOLEAN) if is_test else found
    if is_test or not found:
        return answer(site.span, bool(found) if is_test else None, subject, facet="pattern")
    return from_plain([found[0], *found.groups(UNDEFINED)], site.span, subject, facet="pattern")


def _replace(machine: Machine, site: Site, *, everywhere: bool) -> Value | None:
    subject, old, new = string_of(site[0]), site[1], string_of(site[2])
    if subject is None or new is None or "$" in new or not isinstance(old, Pattern | Scalar):
        return unknown_from(site.span, *site.arguments, fact=STRING)
    if isinstance(old, Scalar):
        result = subject.replace(str(old.value), new, -1 if everywhere else 1)
    elif isinstance(found := comparisons.search_pattern(machine, old, site[0], site.span), Unknown):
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
        lambda text, left, right=None: text[
            slice(*sorted((max(left, 0), len(text) if right is None else max(right, 0))))
        ],
        "pattern",
        STRING,
    ),
    "split": pure(_split, "pattern", ARRAY),
    "concat": lambda machine, site: template(machine, site.span, list(site.arguments)),
    "slice": cut,
    "at": _at,
    "match": lambda machine, site: _match(machine, site[1], site[0], site),
    "replace": partial(_replace, everywhere=False),
    "replaceAll": partial(_replace, everywhere=True),
}
PATTERN_METHODS: dict[str, Builtin] = {
    "test": lambda machine, site: _match(machine, site[0], site[1], site, is_test=True),
    "exec": lambda machine, site: _match(machine, site[0], site[1], site),
}


def _bind(machine: Machine, site: Site) -> Value | None:
    function = site[0] if getattr(site[1], "value", 0) in NULLISH else with_receiver(site[0], site[1])
    return (
        replace(function, bound=(*function.bound, *site.arguments[2:]))
        if isinstance(function, Closure)
        else None
    )


def _apply(machine: Machine, site: Site) -> Value | None:
    if not isinstance(given := site[2], Sequence) or given.gap:
        return None
    return machine.apply(with_receiver(site[0], site[1]), site.span, *given.items)


FUNCTION_METHODS: dict[str, Builtin] = {
    "bind": _bind,
    "call": lambda machine, site: machine.apply(
        with_receiver(site[0], site[1]), site.span, *site.arguments[2:]
    ),
    "apply": _apply,
}
