"""Follows a reply that a callback returns to whatever was given that callback, such as a query hook."""

import re
from functools import partial

from contractlint.endpoints.clients.parents import parent_of, parents_in
from contractlint.endpoints.clients.reply_states import into_state, tracer_of
from contractlint.endpoints.clients.reply_walk import Walk
from contractlint.endpoints.clients.request import Position
from contractlint.endpoints.clients.states import State
from contractlint.endpoints.clients.uses import calls_of_argument, uses_of_function
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import is_from, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Frame, Record
from contractlint.ir import form
from contractlint.ir.form import Form

_QUERY_HOOKS = frozenset({"useQuery", "useSuspenseQuery"})
_NUXT_HOOKS = ("useAsyncData", "useLazyAsyncData")
_FETCHING_HOOKS = ("swr", "swr/immutable", "ahooks.useRequest")


def hand_back(walk: Walk, frame: Frame, outer: Frame, position: Position) -> None:
    """The function returns it to whatever the function itself is given to."""
    if not outer.owner and _given_to(walk, frame.code, outer, position):
        return
    walk.escaped.append((frame, position))
    for use, inner in () if outer.owner else uses_of_function(frame.code, outer):
        _given_to(walk, use, inner, position)


def _given_to(walk: Walk, function: Form, outer: Frame, position: Position) -> bool:
    """Whether what takes the function is known to hand its result on."""
    holder = parent_of(function, outer.code)
    key = getattr(holder.key, "value", None) if isinstance(holder, form.Property) else None
    if holder and key == "mutationFn":
        options = outer.trace(parents_in(outer.code)[holder][0])
        walk.results(entry(options, "onSuccess") if isinstance(options, Record) else None, position)
    if holder and key == "queryFn":
        holder = parent_of(parents_in(outer.code)[holder][0], outer.code)
    if not isinstance(holder, form.Call):
        return False
    name, site = callee_name(holder), outer.site(holder)
    if holder.callee is function:
        is_inline = isinstance(function, form.Function)
        walk.follow(holder, outer, position if is_inline else None)
        return is_inline
    if name in ("then", "useMemo"):
        walk.follow(holder, outer, position)
    elif name == "computed" and outer.definition and not outer.parent:
        state = State(function.span.source, f"{outer.definition.name}.value")
        walk.later(function, position, partial(into_state, walk, state, tracer_of(outer)))
    elif name in _QUERY_HOOKS or is_from(site.callee, *_FETCHING_HOOKS):
        # Vue's hooks give references, whose `value` is no key of the reply.
        if "select" not in holder.span.text and "vue-query" not in holder.span.source.text:
            walk.notes.types += ((stated, position) for stated in site.type_arguments[:1])
            walk.follow(holder, outer, position.under("data"))
    elif name in _NUXT_HOOKS and library_names(site.callee):
        if not re.search(r"\b(?:transform|pick|default)\b", holder.span.text):
            walk.notes.types += ((stated, position) for stated in site.type_arguments[:1])
            walk.follow(holder, outer, position.under("value").under("data"))
    elif function in holder.arguments:
        for call, frame in calls_of_argument(site, holder.arguments.index(function)):
            walk.follow(call, frame, position)
        return False
    else:
        return False
    return True
