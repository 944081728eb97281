"""Follows a reply forwards from its request, through variables, callbacks and helpers."""

from collections.abc import Iterator
from functools import partial

from contractlint.endpoints.clients.parents import gives_value_of, is_on_failure, parent_of, parents_in
from contractlint.endpoints.clients.reply_hooks import hand_back
from contractlint.endpoints.clients.reply_methods import through_method
from contractlint.endpoints.clients.reply_states import (
    into_assigned_state,
    into_hook_state,
    into_markup,
    into_merged_state,
    into_prop,
)
from contractlint.endpoints.clients.reply_walk import Walk
from contractlint.endpoints.clients.request import BODY, JSON, TEXT, Delivery, Position
from contractlint.endpoints.clients.states import state_filled_by, state_type
from contractlint.endpoints.clients.uses import promise_resolved_by
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, is_from_under, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Closure, Frame, Site, Typed
from contractlint.ir import form
from contractlint.ir.form import Form

_OF_JQXHR = {"responseJSON": BODY, "responseText": Position((TEXT,)), "readyState": None}
_JQUERY = ("$", "jQuery", "jquery", "window.$", "window.jQuery")
_JSON_PARSERS = ("JSON.parse", "json.loads", *(f"{name}.parseJSON" for name in _JQUERY))
_LOOPS = {f"{name}.{loop}": item for name in _JQUERY for loop, item in (("each", 1), ("map", 0), ("grep", 0))}
"""Each with the place of the item among the arguments of its callback."""
_PASSING = frozenset({"firstValueFrom", "lastValueFrom", "resolve", "all", "from", "unref"})
_PARSING = frozenset({"parse", "safeParse", "parseAsync", "safeParseAsync", "model_validate", "parse_obj"})


class Reader(Walk):
    def __init__(self, last: Frame | None = None) -> None:
        """It goes no further out than the frame `last`."""
        super().__init__()
        self.returned: dict[Position, None] = {}
        """What `last` returns of the reply."""
        self._depths: dict[Frame, set[tuple[str, ...]]] = {}
        self._carriers: set[Form] = set()
        self._last = last

    def follow_delivery(self, delivery: Delivery) -> None:
        receiver, position = delivery
        if isinstance(receiver, tuple):
            self.follow(*receiver, position)
        else:
            self.results(receiver, position)

    def passed_through(self, handler: Frame, position: Position) -> set[Position]:
        """What an interceptor makes of a response. One that unwraps only some is taken to unwrap."""
        results = set(self.called_back(handler, position))
        return results - {position} or results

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
                self.follow_variable(parent, parent.name, frame, position.step("[]"))
            case form.Operation(operator="typeof"):
                self.notes.add_type_test(parent, frame.code, position)
            case form.Property(key=form.Constant(value=str() as key)) if key not in ("error", "errors"):
                self.follow(parents_in(frame.code)[parent][0], frame, position.under(key))
            case form.ListOf() if position.holds or not position.inside:
                self.follow(parent, frame, position.under(str(parent.items.index(node))))
            case form.Spread():
                self._spread(parents_in(frame.code)[parent][0], frame, position)
            case form.Unsupported():
                self.later(node, position, partial(into_prop, self, parent, node, frame))
            case form.Variable():
                self._global(parent, frame, position)
            case form.Logical() if parent.right is node and _is_fallback_for_body(parent, position):
                return
            case Form() if gives_value_of(parent, node):
                self.follow(parent, frame, position)

    def _spread(self, whole: Form, frame: Frame, position: Position) -> None:
        call = parent_of(whole, frame.code)
        if isinstance(call, form.Call) and call.keywords is whole:
            self.notes.schemas.append((frame.site(call), position))
        elif position.holds:
            self.follow(whole, frame, position)
        elif isinstance(whole, form.ListOf) and len(whole.items) == 1:
            self.later(whole, position, partial(self.follow, whole, frame))
        elif isinstance(whole, form.RecordOf):
            keys = (part.key for part in whole.parts if isinstance(part, form.Property))
            self.notes.added.update((*position.inside, key.span.text.strip("'\"")) for key in keys)

    def _member(self, node: form.Member, frame: Frame, position: Position) -> None:
        outer = parent_of(node, frame.code)
        key = node.key.value if isinstance(node.key, form.Constant) else None
        if isinstance(outer, form.Call) and outer.callee is node:
            through_method(self, frame.site(outer), str(key), position)
        elif key in ("text", "content") and position.holds == (JSON,):
            self.follow(node, frame, Position((TEXT,)))
        elif key in _OF_JQXHR and is_from_under(frame.trace(node.target), *(f"{name}." for name in _JQUERY)):
            self.follow(node, frame, _OF_JQXHR[str(key)])
        elif isinstance(key, int):
            self.follow(node, frame, position.step(str(key) if position.holds[:1] == (str(key),) else "[]"))
        elif isinstance(outer, form.Assign) and outer.target is node:
            self.notes.written.add((*position.inside, str(key)))
        elif isinstance(key, str) and key != "length":
            self.follow_read(node, frame, position.step(key))
        elif not position.holds and _is_counted_through(node, frame):
            self.follow(node, frame, position.step("[]"))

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
            hand_back(self, frame, frame.parent, position)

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
                self.called_back(enter(closure), Position((), (*position.inside, "[]")), _LOOPS[min(loops)])
        elif not position.holds and is_from(site.callee, "Array.isArray"):
            self.notes.add_kinds(position, "array")
        elif node in site.form.arguments[1:] and is_from(site.callee, "Object.assign"):
            self.later(node, position, partial(into_merged_state, self, site))
        elif name in _PARSING:
            self.notes.schemas.append((site, position))
        elif stated := state_type(site.callee, arguments=len(site.form.arguments)):
            self.notes.types.append((stated, position))
            self.later(node, position, partial(into_hook_state, self, site))
        elif state_filled_by(site):
            into_hook_state(self, site, position)
        elif node in site.form.arguments and (position.holds or not position.inside):
            for closure in closures(site.callee):
                if can_enter(closure, site.frame):
                    self._helper(closure, site, site.form.arguments.index(node), position)
        elif node in site.form.arguments:
            self.later(node, position, partial(self._part_given, site, site.form.arguments.index(node)))

    def _part_given(self, site: Site, index: int, position: Position) -> None:
        """A callback that is written for this request serves nothing else, as a named function may.

        One that is given `reply.results || reply` has been read for the whole, and so is for the part.
        """
        is_either = (site.form.arguments[index], site.frame, BODY) in self._seen
        for closure in closures(site.callee):
            is_own = any(closure.form in given for given in _arguments_leading_to(site.frame))
            if (is_own or is_either) and can_enter(closure, site.frame):
                self.called_back(enter(closure, site), position, index)

    def _helper(self, helper: Closure, site: Site, index: int, position: Position) -> None:
        """One that returns the body only in some cases, as a converter does at its leaves, changes it."""
        index += helper.form.receiver in ("self", "cls") and helper.receiver is not None
        types, keys = list(self.notes.types), dict(self.notes.keys)
        results = self.called_back(enter(helper, site), position, index)
        leaves = [
            leave
            for leave in flow_of(helper.form).returns
            if not isinstance(leave.value, form.Constant | None) and not is_on_failure(leave, helper.form)
        ]
        if results and not position.holds and not self._carriers.issuperset(leaves):
            self.notes.types, self.notes.keys = types, keys
            return
        for result in results:
            self.follow(site.form, site.frame, result)

    def _assigned(self, node: form.Assign, frame: Frame, position: Position) -> None:
        if node.binding == "existing":
            self.later(node, position, partial(into_assigned_state, self, node, frame))
        if isinstance(node.target, form.Name):
            self.follow_variable(node, node.target.name, frame, position)
            self.follow(node, frame, position)
        elif isinstance(field := frame.trace(node.target), Typed):
            self.notes.types.append((field.type, position))

    def _global(self, node: form.Variable, frame: Frame, position: Position) -> None:
        self.notes.add_type(node.annotation, frame, position)
        self.later(node, position, partial(into_markup, self, frame))
        for other in frame.tracer.later_code(frame.definition) if frame.definition else ():
            for use in flow_of(other.code).names:
                if frame.definition and use.name == frame.definition.name:
                    self.follow(use, other, position)


def _arguments_leading_to(frame: Frame) -> Iterator[tuple[Form, ...]]:
    callers = (caller for inner in frame.callers() for outer in inner.outward() for caller in outer.callers())
    return (caller.arguments.form.arguments for caller in callers if isinstance(caller.arguments, Site))


def _is_counted_through(item: form.Member, frame: Frame) -> bool:
    """It is `rows[i]` in a loop that runs while `i < rows.length`."""
    guards = flow_of(frame.code).guards.get(item, ())
    bound = f"{item.key.span.text}<{item.target.span.text}.length"
    return any(isinstance(loop, form.While) and bound in loop.span.text.replace(" ", "") for loop in guards)


def _is_fallback_for_body(choice: form.Logical, position: Position) -> bool:
    """In `response.data || response`, a reply that has a body never gives the response."""
    step = position.holds[:1]
    return bool(step) and choice.left.span.text.replace("?.", ".") == f"{choice.right.span.text}.{step[0]}"
