"""Routers, what is registered on them, and the full paths that follow once they are mounted."""

from collections.abc import Hashable, Iterator

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.notations.routes.model import Entry, hidden_routes, join, placed
from contractlint.shapes.model import Unknown

MAX_ROUTES = 100_000


class Router(Struct, eq=False):
    origin: Hashable
    """The run that made it: the top level of a file, or a function that was read on its own."""
    prefix: str | Unknown = ""
    parts: "list[tuple[Hashable, Entry | Mount]]" = []
    """Each with the run that added it."""
    is_used: bool = False
    """It was given something, if only middleware."""


class Mount(Struct, frozen=True):
    router: Router
    prefix: str | Unknown
    replaces_prefix: bool = False
    """Flask's `url_prefix` takes the place of the blueprint's own."""
    copied: tuple[Hashable, int] | None = None
    """Hono copies a router's routes as it mounts it: the run that did so, and how many parts it saw."""
    span: Span | None = None
    """Set where nobody mounts an untouched router, so that one is a sign of routes that were missed."""


class Graph:
    def __init__(self) -> None:
        self.origin: Hashable = None
        self.dropped: set[Hashable] = set()
        """Runs of functions that other code turned out to call, with the real arguments."""
        self._routers: list[Router] = []

    def router(self, prefix: str | Unknown = "") -> Router:
        self._routers.append(Router(self.origin, prefix))
        return self._routers[-1]

    def add(self, router: Router, part: Entry | Mount) -> None:
        router.parts.append((self.origin, part))

    def routes_of(self, router: Router, at: Span) -> list[Entry]:
        return self._flatten([(router, self._parts(router))], at)

    def routes_from(self, origins: set[Hashable], at: Span) -> list[Entry]:
        """What these runs declare. Of a router that was made elsewhere, only what they add to it counts."""
        origins = origins - self.dropped
        chosen = {
            router: [part for origin, part in router.parts if origin in origins]
            if router.origin not in origins
            else self._parts(router)
            for router in self._routers
        }
        pending = [part for parts in chosen.values() for part in parts]
        mounted = set()
        while pending:
            part = pending.pop()
            if isinstance(part, Mount) and part.router not in mounted:
                mounted.add(part.router)
                pending += self._parts(part.router)
        return self._flatten([pair for pair in chosen.items() if pair[0] not in mounted], at)

    def _parts(self, router: Router, copied: tuple[Hashable, int] | None = None) -> list[Entry | Mount]:
        """Only within one run is it known which came first."""
        run, seen = copied or (None, len(router.parts))
        return [
            part
            for index, (origin, part) in enumerate(router.parts)
            if origin not in self.dropped and (index < seen or origin != run)
        ]

    def _flatten(self, roots: list[tuple[Router, list[Entry | Mount]]], at: Span) -> list[Entry]:
        budget = MAX_ROUTES

        def under(prefix: str | Unknown, parts: list[Entry | Mount], above: set[Router]) -> Iterator[Entry]:
            nonlocal budget
            for part in parts:
                budget -= 1
                if budget < 0:
                    raise Unreadable(f"these mounts expand to more than {MAX_ROUTES:,} routes", at)
                if not isinstance(part, Mount):
                    yield placed(prefix, part) if isinstance(prefix, str) else prefix
                elif part.router not in above:
                    inner = joined(
                        joined(prefix, part.prefix), "" if part.replaces_prefix else part.router.prefix
                    )
                    if part.span and not part.router.parts and not part.router.is_used:
                        yield from under(inner, [hidden_routes(part.span)], above)
                    yield from under(inner, self._parts(part.router, part.copied), above | {part.router})

        return [entry for router, parts in roots for entry in under(router.prefix, parts, {router})]


def joined(prefix: str | Unknown, path: str | Unknown) -> str | Unknown:
    if isinstance(prefix, Unknown):
        return prefix
    return path if isinstance(path, Unknown) else join(prefix, path)
