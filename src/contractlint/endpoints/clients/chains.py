"""The way from a function, through its wrappers, to one call of a library."""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec.structs import replace

from contractlint.endpoints.clients.injection import Injection, context_of
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.page_globals import through_globals
from contractlint.endpoints.clients.plugins import through_plugins
from contractlint.endpoints.clients.request import VERBS, Request
from contractlint.endpoints.clients.spelling import is_blank
from contractlint.endpoints.clients.stores import actions_behind
from contractlint.evaluate.origins.branches import is_dead, open_comparisons
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.queries import closures, holes, spellings, strings
from contractlint.evaluate.origins.search import frames_around
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instances_of, stated_types
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Element,
    Frame,
    Origin,
    Site,
    Type,
    Unknown,
    alternatives,
)
from contractlint.ir import form

Chain: TypeAlias = tuple[form.Call | form.Function, ...]
"""A call is followed by the function that it runs. A function after a function is written inside it."""


class Chains:
    def __init__(self, tracer: Tracer, libraries: Libraries, injection: Injection) -> None:
        self._injection = injection
        self._tracer = tracer
        self._libraries = libraries
        self._implementations: dict[tuple[object, str], list[Closure]] = {}
        """The wrappers of each name, by the interface that they implement and by their file."""

    def requests(self, frame: Frame, chain: Chain) -> Iterator[tuple[Site, Request]]:
        """Each with the first call of the chain."""
        first, rest = chain[0], chain[1:]
        if is_dead(first, frame):
            return
        for site, request in self._requests(frame, first, rest):
            yield site, _with_open_method(request, first, frame)

    def _requests(
        self, frame: Frame, first: form.Call | form.Function, rest: Chain
    ) -> Iterator[tuple[Site, Request]]:
        if isinstance(first, form.Function):
            for closure in closures(frame.trace(first)):
                yield from self.requests(enter(closure, None, frame), rest)
            return
        for site in (turn.site(first) for turn in frames_around(frame, first)):
            if rest:
                yield from ((site, request) for request in self._through(site, rest))
            elif request := self.request_at(site):
                yield site, request

    def request_at(self, site: Site) -> Request | None:
        request = self._libraries.read(site, site.callee) or self._chosen_by_name(site)
        if request is None and (plugged := through_plugins(site.callee, self._libraries)):
            return self._libraries.read(site, plugged)
        if request is None and (injected := self._injection.callee_of(site)) is not site.callee:
            return self._libraries.read(site, injected)
        return request

    def callees(self, site: Site) -> list[Closure]:
        if found := closures(site.callee) or actions_behind(site.callee):
            return found
        if found := closures(through_globals(site, self._libraries)):
            return found
        for method in alternatives(site.callee):
            if isinstance(method, Attribute):
                for home in _homes(method.owner):
                    found += self._implementations.get((home, method.name), ())
        return found or closures(
            through_plugins(site.callee, self._libraries) or self._injection.callee_of(site)
        )

    def note_wrapper(self, frame: Frame, names: set[str]) -> None:
        """A wrapper in an object whose interface is stated answers the calls made through that interface."""
        home = frame.parent
        if home is None or frame.closure is None or home.owner:
            return
        variable = home.definition.form if home.parent is None and home.definition else None
        stated = getattr(home.code, "result", None) or (variable and variable.annotation)
        interfaces = _classes(Type(stated, home)) if stated else []
        for key in (*interfaces, frame.code.span.source.path):
            for name in names:
                known = self._implementations.setdefault((key, name), [])
                known += [] if any(other.form is frame.code for other in known) else [frame.closure]

    def _chosen_by_name(self, site: Site) -> Request | None:
        """In `client[method](url, data)`, what the arguments after the URL mean depends on the method."""
        callee = site.form.callee
        if not isinstance(callee, form.Member) or not isinstance(site.callee, Element):
            return None
        method = site.frame.trace(callee.key)
        names = strings(method) or []
        has_body = bool(names) and set(names) <= {"post", "put", "patch"}
        request = self._libraries.read(site, self._tracer.member(site.callee.collection, "post"))
        if request is None or has_body:
            return request and replace(request, method=method)
        unknown = Unknown(site.span, "the method is not known")
        return replace(request, method=method, query=[unknown], body=unknown)

    def _through(self, site: Site, chain: Chain) -> Iterator[Request]:
        for closure in self.callees(site):
            if closure.form is chain[0] and can_enter(closure, site.frame):
                for _, request in self.requests(enter(closure, site), chain[1:]):
                    yield _with_open_url(request, site)


def _with_open_method(request: Request, step: form.Form, frame: Frame) -> Request:
    """A wrapper with a branch for each method takes only one of them, so the method is what it is passed."""
    asked = (value for value, word in open_comparisons(step, frame) if word.lower() in VERBS)
    method = next((value for value in asked if strings(value) is None), None)
    return replace(request, method=method) if method and not is_blank(method) else request


def _with_open_url(request: Request, site: Site) -> Request:
    """Where a caller passes a URL that is not known, the wrapper's special cases are not what it asks for."""
    ways = spellings(request.url)
    ends = [way[-1] for way in ways if way and len(holes(way)) == len(way)] if len(ways) > 1 else []
    for passed in site.positional if ends else ():
        options = alternatives(passed)
        is_open = all(len(holes(way)) == len(way) for way in spellings(passed)) and not is_blank(passed)
        if is_open and any(end is passed or end in options for end in ends):
            return replace(request, url=passed)
    return request


def _homes(owner: Origin) -> Iterator[object]:
    """A value's interfaces, or a file: what a React context holds is made beside the context."""
    yield from (named for stated in stated_types(owner) for named in _classes(stated))
    if made := context_of(owner):
        yield made.span.source.path


def _classes(stated: Type) -> list[form.ClassOf]:
    return [instance.of.form for instance in instances_of(stated) if isinstance(instance.of, Class)]
