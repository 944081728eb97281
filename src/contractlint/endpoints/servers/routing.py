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
from contractlint.endpoints.servers.routers import Flattening, Part, Router
from contractlint.endpoints.servers.setup_calls import SetupCalls, has_computed_name
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import bound
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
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
        self._calls = SetupCalls(framework.setup, framework.methods, self.routers_of, self._schedule)
        self.given_away = self._calls.given_away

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
                self._calls.follow_loop(site)
            elif not self._register(site):
                self._calls.follow(site)

    def _register(self, site: Site, decorated: Closure | None = None, owner: Class | None = None) -> bool:
        if callee_name(site.form) not in self._framework.methods and not has_computed_name(site.form):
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
