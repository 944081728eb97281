"""Whether a call that no endpoint answers truly fails. Its route may be one that was not found."""

from collections import Counter
from functools import cached_property

from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import HOLE, answers, fit_of, is_rest, resource, segments
from contractlint.endpoints.model import INVOKE
from contractlint.endpoints.proofs.callers import FEW, Callers
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.survey import Survey
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES

_NEARLY_ALL = 0.9


class MissingRoutes:
    def __init__(self, survey: Survey, callers: Callers) -> None:
        self._survey, self._callers = survey, callers
        self._called = {link.endpoint for link in survey.links}
        self._resources = {resource(segments(endpoint.path)) for endpoint in survey.endpoints}
        self._roots = Counter(link.path[:1] for link in survey.links if link.endpoint)

    def is_certain(self, link: Link) -> bool:
        callers = self._callers
        if link.call.is_fallback or callers.is_stray(link) or not callers.has_one_reading(link):
            return False
        is_evident = link.is_slip or (self._stands_out(link) and not self._may_fit(link))
        return is_evident and callers.liveness.is_live(link)

    @cached_property
    def _failing(self) -> list[Link]:
        """Unused code may fail for any reason, so it says nothing of the calls beside it."""
        missing = (link for link in self._survey.links if link.outcome == "missing")
        return list(filter(self._callers.liveness.is_live, missing))

    def _may_fit(self, link: Link) -> bool:
        """A part that is known only at run time may be a route's word, even beside a word for a parameter."""
        paths = (segments(one.path) for one in self._survey.endpoints if answers(one, link.call.method))
        inner = link.path[:-1]
        return HOLE in inner and any(
            path[-1:] == link.path[-1:] and len(path) == len(link.path) and all(map(fit_of, inner, path))
            for path in paths
        )

    def _stands_out(self, link: Link) -> bool:
        """Calls that fail side by side mostly go to a server that is not here, or are left over."""
        call, nearest = link.call, link.nearest
        is_near = nearest is not None and not is_rest(nearest.path.rpartition("/")[2])
        is_base_sure = link.is_base_proven or not call.has_open_base
        if not (is_base_sure or is_near):
            return False
        is_known = resource(link.path) in self._resources
        is_moved = link.why != NO_ENDPOINT and is_base_sure
        if nearest and nearest not in self._called and (is_known or is_moved):
            return True
        source = call.span.source
        others = [other for other in self._failing if other.cause != link.cause]
        if is_known:
            failing = len({other.cause for other in others if other.call.span.source is source})
            linked = sum(bool(one.endpoint) for one in self._survey.links if one.call.span.source is source)
            return failing < 2 or FEW * failing <= linked
        # Code in other languages mostly stands in a server, and calls further ones.
        is_of_client = nearest is not None or source.path.endswith(JAVASCRIPT_SUFFIXES)
        if not is_of_client or self._is_outside_prefix(link):
            return False
        return not any(self._is_other_stranger(other, link) for other in others)

    def _is_outside_prefix(self, link: Link) -> bool:
        """Where nearly all calls go to `/api`, a gateway or a folder of files answers other paths.

        One of several words about something that the server has there has only lost that prefix.
        """
        is_worded = sum(HOLE not in segment for segment in link.path) > 1
        if is_worded and any(known[-1:] == link.path[:1] for known in self._resources):
            return False
        is_shared = max(self._roots.values(), default=0) > _NEARLY_ALL * self._roots.total()
        return is_shared and link.path[:1] not in self._roots and link.call.method != INVOKE

    def _is_other_stranger(self, other: Link, link: Link) -> bool:
        """It is in the same package, and is about yet another thing that the server does not know."""
        package_of = self._survey.project.service(Scope).package_of
        if package_of(other.call.span.source.path) != package_of(link.call.span.source.path):
            return False
        if INVOKE in (link.call.method, other.call.method):
            return link.call.method == other.call.method and other.call.span.source is link.call.span.source
        return resource(other.path) != resource(link.path) and resource(other.path) not in self._resources
