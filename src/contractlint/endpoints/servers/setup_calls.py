"""Which calls lead to code that adds to a router: a function that is given one, a wrapper or a loop."""

import re
from collections.abc import Callable, Iterator

from contractlint.endpoints.servers.loops import rows_of
from contractlint.endpoints.servers.routers import Router
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import constructor_frames
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, records, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    callee_name,
    mentions,
)
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Frame,
    Given,
    Instance,
    Origin,
    Record,
    Site,
    alternatives,
)
from contractlint.ir import form

_PASSES_A_ROUTER = re.compile(r"\w\((?:\{ ?)?(?:app|router|server|fastify) ?[,)}]")


class SetupCalls:
    def __init__(
        self,
        setup: re.Pattern[str],
        methods: frozenset[str],
        routers_of: Callable[[Origin], list[Router]],
        schedule: Callable[[Frame], None],
    ) -> None:
        """`setup` and `methods` are the framework's. `schedule` is given each frame that is worth reading."""
        self._setup, self._methods = setup, methods
        self._routers_of, self._schedule = routers_of, schedule
        self.given_away: dict[Router, list[Site]] = {}
        """The routers that are passed to code which is not in the checkout, with the calls that do so."""

    def follow_loop(self, site: Site) -> None:
        """Reads a callback once for each item of a list."""
        call = site.form
        if not call.arguments or not isinstance(call.callee, form.Member):
            return
        callback = call.arguments[0].span
        if mentions(callback, self._setup) or mentions(callback, _PASSES_A_ROUTER):
            for closure in closures(site.argument(0)):
                for item in rows_of(site.frame.trace(call.callee.target)):
                    self._schedule(enter(closure, Given([item]), site.frame))

    def follow(self, site: Site) -> None:
        """Enters a function or a constructor that is given a router, or whose object may hold one."""
        is_given = any(self._routers_in(node, site.frame) for node in _plain_arguments(site.form))
        if not is_given and self._follow_carrier(site):
            return
        is_own = isinstance(site.form.callee, form.Member) and isinstance(site.form.callee.target, form.Name)
        if not is_given and (self._follow_wrapper(site) or self._follow_helper(site)):
            return
        if not is_given and not (is_own and site.form.discarded):
            return
        for callee in alternatives(site.callee):
            if isinstance(callee, Closure) and can_enter(callee, site.frame):
                may_set_up = isinstance(callee.receiver, Instance) and mentions(callee.span, self._setup)
                if (is_given or may_set_up) and not _leads_here(callee.form, site.frame):
                    self._schedule(enter(callee, site))
            elif isinstance(callee, Class) and is_given:
                for made in alternatives(site.frame.trace(site.form)):
                    for inner in constructor_frames(made) if isinstance(made, Instance) else ():
                        self._schedule(inner)
            elif is_given:
                for node in _plain_arguments(site.form):
                    for router in self._routers_in(node, site.frame):
                        self.given_away.setdefault(router, []).append(site)

    def _follow_carrier(self, site: Site) -> bool:
        """Enters a function that is given an object after a router was put on it, as by `host.router = …`."""
        carriers = [self._with_routers(node, site.frame) for node in site.form.arguments]
        if not any(carriers) or len(carriers) != len(site.positional):
            return False
        given = Given([carrier or plain for carrier, plain in zip(carriers, site.positional, strict=True)])
        functions = [
            function
            for function in closures(site.callee)
            if can_enter(function, site.frame) and not _leads_here(function.form, site.frame)
        ]
        for function in functions:
            self._schedule(enter(function, given, site.frame))
        return bool(functions)

    def _with_routers(self, node: form.Form, frame: Frame) -> Record | None:
        """A copy of an object, with the routers that this function has assigned to its members."""
        if not isinstance(node, form.Name):
            return None
        held = [
            form.Property(write.span, target.key, write.value)
            for write in flow_of(frame.code).writes
            if isinstance(target := write.target, form.Member)
            and target.target.span.text == node.name
            and write.span.end <= node.span.start
            and self._routers_of(frame.trace(write.value))
        ]
        parts = (form.Spread(node.span, node), *held)
        return Record(node.span, form.RecordOf(node.span, parts), frame) if held else None

    def _follow_wrapper(self, site: Site) -> bool:
        """Enters a method that is given a path, on an object that was made around a router."""
        call = site.form
        if not isinstance(call.callee, form.Member) or len(call.arguments) < 2:
            return False
        if not (call.discarded or any(leave.value is call for leave in flow_of(site.frame.code).returns)):
            return False
        methods = [method for method in closures(site.callee) if self._wraps_router(method.receiver)]
        if not methods or not any(string(given) is not None for given in site.positional[:2]):
            return False
        for method in methods:
            if can_enter(method, site.frame):
                self._schedule(enter(method, site))
        return True

    def _follow_helper(self, site: Site) -> bool:
        """Enters a function of the same file that registers what it is given on a router around it."""
        call = site.form
        if not (isinstance(call.callee, form.Name) and call.discarded and call.arguments):
            return False
        if not _declares(site.span.source.text, call.callee.name):
            return False
        helpers = [helper for helper in closures(site.callee) if self._registers_argument(helper)]
        for helper in helpers:
            if can_enter(helper, site.frame):
                self._schedule(enter(helper, site))
        return bool(helpers)

    def _registers_argument(self, helper: Closure) -> bool:
        if not mentions(helper.span, self._setup):
            return False
        flow = flow_of(helper.form)
        return any(
            self._routers_of(enter(helper).trace(call.callee.target))
            for call in flow.calls
            if isinstance(call.callee, form.Member) and call.arguments
            if callee_name(call) in self._methods or has_computed_name(call)
            if any(
                name in flow.binders
                for part in (call.callee.key, call.arguments[0])
                for name in part.mentions
            )
        )

    def _wraps_router(self, receiver: Origin | None) -> bool:
        sites = (made.site for made in alternatives(receiver) if isinstance(made, Instance) and made.site)
        return any(
            self._routers_in(node, site.frame) for site in sites for node in _plain_arguments(site.form)
        )

    def _routers_in(self, node: form.Form, frame: Frame) -> list[Router]:
        origin = frame.trace(node)
        entries = (entry for record in records(origin) for entry in contents_of(record).entries.values())
        named = (entry for entry in entries if isinstance(entry.sources[0][0], form.Name | form.Member))
        held = (routers for entry in named if (routers := self._routers_of(entry.value)))
        return next(held, None) or self._routers_of(origin)


def _leads_here(code: form.Form, frame: Frame) -> bool:
    """A function may call itself again from a callback, whose frame has no caller to show that."""
    pending, seen = [frame], {frame}
    while pending:
        if (frame := pending.pop()).code is code:
            return True
        further = {outer for outer in (frame.caller, frame.parent) if outer} - seen
        seen |= further
        pending += further
    return False


def _declares(text: str, name: str) -> bool:
    """A name that is imported is not worth opening its file for."""
    return any(f"{word} {name}" in text for word in ("function", "const", "def"))


def _plain_arguments(call: form.Call) -> Iterator[form.Form]:
    keywords = (
        (part.value for part in call.keywords.parts if isinstance(part, form.Property))
        if call.keywords
        else ()
    )
    for node in (*call.arguments, *keywords):
        if isinstance(node, form.Name | form.Member | form.Call | form.RecordOf):
            yield node


def has_computed_name(call: form.Call) -> bool:
    """As in `app[method](…)`."""
    return isinstance(call.callee, form.Member) and not isinstance(call.callee.key, form.Constant)
