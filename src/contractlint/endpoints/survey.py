"""Gathers the endpoints and calls of a project, and links them."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial

from contractlint.config.options import CallOptions, listed
from contractlint.endpoints.clients.table import find_calls
from contractlint.endpoints.diagnosis import Diagnosis
from contractlint.endpoints.linking import Linker, Surroundings
from contractlint.endpoints.links import Link
from contractlint.endpoints.model import Endpoint, Exchange, Gap
from contractlint.endpoints.proxies import lacks_submodule, stripped_prefixes
from contractlint.endpoints.replies import is_nothing
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.servers import openapi
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher

_PARTS = ("query", "body", "response")


class Survey:
    def __init__(self, project: Project, options: CallOptions) -> None:
        self.project, self._options = project, options
        scope = project.service(Scope)
        self._server_files = scope.files(listed(options.to))
        self.calls = list(find_calls(project, scope.files(listed(options.from_))))
        found = list(find_endpoints(project, self._server_files))
        self.gaps = [entry for entry in found if isinstance(entry, Gap)]
        self.endpoints = [entry for entry in found if isinstance(entry, Endpoint)]
        documents = [openapi.read_document(project, path) for path in self._serving_documents()]
        for document in documents:
            self.endpoints += document.fitted_to(call.path for call in self.calls if call.path)
            self.gaps += document.gaps
        hosts = frozenset(host for document in documents for host in document.hosts)
        around = Surroundings(scope.package_of, options.base, hosts, partial(stripped_prefixes, project))
        linker = Linker(self.endpoints, around)
        links = linker.link(self.calls)
        self.used_ignores: set[str] = set()
        self.links = [link for link in links if not self._is_link_ignored(link)]
        Diagnosis(linker, self.links, self.gaps, lacks_submodule(project)).run()

    def _serving_documents(self) -> list[str]:
        """Code is preferred, since a document beside it may be stale. One that a glob singles out counts."""
        in_code = [endpoint.span.source.path for endpoint in self.endpoints]
        globs = [glob for glob in listed(self._options.to) if not any(map(glob_matcher([glob]), in_code))]
        paths = [
            path for path in filter(glob_matcher(globs), self._server_files) if path != self._options.spec
        ]
        return openapi.documents_among(self.project, paths, named=globs)

    def is_ignored(self, method: str, path: str) -> bool:
        """An entry is a path glob, which may follow a method or `*`."""
        is_found = False
        for entry in listed(self._options.ignore):
            verb, _, glob = entry.strip().rpartition(" ")
            spelled = [re.sub(r"\{[^{},]*\}", "{}", text).strip("/") for text in (glob, path)]
            names_path = re.fullmatch(_glob_pattern(spelled[0]), spelled[1])
            if names_path and fnmatchcase(method, verb.strip().upper() or "*"):
                self.used_ignores.add(entry)
                is_found = True
        return is_found

    def _is_link_ignored(self, link: Link) -> bool:
        paths = ("/".join(link.path), link.call.path, link.endpoint and link.endpoint.path)
        method = link.call.method or ""
        return link.call.path is not None and any(self.is_ignored(method, path) for path in paths if path)

    def answering(self, link: Link, part: str) -> list[Endpoint]:
        """Those that have a say on this part: the one behind any that forwards it, and an enforced spec."""
        endpoint = link.endpoint
        assert endpoint
        onward = self._forwards.get(endpoint)
        if onward and onward.endpoint and not _states(endpoint.exchange, part):
            is_passed_on = not _states(onward.call.exchange, part)
            endpoint = onward.endpoint if is_passed_on else endpoint
        enforced = self._enforced.get(endpoint) if part != "response" else None
        return [enforced, endpoint] if enforced else [endpoint]

    @cached_property
    def _forwards(self) -> dict[Endpoint, Link]:
        """The handlers that make one call, to another endpoint."""
        by_file: dict[str, list[Endpoint]] = {}
        for endpoint in self.endpoints:
            by_file.setdefault(endpoint.span.source.path, []).append(endpoint)
        inside: dict[Endpoint, list[Link]] = {}
        for link in self.links:
            span = link.call.span
            above = [one for one in by_file.get(span.source.path, ()) if one.span.start <= span.start]
            if above:
                inside.setdefault(max(above, key=lambda one: one.span.start), []).append(link)
        return {
            endpoint: links[0]
            for endpoint, links in inside.items()
            if len({link.endpoint for link in links}) == 1 and not links[0].why
        }

    @cached_property
    def _enforced(self) -> dict[Endpoint, Endpoint]:
        return openapi.enforced_operations(self.project, self._server_files, self.endpoints)

    def why_untyped(self, link: Link) -> str:
        """Empty if some part of a linked call has a shape on both ends."""
        if link.why:
            return link.why
        stated = [part for part in _PARTS if _states(link.call.exchange, part, with_content=True)]
        for part in _PARTS:
            is_known = _states(link.call.exchange, part)
            for endpoint in self.answering(link, part) if is_known else ():
                if _states(endpoint.exchange, part, with_content=part not in stated):
                    return ""
        if not stated:
            return "the call shows nothing of what it sends or expects"
        return f"the endpoint's {' and '.join(stated)} could not be read"

    def counts(self) -> dict[str, int]:
        linked = [link for link in self.links if link.endpoint]
        return {
            "endpoints": len(self.endpoints),
            "calls": len(self.links),
            "linked_calls": len(linked),
            "typed_calls": sum(not self.why_untyped(link) for link in linked),
        }


def _states(exchange: Exchange, part: str, *, with_content: bool = False) -> bool:
    declaration = getattr(exchange, part)
    if declaration is None:
        return part == "response" and bool(exchange.replies_read)
    return not with_content or not is_nothing(declaration)


def _glob_pattern(glob: str) -> str:
    """`*` stays inside a segment, and `/**` also takes the path that it follows."""
    wildcards = {"/**": "(?:/.*)?", "**": ".*", "*": "[^/]*"}
    parts: Sequence[str] = re.split(r"(/\*\*|\*\*|\*)", glob)
    return "".join(wildcards.get(part) or re.escape(part) for part in parts)
