"""Finds the calls of libraries, and follows the project's wrappers outwards to where the path is given.

Each function is first read on its own. If the method or path of a request depends on its parameters, it is a
wrapper: its name becomes a word to look for, and the request is read again from each of its callers.
"""

from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.clients.callers import Callers
from contractlint.endpoints.clients.calls import calls_of
from contractlint.endpoints.clients.cases import Found, in_each_case
from contractlint.endpoints.clients.chains import Chain, Chains
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.naming import is_returned, names_of
from contractlint.endpoints.clients.receivers import on_each_receiver
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.clients.texts import Texts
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
        self._chains = Chains(tracer, libraries)
        self._sites = Sites(tracer, libraries, texts)
        self._callers = Callers(texts, self._sites)
        self._wrappers: dict[form.Form, dict[Chain, _Wrapper]] = {}
        self._fresh: list[_Wrapper] = []
        self._calls: dict[tuple[Span, str | None, str | None], Call] = {}

    def calls(self) -> list[Call]:
        for site in self._sites.of_libraries():
            for chain in self._starts(site):
                self._read(site.frame, chain)
        for _ in range(MAX_ROUNDS):
            fresh, self._fresh = self._fresh, []
            self._read_callers(fresh)
        for wrapper in (wrapper for known in self._wrappers.values() for wrapper in known.values()):
            if not wrapper.has_callers and wrapper.frame.code not in self._libraries.entered:
                self._add(with_own_method(wrapper.request), wrapper.head, is_wrapper=True)
        hidden = [
            Call(None, None, span, "", why_unknown=_DAMAGED, is_damaged=True)
            for span in self._sites.damaged.values()
        ]
        return sorted(
            [*self._calls.values(), *hidden], key=lambda call: (call.span.source.path, call.span.start)
        )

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
        by_function: dict[form.Form, list[_Wrapper]] = {}
        for wrapper in fresh:
            by_function.setdefault(wrapper.frame.code, []).append(wrapper)
        for site in self._sites.of_functions([known[0].frame for known in by_function.values()]):
            for function in {closure.form: None for closure in self._chains.callees(site)}:
                for wrapper in by_function.get(function, ()):
                    if function not in wrapper.chain and all(
                        outer.code is not function for outer in site.frame.outward()
                    ):
                        wrapper.has_callers = True
                        if not self._libraries.read(site, site.callee):  # A generator's runtime is known.
                            self._read(site.frame, (site.form, function, *wrapper.chain))

    def _read(self, frame: Frame, chain: Chain) -> None:
        found = self._requests(frame, chain)
        sources = [root for _, request in found for root in sources_of(request, with_segments=True)]
        variants: list[tuple[Instance | None, Found]] = [
            (instance, self._requests(other, chain))
            for other, instance in on_each_receiver(self._tracer, frame, sources)
        ]
        paths = {
            tuple(target.path for _, request in requests for target in targets_of(request))
            for _, requests in variants
        }
        for instance, requests in variants or [(None, found)]:
            for head, request in requests:
                if not self._is_wrapped(head, request, chain):
                    self._add(request, head, instance if len(paths) > 1 else None)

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
        self, request: Request, head: Site, receiver: Instance | None = None, *, is_wrapper: bool = False
    ) -> None:
        for call in calls_of(request, head, receiver, self._callers):
            if is_wrapper and call.why_unknown:
                call.why_unknown += ", and no caller of its function was found"
            self._calls.setdefault((call.span, call.method, call.path), call)
