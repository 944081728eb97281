"""Whether a call is one that the product makes, and to a server in the checkout."""

import re
from collections import Counter

from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.links import Link
from contractlint.endpoints.liveness.calls import Liveness
from contractlint.endpoints.slips import PROVING_ROUTES
from contractlint.endpoints.survey import Survey
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES

FEW = 3
"""Fewer than so many are few, and so is one part in so many."""
_THROWAWAY = re.compile(
    r"(?:^|/)(?:examples/|(?:test|debug|check)[-_][\w-]+\.(?:[cm]?js|py)$|scripts/(?:test|\w+Test)[^/]*$)"
)
"""A script that only tries a server out is left to rot, and may be wrong on purpose."""


class Callers:
    def __init__(self, survey: Survey, found: list[Breakage]) -> None:
        self.liveness = Liveness(survey.project, survey.endpoints, survey.links, to_entry=True)
        self._readings = Counter(span for span, _ in {(link.call.span, link.path) for link in survey.links})
        self._strange_bases = _strange_bases(survey.links, found)
        linked = [link for link in survey.links if link.endpoint]
        routes = Counter(base for base, _ in {(_base_of(link), link.route) for link in linked})
        proven = {base for base, count in routes.items() if count >= PROVING_ROUTES}
        self._fitting_bases = proven - _strange_bases(linked, found)
        """Their requests show that they are this server's, however many other calls it does not answer."""
        self._known_bases = proven - _strange_bases(survey.links, [])
        """Their paths show that they are this server's, however many of their requests seem wrong."""

    def has_one_reading(self, link: Link) -> bool:
        """Its path is always the same, whichever method it picks."""
        return self._readings[link.call.span] == 1

    def is_stray(self, link: Link) -> bool:
        is_throwaway = _THROWAWAY.search(link.call.span.source.path) is not None
        is_known = _base_of(link) in (self._fitting_bases if link.endpoint else self._known_bases)
        return is_throwaway or (_base_of(link) in self._strange_bases and not is_known)


def _strange_bases(links: list[Link], found: list[Breakage]) -> set[str]:
    """The addresses whose calls fail too often to be meant for this server."""
    broken = {one.link for one in found if one.mismatch.kind == "lacking" and one.is_enforced}
    failing: dict[str, set[str]] = {}
    working: dict[str, set[str]] = {}
    for link in links:
        if link.endpoint and link not in broken:
            working.setdefault(_base_of(link), set()).add(link.route)
    for link in links:
        # A client that this server plainly answers may also know the routes of a larger edition.
        is_proven = len(working.get(_base_of(link), ())) >= PROVING_ROUTES
        if link in broken or link.outcome == "missing" or (link.outcome == "absent" and not is_proven):
            failing.setdefault(_base_of(link), set()).add(link.cause or link.route)
    return {
        base
        for base, causes in failing.items()
        if base and len(causes) > 1 and FEW * len(causes) > len(working.get(base, ()))
    }


def _base_of(link: Link) -> str:
    """Empty for a page's own server. A class in Python or Go mostly has an address of its own."""
    call, path = link.call, link.call.span.source.path
    if not (call.has_open_base or call.host):
        return ""
    return (path.endswith(JAVASCRIPT_SUFFIXES) and (call.base_name or call.host)) or path
