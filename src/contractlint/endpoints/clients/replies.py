"""Follows a reply forwards from its request, through variables, callbacks, helpers and state."""

from collections.abc import Callable, Iterator
from functools import partial

from contractlint.endpoints.clients.parents import gives_value_of, is_on_failure, parent_of, parents_in
from contractlint.endpoints.clients.reply_notes import Notes
from contractlint.endpoints.clients.request import BODY, JSON, TEXT, Delivery, Position, option
from contractlint.endpoints.clients.states import (
    State,
    prop_given_by,
    state_assigned_by,
    state_filled_by,
    state_merged_by,
    state_type,
)
from contractlint.endpoints.clients.tolerance import (
    has_fallback,
    is_ruled_out,
)
from contractlint.endpoints.clients.uses import (
    calls_of_argument,
    promise_resolved_by,
    uses_of,
    uses_of_function,
)
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import closures, is_from, is_from_under, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Closure, Frame, Origin, Record, Site, Typed
from contractlint.ir import form
from contractlint.ir.form import Form

_MAX_STEPS = 600
_MAX_DEPTH = 64
_SAME = frozenset({"catch", "finally", "toPromise", "clone", "raise_for_status"})
_ON_SUCCESS = frozenset({"done", "success"})
_SAME_DEFERRED = _ON_SUCCESS | {"fail", "error", "always", "promise"}
_OF_JQXHR = {"responseJSON": BODY, "responseText": Position((TEXT,)), "readyState": None}
_JQUERY = ("$", "jQuery", "jquery", "window.$", "window.jQuery")
_JSON_PARSERS = ("JSON.parse", "json.loads", *(f"{name}.parseJSON" for name in _JQUERY))
_LOOPS = {f"{name}.{loop}": item for name in _JQUERY for loop, item in (("each", 1), ("map", 0), ("grep", 0))}
"""Each with the place of the item among the arguments of its callback."""
_SAME_LIST = frozenset({"filter", "sort", "toSorted", "slice", "reverse"})
OVER_ITEMS = frozenset({"map", "flatMap", "forEach", "find", "some", "every", "filter", "findIndex"})
_QUERY_HOOKS = frozenset({"useQuery", "useSuspenseQuery"})
_FETCHING_HOOKS = ("swr", "swr/immutable", "ahooks.useRequest")
_PASSING = frozenset({"firstValueFrom", "lastValueFrom", "resolve", "all", "from", "unref"})
_PARSING = frozenset({"parse", "safeParse", "parseAsync", "safeParseAsync", "model_validate", "parse_obj"})
_KEEPING = frozenset(
    {"tap", "catchError", "first", "take", "takeUntil", "takeUntilDestroyed", "shareReplay", "share"}
    | {"finalize", "retry", "delay", "timeout", "filter", "distinctUntilChanged", "debounceTime"}
)


class Reader:
    def __init__(self, last: Frame | None = None) -> None:
        """It goes no further out than the frame `last`."""
        self.notes = Notes()
        self.returned: dict[Position, None] = {}
        """What `last` returns of the reply."""
        self.escaped: list[tuple[Frame, Position]] = []
        """The functions that return it to callers which are not known."""
        self._depths: dict[Frame, set[tuple[str, ...]]] = {}
        self._carriers: set[Form] = set()
        self._last = last
        self._seen: set[tuple[Form, Frame, Position]] = set()
        self._trail: list[Form] = []
        self._callbacks: dict[Frame, list[Position]] = {}
        self._put_off: dict[Form, dict[Position, tuple[Callable[[Position], None], bool]]] = {}
        """The ways on into state and components, which are taken only if no type says what is expected."""
        self._states: list[State] = []
        self._has_unknown_callback = False

    @property
    def is_body_used(self) -> bool:
        """Some code takes the body, whether or not it is seen what that expects."""
        held = (
            position.holds for node, _, position in self._seen if isinstance(node, form.Name | form.Member)
        )
        return self._has_unknown_callback or any(holds in ((), (TEXT,)) for holds in held)

    def follow_delivery(self, delivery: Delivery) -> None:
        receiver, position = delivery
        if isinstance(receiver, tuple):
            self._follow(*receiver, position)
        else:
            self._results(receiver, position)

    def follow_further(self, typed: tuple[str, ...] | None) -> None:
        """Into state, markup and components, but not for the part that has a type."""
        with self.notes.far_from_request():
            while self._put_off and len(self._seen) <= _MAX_STEPS:
                ways = self._put_off.pop(next(iter(self._put_off)))
                places = sorted({position.inside for position in ways}, key=len)
                # Of `reply.items || reply.rows`, it is not known which one the later reads are of.
                if len(places) > 1 and [len(place) for place in places] != [0, 1]:
                    continue
                for position, (follow, is_shared) in ways.items():
                    self.notes.is_shared = is_shared
                    if typed is None or position.inside[: len(typed)] != typed:
                        follow(position)

    def _later(self, node: Form, position: Position, follow: Callable[[Position], None]) -> None:
        self._put_off.setdefault(node, {})[position] = follow, self.notes.is_shared

    def follow_result(self, site: Site, position: Position) -> None:
        self._follow(site.form, site.frame, position)

    def follow_into(self, callback: Origin | None, position: Position) -> None:
        self._results(callback, position)

    def passed_through(self, handler: Frame, position: Position) -> set[Position]:
        """What an interceptor makes of a response. One that unwraps only some is taken to unwrap."""
        results = set(self._called_back(handler, position))
        return results - {position} or results

    def _follow(self, node: Form, frame: Frame, position: Position | None) -> None:
        if position is None or (node, frame, position) in self._seen or len(self._seen) > _MAX_STEPS:
            return
        # Code that walks a tree comes back to the same node without end, each time deeper in the reply.
        if self._trail.count(node) > 1 or len(self._trail) >= _MAX_DEPTH:
            return
        self._seen.add((node, frame, position))
        if is_on_failure(node, frame.code) or is_ruled_out(node, frame):
            return
        self.notes.add_type(node.annotation, frame, position)
        self._trail.append(node)
        for parent in parents_in(frame.code).get(node, ()):
            self._used_by(parent, node, frame, position)
        self._trail.pop()

    def _used_by(self, parent: Form, node: Form, frame: Frame, position: Position) -> None:
        match parent:
            case form.Member() if parent.target is node:
                self._member(parent, frame, position)
            case form.Assign() if parent.value is node:
                self._assigned(parent, frame, position)
            case form.Leave(label="return"):
                self._carriers.add(parent)
                self._return(frame, position)
            case form.Call() if parent.callee is not node:
                self._argument(frame.site(parent), node, position)
            case form.ForEach() if parent.source is node:
                self._variable(parent, parent.name, frame, position.step("[]"))
            case form.Operation(operator="typeof"):
                self.notes.add_type_test(parent, frame.code, position)
            case form.Property(key=form.Constant(value=str() as key)) if key not in ("error", "errors"):
                self._follow(parents_in(frame.code)[parent][0], frame, position.under(key))
            case form.ListOf() if position.holds or not position.inside:
                self._follow(parent, frame, position.under(str(parent.items.index(node))))
            case form.Spread():
                self._spread(parents_in(frame.code)[parent][0], frame, position)
            case form.Unsupported():
                self._later(node, position, partial(self._prop, parent, node, frame))
            case form.Variable():
                self._global(parent, frame, position)
            case form.Logical() if parent.right is node and _is_fallback_for_body(parent, position):
                return
            case Form() if gives_value_of(parent, node):
                self._follow(parent, frame, position)

    def _prop(self, markup: form.Unsupported, node: Form, frame: Frame, position: Position) -> None:
        for element in markup.elements:
            for part in form.children(element.arguments[0]) if element.span.holds(node.span) else ():
                if isinstance(part, form.Property) and part.value is node:
                    self._component(frame.site(element), position.under(part.key.span.text))

    def _component(self, site: Site, position: Position) -> None:
        with self.notes.in_shared_code():
            for closure in closures(site.callee):
                if can_enter(closure, site.frame):
                    self._called_back(enter(closure, site), position)

    def _state(self, node: form.Assign, frame: Frame, position: Position) -> None:
        if state := state_assigned_by(node, frame):
            self._readers_of(state, _tracer_of(frame), position)

    def _merged_state(self, site: Site, position: Position) -> None:
        """It keeps the keys that it starts out with, so no read of it needs the reply to have one."""
        if state := state_merged_by(site):
            with self.notes.in_shared_code():
                self._readers_of(state, _tracer_of(site.frame), position)

    def _readers_of(self, state: State, tracer: Tracer, position: Position) -> None:
        # A component that renders a tree is given its own prop again.
        if state in self._states:
            return
        self._states.append(state)
        for node, frame in state.script_uses(tracer):
            self._follow(node, frame, position)
        for use, part in self.notes.add_markup(state.markup_uses(), position):
            if prop := prop_given_by(use, tracer.project):
                with self.notes.in_shared_code():
                    self._readers_of(prop, tracer, part)
        self._states.pop()

    def _spread(self, whole: Form, frame: Frame, position: Position) -> None:
        call = parent_of(whole, frame.code)
        if isinstance(call, form.Call) and call.keywords is whole:
            self.notes.schemas.append((frame.site(call), position))
        elif position.holds:
            self._follow(whole, frame, position)
        elif isinstance(whole, form.RecordOf):
            keys = (part.key for part in whole.parts if isinstance(part, form.Property))
            self.notes.added.update((*position.inside, key.span.text.strip("'\"")) for key in keys)

    def _member(self, node: form.Member, frame: Frame, position: Position) -> None:
        outer = parent_of(node, frame.code)
        key = node.key.value if isinstance(node.key, form.Constant) else None
        if isinstance(outer, form.Call) and outer.callee is node:
            self._method(frame.site(outer), str(key), position)
        elif key in ("text", "content") and position.holds == (JSON,):
            self._follow(node, frame, Position((TEXT,)))
        elif key in _OF_JQXHR and is_from_under(frame.trace(node.target), *(f"{name}." for name in _JQUERY)):
            self._follow(node, frame, _OF_JQXHR[str(key)])
        elif isinstance(key, int):
            self._follow(node, frame, position.step(str(key) if position.holds[:1] == (str(key),) else "[]"))
        elif isinstance(outer, form.Assign) and outer.target is node:
            self.notes.written.add((*position.inside, str(key)))
        elif isinstance(key, str) and key != "length":
            self._read(node, frame, position.step(key))

    def _read(self, node: Form, frame: Frame, position: Position | None) -> None:
        if position:
            self.notes.add_read(node, frame.code, position)
            self._follow(node, frame, position)

    def _method(self, site: Site, name: str, position: Position) -> None:
        call, frame = site.form, site.frame
        if name == "json" and position.holds[:1] == (JSON,) and (parsed := position.step(JSON)):
            self.notes.types += ((stated, parsed) for stated in site.type_arguments[:1])
            self._follow(call, frame, parsed)
        elif name in ("text", "read") and position.holds == (JSON,):
            self._follow(call, frame, Position((TEXT,)))
        elif name == "then":
            for result in self._results(site.argument(0), position):
                self._follow(call, frame, result)
        elif name in _SAME_DEFERRED and position in (BODY, Position((TEXT,))):
            for callback in site.positional if name in _ON_SUCCESS else ():
                self._results(callback, position)
            self._follow(call, frame, position)
        elif name == "pipe":
            self._pipe(site, position)
        elif name == "subscribe" and (observer := site.argument(0)):
            self._results(observer if closures(observer) else option(observer, "next", site), position)
        elif name == "get" and not position.holds and isinstance(key := _constant(call), str):
            is_either = has_fallback(call) or has_fallback(parent_of(call, frame.code))
            self._read(call, frame, None if is_either else position.step(key))
        if name in OVER_ITEMS and (item := position.step("[]")):
            self._results(site.argument(0), item)
            if name == "map":
                self._later(call, position, partial(self._copies, site))
            elif name == "find":
                self._later(call, item, partial(self._follow, call, frame))
        if name in _SAME or name in _SAME_LIST:
            self._follow(call, frame, position)

    def _copies(self, site: Site, position: Position) -> None:
        """`rows.map((row) => ({ ...row, isOpen: false }))` gives the same rows with more keys."""
        match site.form.arguments:
            case [form.Function(parameters=[item, *_]) as copier] if len(flow_of(copier).returns) == 1:
                copy = flow_of(copier).returns[0].value
                spreads = (part.value for part in getattr(copy, "parts", ()) if isinstance(part, form.Spread))
                if isinstance(copy, form.RecordOf) and [one.span.text for one in spreads] == [item.name]:
                    keys = (part.key.span.text for part in copy.parts if isinstance(part, form.Property))
                    self.notes.written.update((*position.inside, "[]", key.strip("'\"")) for key in keys)
                    self._follow(site.form, site.frame, position)

    def _pipe(self, site: Site, position: Position) -> None:
        for operator in site.form.arguments:
            name = callee_name(operator) if isinstance(operator, form.Call) else ""
            if isinstance(operator, form.Call) and name in ("map", "tap", "switchMap", "mergeMap"):
                results = self._results(site.frame.site(operator).argument(0), position)
                if name == "map" and len(results) == 1:
                    position = results[0]
                    continue
            if name not in _KEEPING:
                return
        self._follow(site.form, site.frame, position)

    def _results(self, callback: Origin | None, position: Position) -> list[Position]:
        """What a callback that is given the value returns of it."""
        if callback and (stated := state_type(callback)):
            self.notes.types.append((stated, position))
        self._has_unknown_callback |= callback is not None and not closures(callback)
        return [found for known in closures(callback) for found in self._called_back(enter(known), position)]

    def _called_back(self, frame: Frame, position: Position, index: int = 0) -> list[Position]:
        assert isinstance(frame.code, form.Function)
        is_running = frame in self._callbacks
        results = self._callbacks.setdefault(frame, [])
        for parameter in frame.code.parameters[index : index + 1]:
            self.notes.add_type(parameter.annotation, frame, position)
            self._variable(parameter, parameter.name, frame, position)
        if not is_running:
            del self._callbacks[frame]
        return list(dict.fromkeys(results))

    def _return(self, frame: Frame, position: Position) -> None:
        depths = self._depths.setdefault(frame, set())
        depths.update(() if position.holds else [position.inside])
        if any(depth[:-1] in depths for depth in depths if depth):
            self.notes.undecided.append(frame.code.span)
            if isinstance(frame.arguments, Site) and depths == {(), ("data",)}:
                self.notes.unwrappers.append(frame.code.span)
        self.notes.add_type(getattr(frame.code, "result", None), frame, position)
        if frame in self._callbacks:
            self._callbacks[frame].append(position)
        elif frame is self._last:
            self.returned[position] = None
        elif isinstance(frame.arguments, Site):
            self.follow_result(frame.arguments, position)
        elif frame.parent:
            self._handed_back(frame, frame.parent, position)

    def _handed_back(self, frame: Frame, outer: Frame, position: Position) -> None:
        """The function returns it to whatever the function itself is given to."""
        if not outer.owner and self._given_to(frame.code, outer, position):
            return
        self.escaped.append((frame, position))
        for use, inner in () if outer.owner else uses_of_function(frame.code, outer):
            self._given_to(use, inner, position)

    def _given_to(self, function: Form, outer: Frame, position: Position) -> bool:
        """Whether what takes the function is known to hand its result on."""
        holder = parent_of(function, outer.code)
        key = getattr(holder.key, "value", None) if isinstance(holder, form.Property) else None
        if holder and key == "mutationFn":
            options = outer.trace(parents_in(outer.code)[holder][0])
            self._results(entry(options, "onSuccess") if isinstance(options, Record) else None, position)
        if holder and key == "queryFn":
            holder = parent_of(parents_in(outer.code)[holder][0], outer.code)
        if not isinstance(holder, form.Call):
            return False
        name, site = callee_name(holder), outer.site(holder)
        if holder.callee is function:
            is_inline = isinstance(function, form.Function)
            self._follow(holder, outer, position if is_inline else None)
            return is_inline
        if name in ("then", "useMemo"):
            self._follow(holder, outer, position)
        elif name == "computed" and outer.definition and not outer.parent:
            state = State(function.span.source, f"{outer.definition.name}.value")
            self._later(function, position, partial(self._readers_of, state, _tracer_of(outer)))
        elif name in _QUERY_HOOKS or is_from(site.callee, *_FETCHING_HOOKS):
            # Vue's hooks give references, whose `value` is no key of the reply.
            if "select" not in holder.span.text and "vue-query" not in holder.span.source.text:
                self.notes.types += ((stated, position) for stated in site.type_arguments[:1])
                self._follow(holder, outer, position.under("data"))
        elif function in holder.arguments:
            for call, frame in calls_of_argument(site, holder.arguments.index(function)):
                self._follow(call, frame, position)
            return False
        else:
            return False
        return True

    def _argument(self, site: Site, node: Form, position: Position) -> None:
        name = callee_name(site.form)
        if name in _PASSING and library_names(site.callee):
            self.follow_result(site, position)
        elif position.holds and is_from(site.callee, "Promise.allSettled"):
            place, *rest = position.holds
            self.follow_result(site, Position((place, "value", *rest), position.inside))
        elif promise := promise_resolved_by(site):
            self.follow_result(promise, position)
        elif position.holds == (TEXT,) and is_from(site.callee, *_JSON_PARSERS):
            self.follow_result(site, Position())
        elif not position.holds and (loops := library_names(site.callee) & _LOOPS.keys()):
            # These go through the values of an object as well.
            self.notes.add_kinds(position, "object")
            for closure in closures(site.argument(1)):
                self._called_back(enter(closure), Position((), (*position.inside, "[]")), _LOOPS[min(loops)])
        elif not position.holds and is_from(site.callee, "Array.isArray"):
            self.notes.add_kinds(position, "array")
        elif node in site.form.arguments[1:] and is_from(site.callee, "Object.assign"):
            self._later(node, position, partial(self._merged_state, site))
        elif name in _PARSING:
            self.notes.schemas.append((site, position))
        elif stated := state_type(site.callee, arguments=len(site.form.arguments)):
            self.notes.types.append((stated, position))
            self._later(node, position, partial(self._hook_state, site))
        elif state_filled_by(site):
            self._hook_state(site, position)
        elif node in site.form.arguments and (position.holds or not position.inside):
            for closure in closures(site.callee):
                if can_enter(closure, site.frame):
                    self._helper(closure, site, site.form.arguments.index(node), position)
        elif node in site.form.arguments:
            self._later(node, position, partial(self._part_given, site, site.form.arguments.index(node)))

    def _part_given(self, site: Site, index: int, position: Position) -> None:
        """A callback that is written for this request serves nothing else, as a named function may.

        One that is given `reply.results || reply` has been read for the whole, and so is for the part.
        """
        is_either = (site.form.arguments[index], site.frame, BODY) in self._seen
        for closure in closures(site.callee):
            is_own = any(closure.form in given for given in _arguments_leading_to(site.frame))
            if (is_own or is_either) and can_enter(closure, site.frame):
                self._called_back(enter(closure, site), position, index)

    def _hook_state(self, setter: Site, position: Position) -> None:
        if state := state_filled_by(setter):
            self.follow_result(state, position.under("0"))

    def _helper(self, helper: Closure, site: Site, index: int, position: Position) -> None:
        """One that returns the body only in some cases, as a converter does at its leaves, changes it."""
        index += helper.form.receiver in ("self", "cls") and helper.receiver is not None
        types, keys = list(self.notes.types), dict(self.notes.keys)
        results = self._called_back(enter(helper, site), position, index)
        leaves = [
            leave
            for leave in flow_of(helper.form).returns
            if not isinstance(leave.value, form.Constant | None)
        ]
        if results and not position.holds and not self._carriers.issuperset(leaves):
            self.notes.types, self.notes.keys = types, keys
            return
        for result in results:
            self._follow(site.form, site.frame, result)

    def _assigned(self, node: form.Assign, frame: Frame, position: Position) -> None:
        if node.binding == "existing":
            self._later(node, position, partial(self._state, node, frame))
        if isinstance(node.target, form.Name):
            self._variable(node, node.target.name, frame, position)
            self._follow(node, frame, position)
        elif isinstance(field := frame.trace(node.target), Typed):
            self.notes.types.append((field.type, position))

    def _variable(self, binder: Binder, name: str, frame: Frame, position: Position | None) -> None:
        for use, inner in uses_of(binder, name, frame):
            self._follow(use, inner, position)

    def _global(self, node: form.Variable, frame: Frame, position: Position) -> None:
        self.notes.add_type(node.annotation, frame, position)
        for other in frame.tracer.neighbours(frame.definition) if frame.definition else ():
            for use in flow_of(other.code).names:
                if frame.definition and use.name == frame.definition.name:
                    self._follow(use, other, position)


def _arguments_leading_to(frame: Frame) -> Iterator[tuple[Form, ...]]:
    callers = (caller for inner in frame.callers() for outer in inner.outward() for caller in outer.callers())
    return (caller.arguments.form.arguments for caller in callers if isinstance(caller.arguments, Site))


def _tracer_of(frame: Frame) -> Tracer:
    return frame.tracer.project.service(Tracer)


def _is_fallback_for_body(choice: form.Logical, position: Position) -> bool:
    """In `response.data || response`, a reply that has a body never gives the response."""
    step = position.holds[:1]
    return bool(step) and choice.left.span.text.replace("?.", ".") == f"{choice.right.span.text}.{step[0]}"


def _constant(call: form.Call) -> object:
    return getattr(call.arguments[0], "value", None) if call.arguments else None
