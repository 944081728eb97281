"""Follows routers through functions, classes and files, and hands each call on one to its framework.

It starts in the files that import the framework. From there it reads each function that makes a router or is
given one, with the arguments of that call, and each file that mentions a router of the top level.
"""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.branches import is_for_other_method
from contractlint.endpoints.servers.handovers import handed_over
from contractlint.endpoints.servers.loops import rows_of
from contractlint.endpoints.servers.routers import Flattening, Part, Router
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import bound, constructor_frames
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, records, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_of,
    mentions,
    paths_mentioning,
    words,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Element,
    Frame,
    Given,
    Instance,
    Library,
    Origin,
    Site,
    Typed,
    alternatives,
    layers,
)
from contractlint.ir import form
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project

_MAX_FRAMES = 50_000
_PASSES_A_ROUTER = re.compile(r"\w\((?:\{ ?)?(?:app|router|server|fastify) ?[,)}]")


class RouterCall(Struct, eq=False):
    """A method that is called on a router."""

    router: Router
    name: str
    site: Site
    decorated: Closure | None = None
    """The function that it stands above, if it is a decorator."""
    decorated_class: Class | None = None


class Framework(ABC):
    name: str
    methods: frozenset[str]
    """The methods of a router that `register` is told of."""
    setup: re.Pattern[str]
    """Matches the text of any function that makes a router or calls one of those methods."""
    makers: frozenset[str] = frozenset()
    """The names of calls that may give a router which has routes already."""

    @abstractmethod
    def router(self, origin: Origin, routing: "Routing") -> Router | None:
        """The router that a value is, if any. It is asked once for each value.

        It may be a `Typed` whose value is not known, such as a parameter of a function with no caller.
        """

    @abstractmethod
    def register(self, call: RouterCall, routing: "Routing") -> None: ...


class Routing:
    def __init__(self, project: Project, framework: Framework, paths: Sequence[str]) -> None:
        """`paths` are the files in which a router that is made elsewhere may be added to."""
        self.tracer = project.service(Tracer)
        self._framework = framework
        self._paths = paths
        self._routers: dict[Origin, Router | None] = {}
        self._pending: deque[Frame | str] = deque()
        self._seen: set[object] = set()
        self._called: set[form.Form] = set()
        """The functions that were read with the arguments of a real call."""
        self._calls_to_repeat: set[form.Call] = set()
        """The calls that led to routes from a function which was read on its own."""
        self._real_calls: dict[form.Form, list[Frame]] = {}
        self._unreadable: list[Gap] = []
        self.given_away: dict[Router, list[Site]] = {}
        """The routers that are passed to code which is not in the checkout, with the calls that do so."""

    def endpoints(self, starts: Iterable[str]) -> Iterator[Endpoint | Gap]:
        self.follow(starts)
        for router, sites in self.given_away.items():
            router.parts += ((site.frame, gap) for site in sites if (gap := handed_over(site)))
        routers = dict.fromkeys(router for router in self._routers.values() if router)
        yield from self._unreadable
        yield from Flattening(self._framework.name, self.is_live).of_all(routers)

    def follow(self, starts: Iterable[str]) -> None:
        for path in starts:
            self._schedule(path)
        while self._pending:
            item = self._pending.popleft()
            if isinstance(item, str):
                self._read_file(item)
            elif len(self._seen) > _MAX_FRAMES:
                self._unreadable.append(
                    Gap(item.code.span, "these routers are passed on too often to be followed")
                )
                return
            else:
                self._read_frame(item)

    def is_live(self, frame: Frame) -> bool:
        """A function that was read on its own does not count once a real call of it has been read."""
        around = (outer for caller in frame.callers() for outer in caller.outward())
        return not any(
            outer.closure and outer.arguments is None and outer.code in self._called for outer in around
        )

    def add(self, call: RouterCall, part: Part) -> None:
        call.router.parts.append((call.site.frame, part))

    def read(self, frame: Frame) -> None:
        """Reads code that may add to a router, such as the constructor of its class."""
        self._schedule(frame)

    def covers(self, path: str) -> bool:
        return path in self._paths

    def adopt(self, router: Router) -> None:
        """Lists the routes of a router that no value of the code stands for."""
        self._routers[Origin(router.span)] = router

    def routers_of(self, origin: Origin | None) -> list[Router]:
        """A stated type makes a router only where the value itself is not known to be one."""
        found = list(layers(origin))
        routers = [self._router(layer) for layer in found if not isinstance(layer, Typed)]
        if not any(routers):
            routers = [self._router(layer) for layer in found if isinstance(layer, Typed)][::-1]
            return [router for router in routers if router][:1]
        return list(dict.fromkeys(filter(None, routers)))

    def run(self, callback: Origin | None, routers: Sequence[Router], site: Site, *others: Origin) -> bool:
        """Reads a function that the framework calls with routers. False if the checkout lacks it."""
        handles = [Origin(site.span) for _ in routers]
        self._routers.update(zip(handles, routers, strict=True))
        found = [closure for closure in closures(callback) if can_enter(closure, site.frame)]
        for closure in found:
            self._schedule(enter(closure, Given([*handles, *others]), site.frame))
        return bool(found)

    def _router(self, origin: Origin) -> Router | None:
        if origin not in self._routers:
            self._routers[origin] = None
            router = self._routers[origin] = self._framework.router(origin, self)
            if router and router not in self._seen:
                self._seen.add(router)
                self._follow_maker(router)
        return self._routers[origin]

    def _follow_maker(self, router: Router) -> None:
        """Whoever made a router, or called the maker, may add to it."""
        for frame in router.made_in.callers():
            while frame.turn:
                frame = frame.turn[2]  # Reading the frame that holds a loop reads each of its turns.
            self._schedule(frame)
            self._schedule(frame.code.span.source.path)
            holder = frame.definition
            if frame.parent is None and holder and holder.kind == "variable" and holder not in self._seen:
                self._seen.add(holder)
                self._follow_importers(holder)
                self._follow_assignments(holder)

    def _follow_assignments(self, holder: form.Definition) -> None:
        """A call at the top level may add to the router that it is given, though its result is kept."""
        passes = re.compile(rf"[(,=]\s*{re.escape(holder.name)}\s*[,)]")
        module = self.tracer.module_at(holder.span)
        for definition in module.outline():
            if definition.kind == "variable" and mentions(definition.extent, passes):
                self._schedule(self.tracer.frame_of(definition))
        for code in module.stray_code(lambda span: mentions(span, passes)):
            self._schedule(Frame(tracer=self.tracer, code=code))

    def _follow_importers(self, holder: form.Definition) -> None:
        project = self.tracer.project
        folder, _, name = holder.span.source.path.rpartition("/")
        stem = name.partition(".")[0]
        called = re.compile(rf"{words([holder.name]).pattern}\.(?:{'|'.join(self._framework.methods)})\b")
        for path in paths_mentioning(project, self._paths, f"{holder.name}."):
            if path in self._seen:
                continue
            text = project.source(path).text
            is_near = path.startswith(folder) or stem in text or folder.rpartition("/")[2] in text
            if is_near and called.search(text):
                self._schedule(path)

    def _schedule(self, item: Frame | str) -> None:
        if item not in self._seen:
            self._seen.add(item)
            self._pending.append(item)
            if isinstance(item, Frame) and item.arguments is not None:
                self._called.add(item.code)
                self._note_call_to_repeat(item)

    def _note_call_to_repeat(self, frame: Frame) -> None:
        """A real call of a function replaces its reading on its own, so it must make the same calls."""
        site = frame.arguments
        if isinstance(site, Site) and site.form not in self._calls_to_repeat:
            alone = [outer for outer in site.frame.outward() if outer.closure and outer.arguments is None]
            self._calls_to_repeat.update([site.form] if alone else ())
            for outer in alone:
                for real in self._real_calls.get(outer.code, ()):
                    self._repeat_calls(real)

    def _repeat_calls(self, frame: Frame) -> None:
        flow = flow_of(frame.code)
        for site in map(frame.site, [call for call in flow.calls if call in self._calls_to_repeat]):
            for closure in closures(site.callee):
                if can_enter(closure, frame):
                    self._schedule(enter(closure, site))
        for function in flow.functions:
            if any(function.span.holds(call.span) for call in self._calls_to_repeat):
                for closure in closures(frame.trace(function)):
                    self._repeat_calls(enter(closure))

    def _read_file(self, path: str) -> None:
        setup = self._framework.setup
        try:
            outline = open_module(self.tracer.project, path).outline()
        except InputError as error:
            self._unreadable.append(
                Gap(error.span or Span(self.tracer.project.source(path), 0, 0), error.message)
            )
            return
        for definition in outline:
            if definition.kind in ("function", "class") and "@" in definition.extent.text:
                self._read_decorated(self.tracer.origin_of(definition, definition.span))
            if definition.kind == "statement" or mentions(definition.extent, setup):
                for frame in frames_of(self.tracer, definition, setup):
                    self._schedule(frame)

    def _read_decorated(self, origin: Origin) -> None:
        if isinstance(origin, Class):
            for decorator in origin.form.decorators:
                if isinstance(decorator, form.Call) and origin.frame.parent:
                    self._register(origin.frame.parent.site(decorator), None, origin)
            for definition in origin.form.definitions:
                if definition.kind == "function" and definition.extent.start < definition.span.start:
                    self._read_decorated(bound(origin, definition, instance_of(origin)))
        elif isinstance(origin, Closure):
            for decorator in origin.form.decorators:
                if isinstance(decorator, form.Call):
                    self._register(origin.frame.site(decorator), origin)

    def _read_frame(self, frame: Frame) -> None:
        flow = flow_of(frame.code)
        body = frame.code.body if isinstance(frame.code, form.Function) else None
        if isinstance(body, form.Unsupported) and mentions(frame.code.span, self._framework.setup):
            self._unreadable.append(Gap(body.span, f"routes may be missing, since {body.reason}"))
        if frame.arguments is not None:
            self._real_calls.setdefault(frame.code, []).append(frame)
            self._repeat_calls(frame)
        for function in flow.functions:
            for closure in closures(frame.trace(function)) if function.decorators else ():
                self._read_decorated(closure)
            if frame.arguments is not None and mentions(function.span, self._framework.setup):
                for closure in closures(frame.trace(function)):
                    self._schedule(enter(closure))
        is_decorator = (
            frame.definition is not None and frame.definition.kind == "function" and not frame.closure
        )
        for site in () if is_decorator else call_sites(frame):
            if callee_name(site.form) in self._framework.makers:
                self.routers_of(frame.trace(site.form))
            elif callee_name(site.form) in ("forEach", "map"):
                self._follow_loop(site)
            elif not self._register(site):
                self._follow_call(site)

    def _register(self, site: Site, decorated: Closure | None = None, owner: Class | None = None) -> bool:
        if callee_name(site.form) not in self._framework.methods and not _has_computed_name(site.form):
            return False
        if isinstance(site.callee, Element) and site.form.arguments:
            gap = Gap(site.span, "the method of this route is not known")
            for router in self.routers_of(site.callee.collection):
                router.parts.append((site.frame, gap))
        calls = [
            RouterCall(router, callee.name, site, decorated, owner)
            for callee in _as_methods(site)
            if isinstance(callee, Attribute) and callee.name in self._framework.methods
            for router in self.routers_of(callee.owner)
        ]
        for call in calls if calls and not is_for_other_method(site) else ():
            self._framework.register(call, self)
        return bool(calls)

    def _follow_loop(self, site: Site) -> None:
        """Reads a callback once for each item of a list."""
        call = site.form
        if not call.arguments or not isinstance(call.callee, form.Member):
            return
        callback = call.arguments[0].span
        if mentions(callback, self._framework.setup) or mentions(callback, _PASSES_A_ROUTER):
            for closure in closures(site.argument(0)):
                for item in rows_of(site.frame.trace(call.callee.target)):
                    self._schedule(enter(closure, Given([item]), site.frame))

    def _follow_call(self, site: Site) -> None:
        """Enters a function or a constructor that is given a router, or whose object may hold one."""
        is_given = any(self._routers_in(node, site.frame) for node in _plain_arguments(site.form))
        is_own = isinstance(site.form.callee, form.Member) and isinstance(site.form.callee.target, form.Name)
        if not is_given and (self._follow_wrapper(site) or self._follow_helper(site)):
            return
        if not is_given and not (is_own and site.form.discarded):
            return
        for callee in alternatives(site.callee):
            if isinstance(callee, Closure) and can_enter(callee, site.frame):
                may_set_up = isinstance(callee.receiver, Instance) and mentions(
                    callee.span, self._framework.setup
                )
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
        if not mentions(helper.span, self._framework.setup):
            return False
        flow = flow_of(helper.form)
        return any(
            self.routers_of(enter(helper).trace(call.callee.target))
            for call in flow.calls
            if isinstance(call.callee, form.Member) and call.arguments
            if callee_name(call) in self._framework.methods or _has_computed_name(call)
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
        held = (routers for entry in named if (routers := self.routers_of(entry.value)))
        return next(held, None) or self.routers_of(origin)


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


def _as_methods(site: Site) -> list[Origin]:
    """A library may have a router of its own, as in Go's `http.HandleFunc`.

    An interface of the project that a router is passed as only repeats the router's methods.
    """
    is_of_interface = (
        isinstance(site.callee, Closure)
        and site.span.source.path.endswith(GO_SUFFIX)
        and not site.callee.form.span.text.startswith("func")
    )
    if (is_of_interface or isinstance(site.callee, Library)) and isinstance(site.form.callee, form.Member):
        return [Attribute(site.span, site.frame.trace(site.form.callee.target), callee_name(site.form))]
    return alternatives(site.callee)


def _plain_arguments(call: form.Call) -> Iterator[form.Form]:
    keywords = (
        (part.value for part in call.keywords.parts if isinstance(part, form.Property))
        if call.keywords
        else ()
    )
    for node in (*call.arguments, *keywords):
        if isinstance(node, form.Name | form.Member | form.Call | form.RecordOf):
            yield node


def _has_computed_name(call: form.Call) -> bool:
    """As in `app[method](…)`."""
    return isinstance(call.callee, form.Member) and not isinstance(call.callee.key, form.Constant)
