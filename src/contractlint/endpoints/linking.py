"""Finds the endpoint that answers each call."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.bases import Bases, is_local
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import (
    HOLE,
    Fit,
    Match,
    RouteTree,
    Segments,
    fit_of,
    is_catch_all,
    resource,
    segments,
)
from contractlint.endpoints.model import INVOKE, Call, Endpoint
from contractlint.endpoints.proxies import Rewrite, stripping
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, PAGE_SUFFIXES
from contractlint.languages.table import Language, language_of
from contractlint.shapes.names import folded

ANOTHER_SERVER = "its base is known only at run time, and it seems to go to another server"
_SETTING = re.compile(r"(?i)env\.\w+$")
_SERVER_SETTING = re.compile(r"process\.env\.(?!NEXT_PUBLIC_|REACT_APP_|VUE_APP_|EXPO_PUBLIC_)")
_SERVER_CODE = re.compile(r"(?:^|/)(?:server|backend)/(?!.*\b(?:public|static|client)/).*\.[cm]?[jt]s$")
_ANSWER_OPTIONS = ("Django", "Flask", "Express", "Next.js")
_FEW_ROUTES = 3
_MANY_ROUTES = 8
_MANY_ACTIONS = 6
_FEW, _HALF, _NEARLY_ALL = 0.25, 0.5, 0.8
"""Shares of the routes that are called under one base."""


class Surroundings(Struct):
    """What bears on linking, apart from the calls and endpoints themselves."""

    package_of: Callable[[str], str]
    base: str | None = None
    """From the config."""
    own_hosts: frozenset[str] = frozenset()
    """Those that an OpenAPI document gives for its server."""
    rewrites: Callable[[str], list[Rewrite]] = lambda _: []
    """For a client's package, what its proxy does to a path before the server sees it."""
    has_pages: Callable[[str], bool] = lambda _: True
    """Whether a package has components or templates, and so may hold a client beside its server."""


def _is_in_script(link: Link) -> bool:
    return link.call.span.source.path.endswith((*JAVASCRIPT_SUFFIXES, *PAGE_SUFFIXES))


def _guessed_words(matches: list[Match]) -> int:
    """How many routes have a word where the best one ends in a parameter."""
    best = matches[0].fits
    return sum(match.fits == (*best[:-2], Fit.GUESS, Fit.EXACT) for match in matches)


def _goes_further(link: Link, matches: list[Match]) -> bool:
    """The hole in `/files${rest}?page=1` comes before the query, so it is more of the path."""
    is_glued = bool(link.path) and link.path[-1].endswith(HOLE) and link.path[-1] != HOLE
    return is_glued and "}?" in link.call.span.text and any(match.is_guess for match in matches)


def _takes_word_for_value(link: Link) -> bool:
    wanted = segments(link.endpoint.path) if link.endpoint else ()
    return Fit.WORD_AS_PARAMETER in map(fit_of, link.path, wanted)


def _fits_only_by_last_word(link: Link) -> bool:
    """Any server may have a `/status`, so it says little that `/api/auth/status` ends like it."""
    return len(segments(link.call.path or "")) == 1 and bool(resource(link.path[:-1]))


def _fit_by_chance(group: list[Link], share: float) -> bool:
    """Only lone words fit. Beside longer paths, that is chance if most of the routes do not fit at all."""
    telling = [link for link in group if link.endpoint] if share < _HALF else group
    return all(map(_fits_only_by_last_word, telling))


def _resembles_another_api(group: list[Link]) -> bool:
    """A server that manages another names some routes after it. Only those fit, under a guessed base.

    A page's script calls its own server as a rule, so there the calls that do not fit are faults.
    """
    linked = [link for link in group if link.endpoint]
    is_guessed = all(link.path != segments(link.call.path or "") for link in linked)
    routes = len({link.route for link in linked if not _takes_word_for_value(link)})
    share = routes / len({link.route for link in group})
    return 0 < routes < _FEW_ROUTES and share < _HALF and is_guessed and not any(map(_is_in_script, linked))


def _has_routes_of_its_own(group: list[Link]) -> bool:
    """Two products of one kind share some routes, such as `/login`. Drift loses only a few."""
    others = len({link.route for link in group if not link.endpoint})
    return others >= _FEW_ROUTES and others > (1 - _NEARLY_ALL) * len({link.route for link in group})


def _without_other_bases(links: list[Link]) -> list[Link]:
    """Code that works its base out may spell one call with a prefix and without. One that fits will do."""
    fitting: dict[tuple[Span, str | None], list[str]] = {}
    for link in links:
        if link.endpoint and link.call.path:
            fitting.setdefault((link.call.span, link.call.method), []).append(link.call.path)

    def is_respelled(call: Call) -> bool:
        others = fitting.get((call.span, call.method), ())
        # The other props of a component decide whether it adds to the URL that it is given.
        if call.span.text.startswith("<") and any(other.startswith(f"{call.path}/") for other in others):
            return True
        return any(call.path and (other.endswith(call.path) or call.path.endswith(other)) for other in others)

    return [link for link in links if link.endpoint or not is_respelled(link.call)]


def _doubt_lone_words(links: list[Link]) -> None:
    """A route such as `/list`, on a router whose prefix is not known, fits the end of many paths.

    It is the one that is meant if its file is named after the prefix, or has another route called under it.
    """
    groups: dict[tuple[str, Segments], list[tuple[Link, Endpoint]]] = {}
    for link in links:
        if (endpoint := link.endpoint) and not endpoint.is_mounted and endpoint.method != INVOKE:
            prefix = link.path[: len(link.path) - len(segments(endpoint.path))]
            groups.setdefault((endpoint.span.source.path, prefix), []).append((link, endpoint))
    for (file, prefix), group in groups.items():
        words = [folded(word).removesuffix("s") for word in prefix if resource((word,))]
        if words and words[-1] not in folded(file) and len({endpoint.path for _, endpoint in group}) == 1:
            for link, endpoint in group:
                if sum("{" not in segment for segment in segments(endpoint.path)) == 1:
                    link.why = "only one word of its path fits a route whose prefix is not known"


class Linker:
    def __init__(self, endpoints: Sequence[Endpoint], surroundings: Surroundings) -> None:
        self._around = surroundings
        self._has_other_clients = False
        real = [endpoint for endpoint in endpoints if not is_catch_all(endpoint)]
        self.mounted = [endpoint for endpoint in real if endpoint.is_mounted]
        self._serving = {endpoint.span.source.path for endpoint in real}
        self._servers = set(map(self.home, self._serving))
        self.tree = RouteTree(self.mounted)
        self.bases = Bases(self.mounted, self.tree)
        self.unmounted = [endpoint for endpoint in real if not endpoint.is_mounted]
        self._unmounted = RouteTree(self.unmounted)
        prefixes = (segments(endpoint.path)[:-1] for endpoint in endpoints if is_catch_all(endpoint))
        self._proxied = [stripping(prefix) for prefix in dict.fromkeys(prefixes) if prefix]

    def link(self, calls: Sequence[Call]) -> list[Link]:
        """A call that no endpoint answers is left `missing`, for `diagnosis` to say why."""
        links = [Link(call, segments(call.path or "")) for call in calls]
        groups: dict[tuple[str, bool, str, str], list[Link]] = {}
        for link in links:
            call = link.call
            if call.path is None:
                link.why = call.why_unknown or "its path is not known"
            else:
                package = self._around.package_of(call.span.source.path)
                is_open = call.has_open_base and call.method != INVOKE
                groups.setdefault((call.host, is_open, call.base_name, package), []).append(link)
        self._has_other_clients = len(groups) > 1
        for (host, is_open, _, package), group in groups.items():
            self._link_group(group, host, is_open, package)
        self._prove_shared_settings(links)
        _doubt_lone_words(links)
        return self._without_blank_hosts(_without_other_bases(links))

    def _prove_shared_settings(self, links: list[Link]) -> None:
        """One setting is one server, though some code gives it a local default and other code none."""

        def setting(link: Link) -> tuple[str, str]:
            return link.call.base_name, self._around.package_of(link.call.span.source.path)

        named = [link for link in links if link.call.has_open_base and _SETTING.search(link.call.base_name)]
        proven = {setting(link) for link in named if link.endpoint and link.is_base_proven}
        for link in named:
            if setting(link) in proven and (not link.call.host or is_local(link.call.host)):
                link.is_base_proven = True

    def _without_blank_hosts(self, links: list[Link]) -> list[Link]:
        """A handler's call to a third party may have a setting for its host, which is blank in the code."""
        outward = {
            link.call.span
            for link in links
            if link.outcome == "outside" and link.call.host and link.call.span.source.path in self._serving
        }
        return [link for link in links if link.outcome != "missing" or link.call.span not in outward]

    def _link_group(self, group: list[Link], host: str, is_open: bool, package: str) -> None:
        """These calls share a base."""
        stated = self._around.base
        bases: list[Segments] = [segments(stated or "") if is_open else ()]
        if is_open and stated is None:
            bases = self.bases.fitting([link.call for link in group]) or bases
        elif host and not is_local(host) and self._lacks_prefix(group, _MANY_ROUTES):
            # A gateway may serve the routes under a prefix at a host of their own, such as `api.shop.com`.
            bases = self.bases.fitting([link.call for link in group])
        rewrites = [] if host else [*self._around.rewrites(package), *self._proxied]
        for link in group:
            self._link_one(link, bases, rewrites)
        if host not in self._around.own_hosts and (host or (is_open and stated is None)):
            self._weigh_base(group, host)
        frameworks = frozenset(link.endpoint.framework for link in group if link.endpoint)
        for link in group:
            link.frameworks = frameworks

    def _weigh_base(self, group: list[Link], host: str) -> None:
        """The address may be that of any server, and only the share of calls that fit says it is this one."""
        linked = [link for link in group if link.endpoint]
        # A route such as `/{slug}` answers any word, which says nothing of whose address this is.
        routes = len(
            {link.route for link in linked if link.endpoint and resource(segments(link.endpoint.path))}
        )
        share = routes / len({link.route for link in group})
        if host and not is_local(host):
            # A client's default host is often that of the hosted product, whose server this is.
            is_default = bool(group[0].call.base_name) and not any(map(self._is_within_server, linked))
            if routes < _FEW_ROUTES or share < (
                _HALF if is_default and routes >= _MANY_ROUTES else _NEARLY_ALL
            ):
                for link in group:
                    link.settle("outside", f"{host} is a third party")
        elif linked and not routes and not host and all(map(_takes_word_for_value, linked)):
            for link in group:
                link.settle("outside", ANOTHER_SERVER)
        elif linked and all(map(self._is_within_server, linked)):
            # A server seldom calls itself, and often calls others whose paths are like its own.
            is_guessed = any(link.path != segments(link.call.path or "") for link in linked)
            is_doubtful = is_guessed or not (host or any(map(_is_in_script, linked)))
            # No browser can read a server's own environment.
            is_onward = (
                is_guessed
                and self._has_other_clients
                and bool(_SERVER_SETTING.match(group[0].call.base_name))
            )
            if (
                is_onward
                or share < _HALF
                or (is_doubtful and self._has_other_clients and _has_routes_of_its_own(group))
                or (is_doubtful and routes < _FEW_ROUTES and self._has_other_clients)
            ):
                for link in group:
                    link.settle("outside", ANOTHER_SERVER)
        elif self._has_other_clients and (
            (routes == 1 and _fit_by_chance(group, share)) or _resembles_another_api(group)
        ):
            for link in group:
                link.settle("outside", ANOTHER_SERVER)
        elif (not linked or (share < _FEW and routes < _FEW_ROUTES)) and not self._lacks_prefix(group):
            for link in group:
                link.is_base_proven = False

    def _lacks_prefix(self, group: list[Link], least: int = 2) -> bool:
        """A client is meant for this server if several routes, and nearly all, fit under one prefix."""
        calls = {link.route: link for link in group if not self.is_in_server(link.call.span.source.path)}
        votes = Counter(
            base for link in calls.values() for base in self.bases.of(link.call.method, link.path)
        )
        return max(votes.values(), default=0) >= max(least, _NEARLY_ALL * len(calls))

    def is_outgoing(self, link: Link) -> bool:
        """It goes to a third party, or a server makes it to an address that it learns only at run time.

        In a package of scripts that holds a client beside the server, only a host or the file can tell.
        """
        host, path = link.call.host, link.call.span.source.path
        if link.outcome != "unknown" or link.call.path is not None:
            return link.outcome == "outside"
        if host and not host.partition("//")[2].startswith(HOLE):
            return not is_local(host) and host not in self._around.own_hosts
        may_be_client = _is_in_script(link) and self._around.has_pages(self._around.package_of(path))
        is_server_code = path in self._serving or _SERVER_CODE.search(path) is not None
        return self.is_in_server(path) and (is_server_code or not may_be_client)

    def is_in_server(self, path: str) -> bool:
        return self.home(path) in self._servers

    def home(self, path: str) -> tuple[str, Language | None]:
        return self._around.package_of(path), language_of(path)

    def _is_within_server(self, link: Link) -> bool:
        assert link.endpoint
        return self.home(link.call.span.source.path) == self.home(link.endpoint.span.source.path)

    def _link_one(self, link: Link, bases: list[Segments], rewrites: list[Rewrite]) -> None:
        own = link.path
        paths = [(*base, *own) for base in bases]
        paths += [path for rewrite in rewrites if (path := rewrite.applied_to(own)) is not None]
        link.path = next((path for path in paths if self.tree.has_below(resource(path) or path)), paths[0])
        if not resource(own) and any("{" in segment for segment in own):
            link.why = "too much of its path is known only at run time"
            return
        options = [(path, self._matches(link.call, path)) for path in paths]
        sure = [option for option in options if option[1] and not option[1][0].is_guess]
        if not sure and (matches := self._unmounted_matches(link.call, link.path)):
            sure = [(link.path, matches)]
        for path, matches in sure or [option for option in options if option[1]]:
            link.path = path
            self._choose(link, matches)
            return
        if link.call.method is None:
            link.why = link.call.why_unknown or "its method is not known"
        elif any(self.tree.matches(other, path) for other in link.call.other_methods for path in paths):
            link.why = "its method is chosen by a test that is not followed"
        elif any(self._matches(link.call, segments(path)) for path in link.call.longer_paths):
            link.why = "the start of its path is chosen by a test that is not followed"
        elif link.call.method == "OPTIONS" and any(
            match.endpoint.framework in _ANSWER_OPTIONS for match in self.tree.matches(None, link.path)
        ):
            link.why = "the framework answers OPTIONS itself"
        else:
            link.outcome = "missing"

    def _matches(self, call: Call, path: Segments) -> list[Match]:
        """A handler that forwards a request does not call itself."""
        matches = self.tree.matches(call.method, path)
        if call.has_open_base or call.host:
            return [match for match in matches if match.endpoint.span.source.path != call.span.source.path]
        return matches

    def may_be_unmounted(self, link: Link) -> bool:
        """Whether the end of a call's path fits a route that is not mounted, even one with no word."""
        ends = (link.path[start:] for start in range(len(link.path) + 1))
        return any(self._unmounted.matches(link.call.method, end) for end in ends)

    def _unmounted_matches(self, call: Call, path: Segments) -> list[Match]:
        """The start of such an endpoint's path is not known, so it need fit only the end of the call's."""
        for start in range(len(path)):
            matches = self._unmounted.matches(call.method, path[start:])
            if worded := [match for match in matches if Fit.EXACT in match.fits[:-1] and not match.is_guess]:
                return worded
        return []

    def _choose(self, link: Link, matches: list[Match]) -> None:
        """Of two servers with the same route, the one whose code lies nearer to the call."""
        tied = [match.endpoint for match in matches if match.rank == matches[0].rank]
        caller = link.call.span.source.path

        def nearness(endpoint: Endpoint) -> int:
            return len(posixpath.commonpath([caller, endpoint.span.source.path]))

        link.outcome, link.endpoint = "linked", max(tied, key=nearness)
        best, file = nearness(link.endpoint), link.endpoint.span.source
        link.rivals = tuple(one for one in tied if nearness(one) == best and one.span.source is not file)
        if matches[0].is_guess or _goes_further(link, matches):
            link.why = "a part of its path that picks the endpoint is known only at run time"
        elif link.call.method == "POST" and _guessed_words(matches) >= _MANY_ACTIONS:
            link.why = "the last part of its path is known only at run time, and may name an action"
        elif ":" in "".join(link.path[-1:]) and len({endpoint.span for endpoint in tied}) > 1:
            link.why = "several routes fit, which differ only in the verb after a colon"
        elif link.call.method is None and len({endpoint.method for endpoint in tied}) > 1:
            link.why = "its method is not known"
