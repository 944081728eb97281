"""Finds the calls of libraries, and follows the project's wrappers outwards to where the path is given.

Each function is first read on its own. If the method or path of a request depends on its parameters, it is a
wrapper: its name becomes a word to look for, and the request is read again from each of its callers.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.endpoints.clients.callers import Callers
from contractlint.endpoints.clients.calls import calls_of
from contractlint.endpoints.clients.cases import Found, in_each_case
from contractlint.endpoints.clients.chains import Chain, Chains
from contractlint.endpoints.clients.generated import repeats_request
from contractlint.endpoints.clients.injection import Injection, is_known
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.naming import is_returned, names_of
from contractlint.endpoints.clients.props import with_each_prop
from contractlint.endpoints.clients.receivers import on_each_receiver
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.clients.texts import Texts
from contractlint.endpoints.clients.unfollowed import apparent_method
from contractlint.endpoints.clients.urls import sources_of, targets_of, with_own_method
from contractlint.endpoints.model import Call
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Argument, Frame, Instance, Site
from contractlint.ir import form

_DAMAGED = "a syntax error, or syntax that is not supported, may hide calls in this file"
MAX_ROUNDS = 8
_LONGEST_CHAIN = 14
_MAX_CHAINS = 24
"""Of one wrapper."""


class _Wrapper(Struct, eq=False):
    frame: Frame
    chain: Chain
    head: Site
    request: Request
    has_callers: bool = False


class Search:
    def __init__(self, tracer: Tracer, libraries: Libraries, texts: Texts) -> None:
        self._tracer = tracer
        self._libraries = libraries
        self._sites = Sites(tracer, libraries, texts)
        self._injection = Injection(tracer, self._sites, libraries)
        self._chains = Chains(tracer, libraries, self._injection)
        self._callers = Callers(libraries, self._sites)
        self._wrappers: dict[form.Form, dict[Chain, _Wrapper]] = {}
        self._fresh: list[_Wrapper] = []
        self._seen: dict[form.Call, Site] = {}
        """Each call that goes by the name of a library's function or of a wrapper."""
        self._calls: dict[tuple[Span, str | None, str | None], Call] = {}

    def calls(self) -> list[Call]:
        for site in self._sites.of_libraries():
            self._seen[site.form] = site
            for chain in self._starts(site):
                self._read(site.frame, chain)
        for _ in range(MAX_ROUNDS):
            fresh, self._fresh = self._fresh, []
            self._read_callers(fresh)
        for wrapper in (wrapper for known in self._wrappers.values() for wrapper in known.values()):
            if not wrapper.has_callers and wrapper.frame.code not in self._libraries.entered:
                self._add(with_own_method(wrapper.request), wrapper.head, wrapper.chain, is_wrapper=True)
        hidden = [
            Call(None, None, span, "", why_unknown=_DAMAGED, is_damaged=True)
            for span in self._sites.damaged.values()
        ]
        calls = [*self._calls.values(), *self._unfollowed(), *hidden]
        return sorted(calls, key=lambda call: (call.span.source.path, call.span.start))

    def _unfollowed(self) -> Iterator[Call]:
        """What is written like a request, on a client that was not found, must not pass in silence."""
        for site in self._seen.values():
            method = apparent_method(site)
            if not method or is_known(self._injection.callee_of(site)):
                continue
            if not self._chains.callees(site) and not self._chains.request_at(site):
                why = f"the client of {excerpt(site.form.callee.span)} was not found"
                yield Call(method, None, site.span, "", why_unknown=why)

    def _starts(self, site: Site) -> Iterator[Chain]:
        """The call itself, and any that a helper makes of a library's function that it is handed."""
        yield (site.form,)
        handed = (node for node in site.form.arguments if isinstance(node, form.Member | form.Name))
        names = self._libraries.functions | self._libraries.methods
        if any(
            node.span.text.rpartition(".")[2] in names and library_names(site.frame.trace(node))
            for node in handed
        ):
            for helper in closures(site.callee):
                parameters = {parameter.name for parameter in helper.form.parameters}
                for call in flow_of(enter(helper).code).calls:
                    if getattr(call.callee, "name", None) in parameters:
                        yield (site.form, helper.form, call)

    def _read_callers(self, fresh: list[_Wrapper]) -> None:
        self._read_at(self._sites.of_functions, fresh)
        # A component that takes only an id states its own route, however many others render it.
        self._read_at(self._sites.of_components, list(filter(_is_given_its_url, fresh)))

    def _read_at(self, sites_of: Callable[[list[Frame]], Iterator[Site]], wrappers: list[_Wrapper]) -> None:
        by_function: dict[form.Form, list[_Wrapper]] = {}
        for wrapper in wrappers:
            by_function.setdefault(wrapper.frame.code, []).append(wrapper)
        for site in sites_of([known[0].frame for known in by_function.values()]):
            self._seen[site.form] = site
            for function in {closure.form: None for closure in self._chains.callees(site)}:
                for wrapper in by_function.get(function, ()):
                    if function not in wrapper.chain and all(
                        outer.code is not function for outer in site.frame.outward()
                    ):
                        wrapper.has_callers = True
                        # A generator's runtime is known.
                        if not (self._libraries.read(site, site.callee) or repeats_request(site)):
                            self._read(site.frame, (site.form, function, *wrapper.chain))

    def _read(self, frame: Frame, chain: Chain) -> None:
        found = self._requests(frame, chain)
        sources = [root for _, request in found for root in sources_of(request, with_segments=True)]
        variants: list[tuple[Instance | None, Found]] = [
            (instance, self._requests(other, chain))
            for other, instance in on_each_receiver(self._tracer, frame, sources)
        ]
        do_differ = len({_paths(requests) for _, requests in variants}) > 1
        for instance, requests in variants or [(None, found)]:
            for head, request in requests:
                if not self._is_wrapped(head, request, chain):
                    # An object that gives only the server leaves the call to the method that spells the path.
                    gives_path = do_differ and not _is_own_path(request, head, found)
                    self._add(request, head, chain, instance if gives_path else None)

    def _requests(self, frame: Frame, chain: Chain) -> Found:
        return in_each_case(frame, chain[0], lambda case: list(self._chains.requests(case, chain)))

    def _is_wrapped(self, head: Site, request: Request, chain: Chain) -> bool:
        """Notes the innermost function that can be called by name and whose parameters are wanted."""
        wanted = {source.frame.code for source in sources_of(request) if isinstance(source, Argument)}
        for frame in head.frame.outward():
            if not isinstance(frame.code, form.Function):
                break
            if (
                frame.code in wanted
                and len(chain) < _LONGEST_CHAIN
                and ((names := names_of(frame)) or is_returned(frame))
            ):
                known = self._wrappers.setdefault(frame.code, {})
                if chain not in known and len(known) < _MAX_CHAINS:
                    known[chain] = _Wrapper(frame, chain, head, request)
                    self._fresh.append(known[chain])
                    self._chains.note_wrapper(frame, names)
                return True
            chain = (frame.code, *chain)
        return False

    def _add(
        self,
        request: Request,
        head: Site,
        chain: Chain,
        receiver: Instance | None = None,
        *,
        is_wrapper: bool = False,
    ) -> None:
        given = list(with_each_prop(request, self._libraries.texts))
        for filled, place in given:
            for call in calls_of(filled, head, receiver, self._callers):
                self._calls.setdefault((place, call.method, call.path), replace(call, span=place))
        for call in () if given else calls_of(request, head, receiver, self._callers):
            if is_wrapper and call.why_unknown:
                call.why_unknown += ", and no caller of its function was found"
            if call.path is None and head.frame.code in self._libraries.entered:
                continue  # It is a fetcher, whose path the library's own call gives.
            if call.path is None and (inner := _reading_url(request, chain) or _inside_components(chain)):
                call.span = inner.span
            self._calls.setdefault((call.span, call.method, call.path), call)


def _is_given_its_url(wrapper: _Wrapper) -> bool:
    """Whether it may be a component whose props hold the path."""
    may_be_component = wrapper.frame.code.span.source.path.endswith((".jsx", ".tsx", ".js"))
    may_be_component &= any(name[0].isupper() or name == "default" for name in names_of(wrapper.frame))
    return may_be_component and not any(target.path for target in targets_of(wrapper.request))


def _reading_url(request: Request, chain: Chain) -> form.Call | None:
    """The call in the function that takes the URL from some data. Its callers make no calls of their own."""
    holes = [target.wanted[-1] for target in targets_of(request) if target.path is None and target.wanted]
    for function, call in reversed(list(pairwise(chain))):
        is_step = isinstance(function, form.Function) and isinstance(call, form.Call)
        if is_step and holes and all(function.span.holds(hole.span) for hole in holes):
            return call if isinstance(call, form.Call) else None
    return None


def _inside_components(chain: Chain) -> form.Call | None:
    """The call in the innermost component. An element that gives no path is not where to look for it."""
    calls = [step for step in chain if isinstance(step, form.Call)]
    inner = [call for outer, call in pairwise(calls) if outer.span.text.startswith("<")]
    return inner[-1] if inner else None


def _paths(found: Found) -> tuple[str | None, ...]:
    return tuple(target.path for _, request in found for target in targets_of(request))


def _is_own_path(request: Request, head: Site, found: Found) -> bool:
    """`found` is what the method sends when it is read with no object."""
    paths = {target.path for target in targets_of(request) if target.path}
    others = paths.difference(_paths(found))
    return bool(paths) and all(part in head.span.text for path in others for part in path.split("{}"))
