"""Converts between values and plain Python data, so that Python itself can compute a built-in function."""

from collections.abc import Callable
from typing import Any

from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.running.calling import settled
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.taint import DERIVED, Facet, answer, computed, holds_probe, unknown_from
from contractlint.evaluate.values import Record, RecordEntry, Scalar, Sequence, Site, Unknown, Value

MAX_TEXT = 1_000_000
_MAX_PLAIN_DEPTH = 20


class NotPlain(Exception):
    pass


def plain(value: Value, depth: int = 0) -> Any:
    """Raises `NotPlain` unless it is all known."""
    match settled(value):
        case Scalar(value=scalar):
            return scalar
        case Sequence(gap=None, items=items, kind=kind) if depth < _MAX_PLAIN_DEPTH:
            made = [plain(item, depth + 1) for item in items]
            return made if kind == "list" else tuple(made)
        case Record(gap=None, kind="object", entries=entries) if depth < _MAX_PLAIN_DEPTH:
            return {key: plain(entry.value, depth + 1) for key, entry in entries.items()}
    raise NotPlain


def from_plain(data: Any, span: Span, *sources: Value, facet: Facet = None) -> Value:
    if isinstance(data, list | tuple):
        items = tuple(from_plain(item, span, *sources, facet=facet) for item in data)
        return computed(
            Sequence(span, items, "list" if isinstance(data, list) else "tuple"), *sources, facet=facet
        )
    if isinstance(data, dict):
        values = {key: from_plain(item, span, *sources, facet=facet) for key, item in data.items()}
        entries = {key: RecordEntry(Scalar(span, key), value) for key, value in values.items()}
        return computed(Record(span, entries), *sources, facet=facet)
    if isinstance(data, bool):
        return answer(span, data, *sources, facet=facet)
    return computed(Scalar(span, data), *sources, facet=facet)


def pure(
    compute: Callable[..., Any], facet: Facet = None, gives: Fact | None = None, *, keeps: bool = False
) -> Builtin:
    """A built-in that is worked out on plain data. `keeps` is for one that changes a string but little."""

    def builtin(machine: Machine, site: Site) -> Value | None:
        span = site.span
        try:
            result = compute(
                *map(plain, site.arguments), **{name: plain(value) for name, value in site.keywords.items()}
            )
        except NotPlain:
            machine.notice("look", site[0], None, span)
            unknown = unknown_from(span, *site.everything, fact=gives)
            unknown.mark = DERIVED if keeps and isinstance(site[0], Unknown) and site[0].mark else None
            return unknown
        except (TypeError, ValueError, ArithmeticError, LookupError, AttributeError) as error:
            if machine.dialect.is_python:
                machine.fail(type(error).__name__, span, *site.everything)
            return None
        if isinstance(result, str) and len(result) > MAX_TEXT:
            return None
        sources = [
            argument if argument.mark or not holds_probe(argument) else _probe_stand_in(span)
            for argument in site.everything
        ]
        return from_plain(result, span, *sources, facet=facet)

    return builtin


def _probe_stand_in(span: Span) -> Value:
    stand_in = Scalar(span, None)
    stand_in.mark = DERIVED
    return stand_in
