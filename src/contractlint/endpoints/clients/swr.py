"""SWR's hooks, which hand a key to a fetcher: the one that they are given, or the global one."""

from msgspec.structs import replace

from contractlint.endpoints.clients.instances import package_of
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.parents import parents_in
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.request import BODY, Position, Request, first_type, given, option
from contractlint.endpoints.clients.urls import depends_on, targets_of
from contractlint.evaluate.origins.calling import enter, result_of
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.search import words
from contractlint.evaluate.origins.values import (
    Closure,
    Frame,
    Given,
    Literal,
    Origin,
    Record,
    Site,
    alternatives,
    one_of,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form

_HOOKS = ("swr", "swr/immutable", "swr/infinite", "swr/mutation")


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    key = given(site.argument(0)) if is_from(callee, *_HOOKS) else None
    if key is None:
        return None
    if computed := closures(key):
        key = one_of(key.span, (result_of(closure, None, site.frame) for closure in computed))
    fetcher = _fetcher(site, libraries)
    pages = ("[]",) if is_from(callee, "swr/infinite") else ()
    request = Request(site=site, library="swr", method="GET", url=key, reply_types=first_type(site))
    functions = closures(fetcher)
    if not functions:
        return replace(request, reply=None if fetcher else Position(("data", *pages)))
    if not functions[0].form.parameters:
        return None  # The key only names the cache, and the fetcher is read as any other function is.
    passed: dict[Closure, Given] = site.__dict__.setdefault("passed", {})
    others = [] if is_from(callee, "swr/mutation") else [Literal(site.span, UNDEFINED)] * 3
    frame = enter(functions[0], passed.setdefault(functions[0], Given([key, *others])), site.frame)
    # A fetcher may have one way for a key that is a list, and another for a path.
    ways = list(libraries.requests_within(frame))
    inner = min(ways, key=lambda way: not any(target.path for target in targets_of(way)), default=None)
    if inner is None or not _takes_the_key(inner, functions[0], libraries):
        return None if inner else request
    return _with_reply(replace(inner, site=site, library="swr"), _fetched(inner, frame), pages)


def _with_reply(request: Request, fetched: Position | None, pages: tuple[str, ...]) -> Request:
    if fetched is None:
        return replace(request, reply=None, reply_types=())
    reply = Position(("data", *pages, *fetched.holds), fetched.inside)
    return replace(request, reply=reply, reply_types=first_type(request.site, fetched))


def _fetched(inner: Request, frame: Frame) -> Position | None:
    """What the fetcher gives, which is the body unless it takes a part of it."""
    reader = Reader(frame)
    reader.follow_result(inner.site, inner.reply or BODY)
    return next(iter(reader.returned)) if inner.reply and len(reader.returned) == 1 else None


def _takes_the_key(inner: Request, fetcher: Closure, libraries: Libraries) -> bool:
    """A fetcher that builds a whole path of its own is a call already."""
    alone = next(libraries.requests_within(enter(fetcher)), inner)
    return depends_on(alone, enter(fetcher))


def _fetcher(site: Site, libraries: Libraries) -> Origin | None:
    second = given(site.argument(1))
    if second and not any(isinstance(choice, Record) for choice in alternatives(second)):
        if closures(second) or len(site.form.arguments) > 2:
            return second
    elif closures(own := option(second, "fetcher", site)):
        return own
    return libraries.once(_global_fetchers).get(package_of(site.frame))


def _global_fetchers(libraries: Libraries) -> dict[str, Origin]:
    return {
        package_of(frame): frame.trace(node.value)
        for frame in libraries.frames_matching(words(["fetcher"]), "<SWRConfig")
        for node in parents_in(frame.code)
        if isinstance(node, form.Property) and getattr(node.key, "value", None) == "fetcher"
    }
