"""Says why a call has no endpoint: a mistake, a server that is not here, or routes that cannot be read."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from contractlint.endpoints.linking import ANOTHER_SERVER, Linker
from contractlint.endpoints.links import Link, name_of
from contractlint.endpoints.matching import (
    HOLE,
    Fit,
    Segments,
    answers,
    fit_of,
    identity,
    resource,
    segments,
    starts_with,
)
from contractlint.endpoints.model import INVOKE, NODE_HTTP, Endpoint, Gap
from contractlint.endpoints.slips import LEAST_LIKENESS, Slips, common_end, differs_at, likeness
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, PAGE_SUFFIXES
from contractlint.project.paths import parent, upward

NO_ENDPOINT = "no endpoint has this method and path"
Key = TypeVar("Key", bound=Hashable)
_STATIC_FILE = re.compile(
    r".*\.(?:json|txt|md|html?|xml|ya?ml|csv|m?js|css|wasm|svg|png|jpe?g|webp|ico|mp3"
    r"|pdf|gif|mp4|ttf|woff2?)|(?:static|assets)/.*\.\w+"
)
_OF_THE_HOST = (".auth/", ".netlify/", "_vercel/", "cdn-cgi/")
_ID = re.compile(r"\{(?:\w*_)?(?:id|pk|uuid)\}|\{\w+I[dD]\}")
_WORD = re.compile(r"[A-Za-z][A-Za-z_-]+")
_MANY_ROUTES = 4
"""So many routes do not all go missing by a slip."""
_ANOTHER_EDITION = 40
"""A server that is absent and has this many routes may add some to any resource."""
_FAR_MORE = 10
"""With this many unmounted routes for each mounted one, it is the application that was not found."""
_MAX_SUGGESTED = 200


class Diagnosis:
    def __init__(self, linker: Linker, links: list[Link], gaps: Sequence[Gap], lacks_submodule: bool) -> None:
        self._linker, self._links, self._gaps = linker, links, gaps
        self._lacks_submodule = lacks_submodule
        self._called = {link.endpoint for link in links if link.endpoint and not link.why}
        self._linked_files = {link.call.span.source.path for link in links if link.endpoint}
        self._linked_homes = set(map(linker.home, self._linked_files))
        self._uncalled = [endpoint for endpoint in linker.mounted if endpoint not in self._called]
        self._slips = Slips(linker, links, self._uncalled)

    def run(self) -> None:
        for link in self._links:
            self._doubt_parameter(link)
            self._doubt_guess(link)
        self._doubt_unmounted()
        self._doubt_tables()
        for link in self._open()[:_MAX_SUGGESTED]:
            self._suggest(link)
        for link in self._open():
            self._explain(link)
        self._follow_other_calls_outside()
        self._find_other_editions()
        self._find_moved_prefixes()
        self._find_absent_servers()
        self._find_proxied()
        for link in self._open():
            cause = re.sub(r"/\d+(?=/|$)", "/{}", link.route)
            link.settle("missing", link.why or NO_ENDPOINT, cause)

    def _open(self) -> list[Link]:
        return [link for link in self._links if link.outcome == "missing" and not link.cause]

    def _doubt_parameter(self, link: Link) -> None:
        """Once `/users/me` is renamed, `/users/{id}` still fits its callers."""
        if link.endpoint is None or link.why or not link.endpoint.is_mounted:
            return
        wanted = segments(link.endpoint.path)
        for index, (given, parameter) in enumerate(zip(link.path, wanted, strict=False)):
            if _WORD.fullmatch(given) and fit_of(given, parameter) == Fit.WORD_AS_PARAMETER:
                siblings = [
                    other
                    for other in self._uncalled
                    if differs_at(link, other) == [index]
                    # A word can be a name or a slug, so there it takes a route that is spelled alike.
                    if _ID.fullmatch(parameter) or likeness(link, other) > LEAST_LIKENESS
                ]
                if _ID.fullmatch(parameter) and (meant := self._slips.hidden_by_parameter(link, index)):
                    siblings, link.is_slip = [meant], True
                if siblings:
                    why = f"`{given}` would be taken for `{parameter}` of {name_of(link.endpoint)}"
                    link.settle("missing", why)
                    link.nearest = max(siblings, key=lambda other: likeness(link, other))
                    return

    def _doubt_guess(self, link: Link) -> None:
        is_guess = link.endpoint and link.why and link.call.method and link.endpoint.is_mounted
        if is_guess and (meant := self._slips.hidden_by_guess(link)):
            link.settle("missing", "")
            link.nearest = meant

    def _doubt_unmounted(self) -> None:
        """One router that is left out beside mounted ones is a mistake; many are mounts that were missed."""
        links = [link for link in self._links if link.endpoint and not link.endpoint.is_mounted]
        served = {endpoint.framework for endpoint in self._linker.mounted}
        files = {link.endpoint.span.source.path for link in links if link.endpoint}
        is_alone = len(files) == 1 and len(self._linker.unmounted) <= _FAR_MORE * len(self._linker.mounted)
        for link in links:
            endpoint = link.endpoint
            assert endpoint
            if endpoint.method == INVOKE:
                link.settle("missing", "it is declared, and no handler list names it", link.route)
            elif is_alone and endpoint.framework in served and not self._may_be_served(link, endpoint):
                link.settle("missing", "nothing mounts the router that has it", endpoint.span.source.path)
            link.nearest = endpoint

    def _may_be_served(self, link: Link, endpoint: Endpoint) -> bool:
        return any(router.is_of_callback for router in endpoint.routers[:1]) or bool(self._gaps_over(link))

    def _doubt_tables(self) -> None:
        """A key that is not known stands for each entry of a table, also those that this call never takes."""
        reaching = {link.call.span for link in self._links if link.endpoint}
        for span, links in _grouped(self._open(), lambda link: [link.call.span]).items():
            for link in links if span in reaching and len(_routes(links)) >= _MANY_ROUTES else ():
                link.settle("unknown", "it picks its path from a table, by a key that is not known")

    def _suggest(self, link: Link) -> None:
        if meant := self._slips.meant_by(link):
            link.is_slip, link.nearest = True, meant
        link.nearest = link.nearest or self._slips.nearest(link) or self._nearest_unmounted(link)
        if not link.is_base_proven and (alike := meant or self._slips.showing_server(link)):
            link.is_base_proven, link.nearest = True, link.nearest or alike

    def _nearest_unmounted(self, link: Link) -> Endpoint | None:
        """About the same resource and one word away, on a router that is called under the same prefix."""
        for endpoint in self._linker.unmounted:
            start = len(link.path) - len(segments(endpoint.path))
            if start < 0 or endpoint in self._called:
                continue
            if (endpoint.span.source.path, link.path[:start]) in self._unmounted_prefixes:
                places = differs_at(Link(link.call, link.path[start:]), endpoint)
                if len(places) == 1 and places[0] >= max(1, len(resource(segments(endpoint.path)))):
                    return endpoint
        return None

    @cached_property
    def _unmounted_prefixes(self) -> set[tuple[str, Segments]]:
        """The files with routes that are not mounted, each with a prefix that calls reach them by."""
        return {
            (endpoint.span.source.path, link.path[: len(link.path) - len(segments(endpoint.path))])
            for link in self._links
            if (endpoint := link.endpoint) and not endpoint.is_mounted and not link.why
        }

    def _is_known(self, link: Link) -> bool:
        """The server has other routes for what this call is about."""
        about = resource(link.path)
        return bool(about) and self._linker.tree.has_below((*about[:-1], about[-1].rstrip("{}")))

    def _gaps_over(self, link: Link) -> list[Gap]:
        gaps = (
            gap
            for gap in self._gaps
            if not gap.is_possible
            and starts_with(link.path, segments(gap.prefix))
            and starts_with(link.path[::-1], segments(gap.suffix)[::-1])
            and (not gap.is_mount or self._linker.may_be_unmounted(link))
        )
        return [gap for gap in gaps if not gap.is_third_party or _is_served_by(gap, link)]

    def _explain(self, link: Link) -> None:
        gap = max(self._gaps_over(link), key=lambda gap: len(gap.prefix), default=None)
        is_suspect = link.is_slip or bool(
            link.nearest and (self._is_known(link) or self._nearest_unmounted(link))
        )
        if link.call.method == INVOKE and link.path and link.path[0].startswith("plugin:"):
            link.settle("outside", "it is a command of a plugin")
        elif _forwards_own_route(link):
            link.settle("outside", "it passes a request on to the same path of another server")
        elif not link.is_base_proven and self._is_beside_linked_server(link):
            link.settle("outside", ANOTHER_SERVER)
        elif gap and gap.is_third_party and not (is_suspect and link.nearest not in self._called):
            link.settle("outside", f"a library serves {gap.prefix}")
        elif gap and not gap.is_third_party and (not is_suspect or self._may_hold(gap, link)):
            link.settle("hidden", f"the routes at {gap.span!r} cannot be read", repr(gap.span))
        elif _STATIC_FILE.fullmatch("/".join(link.path)) and not self._is_known(link):
            link.settle("outside", "it seems to fetch a static file")
        elif "/".join(link.path).startswith(_OF_THE_HOST) and not self._is_known(link):
            link.settle("outside", "the platform that hosts the application answers it")
        elif not link.path and link.call.method != INVOKE:
            link.settle("outside", "it asks for the front page")
        elif (not link.is_base_proven and not is_suspect) or self._is_outgoing(link):
            link.settle("outside", ANOTHER_SERVER)
        elif self._has_open_middle(link):
            link.settle("unknown", "a stretch of its path is known only at run time")
        elif not self._is_known(link) and self._stands_alone(link):
            link.settle("unknown", "nothing beside it calls this server, so it may be meant for another")

    def _may_hold(self, gap: Gap, link: Link) -> bool:
        """It is about one resource, or it may mount a router that was read apart and has the rest."""
        prefix, root = segments(gap.prefix), [router.made_at for router in gap.routers[:1]]
        return bool(resource(prefix)) or any(
            prefix and root and match.endpoint.routers and [match.endpoint.routers[0].made_at] != root
            for match in self._linker.tree.matches(link.call.method, link.path[len(prefix) :])
            if not match.is_guess
        )

    def _follow_other_calls_outside(self) -> None:
        """Where most calls under one base go to another server, the rest only resemble this one's routes."""
        unproven = (link for link in self._links if not (link.is_base_proven or link.endpoint))
        for links in _grouped(unproven, self._base).values():
            outside = _routes(link for link in links if link.why == ANOTHER_SERVER)
            rest = [link for link in links if link.outcome == "missing"]
            for link in rest if len(outside) >= _MANY_ROUTES * len(_routes(rest)) else ():
                link.settle("outside", ANOTHER_SERVER)

    def _base(self, link: Link) -> list[Hashable]:
        return [(link.call.host, link.call.base_name, self._linker.home(link.call.span.source.path))]

    def _has_open_middle(self, link: Link) -> bool:
        """In `/api${plugin}/share`, the word is a whole segment, so the hole holds further ones."""
        for at, segment in enumerate(link.path[:-1]):
            word = segment.strip("{}")
            is_whole = segment.startswith(HOLE) or self._linker.tree.has_below(link.path[: at + 1])
            if word != segment and _WORD.fullmatch(word) and is_whole:
                return True
        return False

    def _stands_alone(self, link: Link) -> bool:
        """A page, or a script that probes a port, may belong to a tool that the checkout only holds."""
        path = link.call.span.source.path
        is_apart = path.endswith(PAGE_SUFFIXES) or link.call.library == NODE_HTTP
        return is_apart and not any(parent(file) == parent(path) for file in self._linked_files)

    def _is_beside_linked_server(self, link: Link) -> bool:
        """It stands in the server that other files call, by a base under which nothing of that answers."""
        path = link.call.span.source.path
        return bool(self._linked_files - {path}) and self._linker.is_in_server(path)

    def _is_outgoing(self, link: Link) -> bool:
        """It stands in a server and names no host, and no call around it reaches an endpoint.

        One package of scripts often holds both a client and a server, so there the whole package counts.
        """
        call, path = link.call, link.call.span.source.path
        if link.is_slip or call.host or not self._linked_files or not self._linker.is_in_server(path):
            return False
        if path.endswith(JAVASCRIPT_SUFFIXES):
            return self._linker.home(path) not in self._linked_homes
        return path not in self._linked_files or not (link.nearest or self._is_known(link))

    def _find_other_editions(self) -> None:
        """Code may choose among several bases at run time, of which the checkout serves only some."""
        reaching = {link.call.span for link in self._links if link.endpoint}
        for start, links in _grouped(self._open(), self._unknown_start).items():
            if len({link.call.span for link in links} & reaching) >= _MANY_ROUTES:
                _mark_absent(links, f"no endpoint starts with /{'/'.join(start)}")

    def _find_moved_prefixes(self) -> None:
        """Calls that would all fit under another prefix have one cause, and it is no absent server."""
        failing = [link for link in self._open() if link.call.method != INVOKE][:_MAX_SUGGESTED]
        moves: dict[tuple[Segments, Segments], list[tuple[Link, Endpoint]]] = {}
        for link in failing:
            for move, endpoint in self._moves(link).items():
                moves.setdefault(move, []).append((link, endpoint))
        shared = [item for item in moves.items() if len(item[1]) > 1]
        for (old, new), moved in sorted(shared, key=lambda item: (-len(item[1]), len(item[0][0]))):
            moved = [(link, endpoint) for link, endpoint in moved if not link.cause]
            routes = _routes(link for link, _ in moved)
            is_telling = len(routes) >= _MANY_ROUTES or any(
                _has_word(link.path[len(old) :]) for link, _ in moved
            )
            if len(routes) > 1 and is_telling:
                under = _routes(link for link in failing if not link.cause and link.path[: len(old)] == old)
                if 2 * len(routes) > len(under):
                    self._mark_moved(old, new)

    def _mark_moved(self, old: Segments, new: Segments) -> None:
        was, now = ("/" + "/".join(prefix) for prefix in (old, new))
        for link in self._open():
            is_under = link.path[: len(old)] == old and self._may_have_moved(link, old)
            if is_under and (
                found := self._linker.tree.matches(link.call.method, (*new, *link.path[len(old) :]))
            ):
                link.settle("missing", f"the server has it under {now}, and not under {was}", was)
                link.nearest = found[0].endpoint

    def _may_have_moved(self, link: Link, old: Segments) -> bool:
        if resource(old):
            return old == resource(old) or not self._linker.tree.has_below(old)
        return not self._is_known(link)

    def _moves(self, link: Link) -> dict[tuple[Segments, Segments], Endpoint]:
        """Each prefix of its path with another that would make it fit an endpoint which nothing calls."""
        moves = {}
        starts = [link.path[:end] for end in range(len(link.path) + 1)]
        olds = {old for old in starts if "{" not in "".join(old) and self._may_have_moved(link, old)}
        for endpoint in self._uncalled if olds else ():
            path = identity(endpoint.path)
            for kept in range(common_end(link.path, path) + 1 if answers(endpoint, link.call.method) else 0):
                old, new = link.path[: len(link.path) - kept], path[: len(path) - kept]
                if (
                    old in olds
                    and "{" not in "".join(new)
                    and (kept or len(old) == len(new) or new[:-1] == old)
                ):
                    moves[old, new] = endpoint
        return moves

    def _find_proxied(self) -> None:
        for gap in (gap for gap in self._gaps if gap.serves == "proxy"):
            prefix = segments(gap.prefix)
            rest = [
                link
                for link in self._open()
                if link.call.method != INVOKE and starts_with(link.path, prefix)
                if resource(prefix) or not self._is_known(link)
            ]
            if rest and not self._may_lead_here(gap):
                _mark_absent(rest, f"the proxy at {gap.span!r} passes it on")

    def _may_lead_here(self, proxy: Gap) -> bool:
        """Calls that may go through it reach a server of the checkout other than the proxy's own."""
        prefix, home = segments(proxy.prefix), self._linker.home(proxy.span.source.path)
        shared = resource(prefix)[:-1] if resource(prefix) else prefix
        return any(
            starts_with(segments(link.call.path or ""), shared) or starts_with(link.path, shared)
            for link in self._links
            if link.endpoint and link.call.method != INVOKE
            if self._linker.home(link.endpoint.span.source.path) != home
        )

    def _unknown_start(self, link: Link) -> list[Segments]:
        starts = (link.path[:end] for end in range(1, len(link.path)))
        return [start for start in starts if not self._linker.tree.has_below(start)][:1]

    def _find_absent_servers(self) -> None:
        least = 2 if self._lacks_submodule else _MANY_ROUTES
        reaching = [link for link in self._links if link.outcome in ("linked", "missing")]
        unknown = [link for link in self._open() if not self._is_known(link) and link.call.method != INVOKE]
        for about, links in _grouped(unknown, lambda link: [resource(link.path)]).items():
            if len(_routes(links)) >= least and not (len(links) < _MANY_ROUTES and links[0].nearest):
                _mark_absent(links, f"no endpoint starts with /{'/'.join(about)}")
        totals = Counter(place for link in reaching for place in _places(link))
        failing = [link for link in self._links if link.outcome == "absent"] + self._open()
        for place, links in _grouped(failing, _places).items():
            if len(_routes(links)) >= _MANY_ROUTES and len(links) >= 0.7 * totals[place]:
                _mark_absent(links, f"few of the calls in {place or 'this folder'} have an endpoint")
        if self._lacks_submodule or any(link.outcome == "absent" for link in self._links):
            unexplained = (link for link in self._open() if not link.nearest)
            for start, links in _grouped(unexplained, self._unknown_start).items():
                if len(_routes(links)) >= _MANY_ROUTES - 1:
                    _mark_absent(links, f"no endpoint starts with /{'/'.join(start)}")
        absent = _routes(link for link in self._links if link.outcome == "absent")
        if self._lacks_submodule and absent:
            unexplained = (link for link in self._open() if not link.nearest or link.nearest in self._called)
            _mark_absent(unexplained, "a submodule is not checked out")
        elif len(absent) >= max(_ANOTHER_EDITION, len(_routes(self._links)) / 4):
            unlike = (link for link in self._open() if not self._seems_renamed(link))
            _mark_absent(unlike, "the client is written for a far larger server")

    def _seems_renamed(self, link: Link) -> bool:
        """An endpoint that nothing calls differs from it in one word, or only in its method."""
        nearest = link.nearest
        if nearest is None or nearest in self._called:
            return False
        return len(differs_at(link, nearest)) == 1 or identity(nearest.path) == link.path


def _is_served_by(library: Gap, link: Link) -> bool:
    if library.serves == "files" and link.call.method not in ("GET", "HEAD"):
        return False
    return bool(resource(segments(library.prefix)))


def _forwards_own_route(link: Link) -> bool:
    nearest = link.nearest
    if nearest is None or nearest.span.source.path != link.call.span.source.path:
        return False
    return answers(nearest, link.call.method) and identity(nearest.path) == link.path


def _places(link: Link) -> list[str]:
    path = link.call.span.source.path
    return [path, *upward(parent(path))]


def _grouped(links: Iterable[Link], keys: Callable[[Link], Iterable[Key]]) -> dict[Key, list[Link]]:
    groups: dict[Key, list[Link]] = {}
    for link in links:
        for key in keys(link):
            groups.setdefault(key, []).append(link)
    return groups


def _routes(links: Iterable[Link]) -> set[str]:
    return {link.route for link in links}


def _mark_absent(links: Iterable[Link], evidence: str) -> None:
    for link in links:
        if link.outcome == "missing" and not link.is_slip:
            link.settle("absent", f"its server seems not to be in the checkout: {evidence}")


def _has_word(path: Segments) -> bool:
    return any("{" not in segment for segment in path)
