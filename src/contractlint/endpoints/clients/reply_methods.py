"""What the methods of responses, promises, observables and lists do with a reply."""

from functools import partial

from contractlint.endpoints.clients.parents import parent_of
from contractlint.endpoints.clients.reply_walk import Walk
from contractlint.endpoints.clients.request import BODY, JSON, TEXT, Position, option
from contractlint.endpoints.clients.tolerance import has_fallback
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Site
from contractlint.ir import form

_SAME = frozenset({"catch", "finally", "toPromise", "clone", "raise_for_status"})
_ON_SUCCESS = frozenset({"done", "success"})
_SAME_DEFERRED = _ON_SUCCESS | {"fail", "error", "always", "promise"}
_SAME_LIST = frozenset({"filter", "sort", "toSorted", "slice", "reverse"})
OVER_ITEMS = frozenset({"map", "flatMap", "forEach", "find", "some", "every", "filter", "findIndex"})
_ITEM_PLACES = {"reduce": (1,), "sort": (0, 1), "toSorted": (0, 1)}
"""Where the callbacks of other methods are given an item."""
_KEEPING = frozenset(
    {"tap", "catchError", "first", "take", "takeUntil", "takeUntilDestroyed", "shareReplay", "share"}
    | {"finalize", "retry", "delay", "timeout", "filter", "distinctUntilChanged", "debounceTime"}
)


def through_method(walk: Walk, site: Site, name: str, position: Position) -> None:
    call, frame = site.form, site.frame
    if name == "json" and position.holds[:1] == (JSON,) and (parsed := position.step(JSON)):
        walk.notes.types += ((stated, parsed) for stated in site.type_arguments[:1])
        walk.follow(call, frame, parsed)
    elif name in ("text", "read") and position.holds == (JSON,):
        walk.follow(call, frame, Position((TEXT,)))
    elif name == "then":
        for result in walk.results(site.argument(0), position):
            walk.follow(call, frame, result)
    elif name in _SAME_DEFERRED and position in (BODY, Position((TEXT,))):
        for callback in site.positional if name in _ON_SUCCESS else ():
            walk.results(callback, position)
        walk.follow(call, frame, position)
    elif name == "pipe":
        _through_pipe(walk, site, position)
    elif name == "subscribe" and (observer := site.argument(0)):
        walk.results(observer if closures(observer) else option(observer, "next", site), position)
    elif name == "get" and not position.holds and isinstance(key := _constant(call), str):
        is_either = has_fallback(call) or has_fallback(parent_of(call, frame.code))
        walk.follow_read(call, frame, None if is_either else position.step(key))
    if name in OVER_ITEMS and (item := position.step("[]")):
        walk.results(site.argument(0), item)
        if name == "map":
            walk.later(call, position, partial(_through_copies, walk, site))
        elif name == "find":
            walk.later(call, item, partial(walk.follow, call, frame))
    elif name in _ITEM_PLACES and (item := position.step("[]")):
        for closure in closures(site.argument(0)):
            for place in _ITEM_PLACES[name]:
                walk.called_back(enter(closure), item, place)
    elif name == "entries" and not call.arguments and (item := position.step("[]")):
        loop = parent_of(call, frame.code)
        if isinstance(loop, form.ForEach) and not position.holds:
            walk.follow_variable(loop, loop.name, frame, item.under("1"))
    if name in _SAME or name in _SAME_LIST:
        walk.follow(call, frame, position)


def _through_copies(walk: Walk, site: Site, position: Position) -> None:
    """`rows.map((row) => ({ ...row, isOpen: false }))` gives the same rows with more keys."""
    match site.form.arguments:
        case [form.Function(parameters=[item, *_]) as copier] if len(flow_of(copier).returns) == 1:
            copy = flow_of(copier).returns[0].value
            spreads = (part.value for part in getattr(copy, "parts", ()) if isinstance(part, form.Spread))
            if isinstance(copy, form.RecordOf) and [one.span.text for one in spreads] == [item.name]:
                keys = (part.key.span.text for part in copy.parts if isinstance(part, form.Property))
                walk.notes.written.update((*position.inside, "[]", key.strip("'\"")) for key in keys)
                walk.follow(site.form, site.frame, position)


def _through_pipe(walk: Walk, site: Site, position: Position) -> None:
    for operator in site.form.arguments:
        name = callee_name(operator) if isinstance(operator, form.Call) else ""
        if isinstance(operator, form.Call) and name in ("map", "tap", "switchMap", "mergeMap"):
            results = walk.results(site.frame.site(operator).argument(0), position)
            if name == "map" and len(results) == 1:
                position = results[0]
                continue
        if name not in _KEEPING:
            return
    walk.follow(site.form, site.frame, position)


def _constant(call: form.Call) -> object:
    return getattr(call.arguments[0], "value", None) if call.arguments else None
