"""Which of a survey's calls can run."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from contractlint.core.source import Span
from contractlint.endpoints.links import Link
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.scope import Scope
from contractlint.project.checkout import Project

if TYPE_CHECKING:
    from contractlint.endpoints.liveness.reachability import Reachability

_SAMPLED_CALLS = 12


class Liveness:
    """With `to_entry`, an entry point must lead to the code. Without, it is enough that something uses it.

    A long search can go wrong at each step. So it only spares an audit a finding, and never lets a gate pass.
    """

    def __init__(
        self, project: Project, endpoints: Sequence[Endpoint], links: Sequence[Link], *, to_entry: bool
    ) -> None:
        self._project, self._endpoints, self._links, self._to_entry = project, endpoints, links, to_entry
        self._package_of = project.service(Scope).package_of
        self._is_misjudged = cache(self._has_mostly_dead_calls)

    def is_live(self, link: Link) -> bool:
        """A call in a proxy is as live as the calls of that proxy."""
        handlers = self._endpoints_in.get(link.call.span.source.path, [])
        if not handlers or not all(endpoint.exchange.forwards for endpoint in handlers):
            return self.can_run(link.call.span)
        callers = [other for other in self._links if other.endpoint in handlers]
        has_clients = any(handlers[0].framework in other.frameworks for other in self._links)
        return any(self.can_run(other.call.span) for other in callers) or not has_clients

    def can_run(self, place: Span) -> bool:
        return self._reachability.is_live(place) or self._is_misjudged(self._package_of(place.source.path))

    @cached_property
    def is_library(self) -> bool:
        """No call at all is used here, so they are for others to use."""
        return not any(map(self.is_live, self._links))

    def _has_mostly_dead_calls(self, package: str) -> bool:
        """Most calls that reach an endpoint are used. If they seem dead, an entry point was not found."""
        linked = dict.fromkeys(link.call.span for link in self._links if link.endpoint)
        places = [place for place in linked if self._package_of(place.source.path) == package]
        sample = places[:: len(places) // _SAMPLED_CALLS] if len(places) >= _SAMPLED_CALLS else []
        return 2 * sum(map(self._reachability.is_live, sample)) < len(sample)

    @cached_property
    def _reachability(self) -> "Reachability":
        # Most runs find no fault, and so never ask.
        from contractlint.endpoints.liveness.reachability import Reachability

        return Reachability(self._project, to_entry=self._to_entry)

    @cached_property
    def _endpoints_in(self) -> dict[str, list[Endpoint]]:
        by_file: dict[str, list[Endpoint]] = {}
        for endpoint in self._endpoints:
            by_file.setdefault(endpoint.span.source.path, []).append(endpoint)
        return by_file
