"""Follows a function that is passed as a value, as in `load(os.Getenv)` or `keys.some(key => env[key])`."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.search import callee_name, frames_around, with_inner_frames
from contractlint.evaluate.origins.values import (
    Arguments,
    Closure,
    Element,
    Frame,
    Given,
    Origin,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.ir.form import Form

IsFunction: TypeAlias = Callable[[Origin], bool]
_FOR_EACH_ITEM = (
    *("map", "flatMap", "forEach", "filter", "find", "findIndex", "findLast", "some", "every"),
    *("any", "all", "for_each", "find_map", "filter_map", "flat_map", "position"),
)
"""The methods of lists and iterators that call their argument with an item."""
EVERYTHING = re.compile("")


class Run(Struct):
    span: Span
    arguments: Arguments | None
    """None where the function goes out of sight, and so may be called with anything."""


def runs_from(frame: Frame, is_function: IsFunction, word: re.Pattern[str] | None) -> Iterator[Run]:
    """The calls that some code makes of a function that it names by `word`, if it also passes it on."""
    flow = flow_of(frame.code)
    callees = {call.callee for call in flow.calls}
    named = (node for node in (*flow.names, *flow.reads) if word and word.fullmatch(_last_word(node)))
    values = (node for node in (*named, *flow.functions) if node not in callees)
    if any(is_function(frame.trace(node)) for node in values):
        yield from _runs(frame, is_function, word)


def _runs(outer: Frame, is_function: IsFunction, word: re.Pattern[str] | None) -> Iterator[Run]:
    for frame in with_inner_frames(outer, EVERYTHING):
        flow = flow_of(frame.code)
        uses = [
            node for node in (*flow.names, *flow.reads, *flow.functions) if is_function(frame.trace(node))
        ]
        parents = _parents(frame.code) if uses else {}
        for use in uses:
            parent = parents.get(use)
            # A cast, a fallback or a smart pointer is still the function.
            while parent and not isinstance(parent, form.Assign) and is_function(frame.trace(parent)):
                use, parent = parent, parents.get(parent)
            if isinstance(parent, form.Call):
                for site in (turn.site(parent) for turn in frames_around(frame, parent)):
                    is_called = use is parent.callee
                    yield from [Run(site.span, site)] if is_called else _passed(site, is_function, word)
            elif not _stays_in_sight(frame, parent, word):
                yield Run(use.span, None)


def _passed(site: Site, is_function: IsFunction, word: re.Pattern[str] | None) -> Iterator[Run]:
    for callee in alternatives(site.callee):
        if isinstance(callee, Closure) and can_enter(callee, site.frame) and _has_code(callee):
            yield from _runs(enter(callee, site), is_function, word)
        elif isinstance(method := site.form.callee, form.Member) and callee_name(site.form) in _FOR_EACH_ITEM:
            yield Run(site.span, Given([Element(method.target.span, site.frame.trace(method.target))]))
        else:
            yield Run(site.span, None)


def _has_code(function: Closure) -> bool:
    """The method of an interface has none, or only a stand-in."""
    flow = flow_of(function.form)
    return bool(flow.calls or flow.names or flow.functions)


def _stays_in_sight(frame: Frame, parent: Form | None, word: re.Pattern[str] | None) -> bool:
    """A local name is traced, and a search for callers finds what is kept under the function's own name."""
    match parent:
        case form.Assign(target=form.Name() as name) if name.name in flow_of(frame.code).binders:
            return parent.binding != "existing" or len(flow_of(frame.code).binders[name.name]) > 1
        case form.Assign(target=place) | form.Property(key=place):
            return bool(word and word.fullmatch(_last_word(place)))
        case form.Member():
            return _last_word(parent) not in ("call", "apply")
    return parent is None or isinstance(parent, form.Operation | form.If | form.Variable)


def _last_word(node: Form) -> str:
    match node:
        case form.Name(name=name) | form.Constant(value=name) | form.Member(key=form.Constant(value=name)):
            return str(name).rpartition("::")[2]
    return ""


def _parents(code: Form) -> dict[Form, Form]:
    """A named argument counts as a part of its call."""
    parents: dict[Form, Form] = {}
    pending = [code]
    while pending:
        node = pending.pop()
        parts = [*node.embedded] if isinstance(node, form.Unsupported) else form.children(node)
        if isinstance(node, form.Call) and node.keywords:
            parts = [*parts[:-1], *(getattr(part, "value", part) for part in node.keywords.parts)]
        parents.update(dict.fromkeys(parts, node))
        pending += (part for part in parts if not isinstance(part, form.Function))
    return parents
