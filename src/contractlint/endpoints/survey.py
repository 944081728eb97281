"""Gathers the endpoints and calls of a project, and links them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from contractlint.config.options import CallOptions, listed
from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.endpoints.breakages import PARTS, Part, part_of
from contractlint.endpoints.clients.finding import start_finding_calls
from contractlint.endpoints.contents import is_nothing
from contractlint.endpoints.diagnosis import Diagnosis
from contractlint.endpoints.elsewhere import hold_to_list
from contractlint.endpoints.linking import Linker, Surroundings
from contractlint.endpoints.links import Link
from contractlint.endpoints.liveness.calls import Liveness
from contractlint.endpoints.matching import Segments, fit_of, segments
from contractlint.endpoints.mismatches import is_open
from contractlint.endpoints.model import Endpoint, Exchange, Gap
from contractlint.endpoints.prefixes import with_settled_prefixes
from contractlint.endpoints.proxies import lacks_submodule, proxies_of, rewrites_of
from contractlint.endpoints.route_globs import RouteGlobs
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.servers import openapi
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.endpoints.tools import Tools
from contractlint.endpoints.unread_routes import UnreadRoutes
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, JAVASCRIPT_SUFFIXES, TEMPLATE_SUFFIXES
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.project.search import undecodable
from contractlint.shapes.normal import normalize

_PAGE_SUFFIXES = (*COMPONENT_SUFFIXES, *TEMPLATE_SUFFIXES, ".jsx", ".tsx")
_PUBLIC_FILE = re.compile(r"(?:^|/)(?:public|static)(/.+)")


class Survey:
    def __init__(self, project: Project, options: CallOptions, *, must_wait: bool = True) -> None:
        """Without `must_wait`, the calls were found beforehand, so there is no idle time to read ahead in."""
        self.project, self._options = project, options
        scope = project.service(Scope)
        self.server_files = scope.files(listed(options.to))
        client_files = scope.files(listed(options.from_))
        all_calls = start_finding_calls(project, client_files, listed(options.from_))
        found = list(find_endpoints(project, self.server_files))
        self.gaps = [entry for entry in found if isinstance(entry, Gap) and not entry.is_possible]
        possible = [entry for entry in found if isinstance(entry, Gap) and entry.is_possible]
        self.unread = list(_undecodable(project, sorted({*client_files, *self.server_files})))
        self.endpoints = _distinct(entry for entry in found if isinstance(entry, Endpoint))
        if must_wait:
            _read_ahead(self.endpoints, client_files)
        self.calls = all_calls()
        self.endpoints, self.gaps = with_settled_prefixes(self.endpoints, self.gaps, self.calls)
        documents = [openapi.read_document(project, path) for path in self._serving_documents()]
        for document in documents:
            self.endpoints += document.fitted_to(call.path for call in self.calls if call.path)
            self.gaps += document.gaps
        hosts = frozenset(host for document in documents for host in document.hosts)
        with_pages = {scope.package_of(path) for path in project.files if path.endswith(_PAGE_SUFFIXES)}
        rewrites = partial(rewrites_of, project)
        around = Surroundings(scope.package_of, options.base, hosts, rewrites, with_pages.__contains__)
        linker = Linker(self.endpoints, around)
        links = linker.link(self.calls)
        self.ignores = RouteGlobs(listed(options.ignore))
        self.links = [link for link in links if not (_is_only_inherited(link) or _is_in(self.ignores, link))]
        _settle_public_files(self.links, project.files)
        gaps = [*self.gaps, *possible, *proxies_of(project, self.server_files, self.endpoints)]
        Diagnosis(linker, self.links, gaps, lacks_submodule(project)).run()
        if options.elsewhere is not None:
            hold_to_list(self.links, partial(_is_in, RouteGlobs(listed(options.elsewhere))))
        self.liveness = Liveness(project, self.endpoints, self.links, to_entry=False)
        self.gaps += UnreadRoutes(project, self.server_files, linker, links).hide_calls(self.links, gaps)
        self.unread_parts: dict[Span, str] = {}
        self._outgoing = sum(map(linker.is_outgoing, self.links))

    @cached_property
    def tools(self) -> Tools:
        return Tools(self.project, self.server_files, self.is_ignored)

    def _serving_documents(self) -> list[str]:
        """Code is preferred, since a document beside it may be stale. One that a glob singles out counts."""
        in_code = [endpoint.span.source.path for endpoint in self.endpoints]
        globs = [glob for glob in listed(self._options.to) if not any(map(glob_matcher([glob]), in_code))]
        paths = [
            path for path in filter(glob_matcher(globs), self.server_files) if path != self._options.spec
        ]
        return openapi.documents_among(self.project, paths, named=globs)

    def is_ignored(self, method: str, path: str) -> bool:
        return self.ignores.names(method, path)

    def answering(self, link: Link, part: Part) -> list[Endpoint]:
        """Those that have a say on this part: the one behind any that forwards it, and an enforced spec."""
        assert link.endpoint
        chain = [link.endpoint]
        while (onward := self._forwarded_to(chain[-1], part)) and onward not in chain:
            chain.append(onward)
        enforced = self.enforced.get(chain[-1]) if part != "response" else None
        return [enforced, chain[-1]] if enforced else [chain[-1]]

    def _forwarded_to(self, endpoint: Endpoint, part: Part) -> Endpoint | None:
        spans = endpoint.exchange.forwards.get(part, ())
        onward = [link for span in spans for link in self.links_at.get(span, ())]
        alike = [link for link in onward if link.call.method == endpoint.method] or onward
        reached = {link.endpoint if not link.why else None for link in alike}
        return reached.pop() if len(reached) == 1 else None

    @cached_property
    def links_at(self) -> dict[Span, list[Link]]:
        links: dict[Span, list[Link]] = {}
        for link in self.links:
            links.setdefault(link.call.span, []).append(link)
        return links

    @cached_property
    def enforced(self) -> dict[Endpoint, Endpoint]:
        return openapi.enforced_operations(self.project, self.server_files, self.endpoints)

    def why_untyped(self, link: Link) -> str:
        """Empty if some part of a linked call has a shape on both ends."""
        if link.why:
            return link.why
        if link.call.exchange.is_reply_lost:
            return "its reply is used in a way that is not followed"
        stated = [part for part in PARTS if _states(link.call.exchange, part, with_content=True)]
        for part in PARTS:
            is_known = _states(link.call.exchange, part)
            for endpoint in self.answering(link, part) if is_known else ():
                if _states(endpoint.exchange, part, with_content=part not in stated):
                    return ""
        if self._is_typed_by_callers(link):
            return ""
        if not stated:
            return "the call shows nothing of what it sends or expects"
        return f"the endpoint's {' and '.join(stated)} could not be read"

    def _is_typed_by_callers(self, link: Link) -> bool:
        """A body or a query with no type is compared by what the callers of its function pass."""
        sent = link.call.exchange
        for part in ("query", "body"):
            readers = self.answering(link, part) if part_of(sent, part) is None else ()
            if any(_states(endpoint.exchange, part) for endpoint in readers):
                passed = sent.read_passed()
                if (passed.body if part == "body" else passed.query) is not None:
                    return True
        return False

    def counts(self) -> dict[str, int]:
        linked = [link for link in self.links if link.endpoint]
        return {
            "endpoints": len(self.endpoints) + len(self.tools.all),
            "calls": len(self.links) - self._outgoing,
            "outgoing_calls": self._outgoing,
            "linked_calls": len(linked),
            "typed_calls": sum(not self.why_untyped(link) for link in linked),
            **({"unread_in_calls": len(self.unread_parts)} if self.unread_parts else {}),
            **self.tools.counts(),
        }


def _read_ahead(endpoints: Sequence[Endpoint], client_files: Sequence[str]) -> None:
    """Uses the time in which the calls are found. A small client is soon read, and calls few endpoints.

    How many are read must not depend on that time, since the files that are read are counted.
    """
    for endpoint in endpoints[: sum(path.endswith(JAVASCRIPT_SUFFIXES) for path in client_files)]:
        with suppress(InputError, RecursionError):
            _ = endpoint.exchange


def _settle_public_files(links: Sequence[Link], files: Iterable[str]) -> None:
    """Frameworks serve what is under `public/` or `static/` at the root, or under the folder's name."""
    matches = filter(None, map(_PUBLIC_FILE.search, files))
    served = {url: found.string for found in matches for url in (found[1], "/" + found[0].lstrip("/"))}
    for link in links:
        if link.outcome == "missing" and link.call.method in ("GET", "HEAD"):
            urls = (url for url in served if _may_name(segments(link.call.path or ""), segments(url)))
            if url := next(urls, None):
                link.settle("outside", f"it fetches the static file {served[url]}")


def _may_name(path: Segments, file: Segments) -> bool:
    """Below the first folder, a name may be chosen at run time."""
    return len(path) == len(file) and path[:1] == file[:1] and all(map(fit_of, path, file))


def _undecodable(project: Project, paths: list[str]) -> Iterator[Gap]:
    for path, error in undecodable(project, [path for path in paths if language_of(path)]):
        yield Gap(error.span or Source(path, "").span(), error.message)


def _distinct(endpoints: Iterable[Endpoint]) -> list[Endpoint]:
    """An application that is made in both branches of a condition has each of its routes twice."""
    distinct: dict[tuple[str, str, Span, bool], Endpoint] = {}
    for endpoint in endpoints:
        distinct.setdefault((endpoint.method, endpoint.path, endpoint.span, endpoint.is_mounted), endpoint)
    return list(distinct.values())


def _is_in(globs: RouteGlobs, link: Link) -> bool:
    paths = ("/".join(link.path), link.call.path, link.endpoint and link.endpoint.path)
    method = link.call.method or ""
    return link.call.path is not None and any(globs.names(method, path) for path in paths if path)


def _is_only_inherited(link: Link) -> bool:
    """A base class gives each subclass all its methods, also those that this one has no use for."""
    return link.call.is_only_inherited and link.endpoint is None


def _states(exchange: Exchange, part: Part, *, with_content: bool = False) -> bool:
    declaration = part_of(exchange, part)
    if declaration is None or all(is_open(normalize(way)) for way in (declaration.reads, declaration.writes)):
        return False
    return not with_content or not is_nothing(declaration)
