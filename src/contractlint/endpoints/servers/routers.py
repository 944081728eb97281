"""Routers, what is registered on them, and the full paths that follow once they are mounted."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.model import Endpoint, Exchange, Gap, Placement
from contractlint.evaluate.origins.values import Frame, Site
from contractlint.ir.form import Function

MAX_ROUTES = 100_000


class Router(Struct, eq=False):
    made_in: Frame
    span: Span
    prefix: str = ""
    is_application: bool = False
    """It is served as it is, unless something mounts it."""
    site: Site | None = None
    """The call that made it, whose arguments may hold settings. None for a parameter that has only a type."""
    parts: "list[tuple[Frame, Part]]" = []
    """Each with the frame that added it."""
    is_handed_out: bool = False
    """It comes from code that is not followed, such as the method of an interface."""


class Route(Struct, eq=False):
    method: str
    path: str
    span: Span
    read_exchange: "Callable[[str, Sequence[Mount]], Exchange]"
    """Takes the full path, whose parameters a handler may name, and its mounts from the outside in."""
    continues_prefix: bool = False
    """No slash comes between the prefix and the path, so that `/user` and `s` give `/users`."""


class Mount(Struct, eq=False):
    router: Router
    prefix: str
    site: Site
    replaces_prefix: bool = False
    """Flask's `url_prefix` takes the place of the blueprint's own."""


Part: TypeAlias = Route | Mount | Gap


def join(prefix: str, path: str) -> str:
    """With one slash between and before, and none at the end."""
    return "/" + "/".join(filter(None, f"{prefix}/{path}".split("/")))


def static_files(span: Span, prefix: str) -> Gap:
    return Gap(span, "these are static files", prefix, is_third_party=True, serves="files")


def _placement(router: Router, above: str) -> Placement:
    frame = router.made_in
    is_callback = isinstance(frame.code, Function) and not frame.code.name and frame.arguments is None
    is_nested = frame.parent is not None and isinstance(frame.parent.code, Function)
    made_at = (router.span, *(caller.code.span for caller in frame.callers()))
    return Placement(
        made_at, above, router.is_handed_out or (router.site is None and is_callback and is_nested)
    )


class Flattening:
    """Lists each route under every path that its mounts give it."""

    def __init__(self, framework: str, is_live: Callable[[Frame], bool]) -> None:
        self._framework = framework
        self._is_live = is_live
        self._budget = MAX_ROUTES

    def of_all(self, routers: Iterable[Router]) -> Iterator[Endpoint | Gap]:
        live = [router for router in routers if self._is_live(router.made_in)]
        mounted = {
            part.router
            for router in live
            for part in self._parts(router)
            if isinstance(part, Mount) and part.router is not router
        }
        roots = [router for router in live if router not in mounted]
        reached = self._below(roots)
        # Routers that only mount each other have no root, so each stands for one.
        for router in (*roots, *(router for router in live if router not in reached)):
            yield from self.of(router)

    def _below(self, roots: Sequence[Router]) -> set[Router]:
        reached, pending = set(roots), list(roots)
        while pending:
            for part in self._parts(pending.pop()):
                if isinstance(part, Mount) and part.router not in reached:
                    reached.add(part.router)
                    pending.append(part.router)
        return reached

    def of(self, root: Router) -> Iterator[Endpoint | Gap]:
        pending: list[tuple[str, Part, tuple[Mount, ...], tuple[Placement, ...]]] = [
            (root.prefix, part, (), (_placement(root, ""),)) for part in reversed(self._parts(root))
        ]
        while pending and self._budget >= 0:
            prefix, part, above, routers = pending.pop()
            self._budget -= 1
            if self._budget < 0:
                yield Gap(root.span, f"these mounts expand to more than {MAX_ROUTES:,} routes")
            elif isinstance(part, Route):
                path = join("", prefix + part.path) if part.continues_prefix else join(prefix, part.path)
                read = partial(part.read_exchange, path, above)
                yield Endpoint(
                    part.method,
                    path,
                    part.span,
                    self._framework,
                    root.is_application,
                    routers=routers,
                    read_exchange=read,
                )
            elif isinstance(part, Gap):
                yield replace(part, prefix=join(prefix, part.prefix), routers=routers)
            elif part.router is not root and all(mount.router is not part.router for mount in above):
                outer = join(prefix, part.prefix)
                inner = join(outer, "" if part.replaces_prefix else part.router.prefix)
                routers += (_placement(part.router, outer),)
                pending += (
                    (inner, below, (*above, part), routers) for below in reversed(self._parts(part.router))
                )

    def _parts(self, router: Router) -> list[Part]:
        return [part for frame, part in router.parts if self._is_live(frame)]


def parameter_names(path: str) -> set[str]:
    return set(re.findall(r"\{\*?([^{}]+)\}", path))
