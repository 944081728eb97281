"""What an interceptor makes of the value that a handler returns."""

import re
from collections.abc import Iterator, Sequence

from contractlint.endpoints.servers.nest.decorators import common_name
from contractlint.endpoints.servers.scripts.frameworks import link_of
from contractlint.evaluate.origins.calling import enter, result_of, returned
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.queries import call_of, closures, is_from, library_names, string
from contractlint.evaluate.origins.search import call_sites, callee_name, with_inner_frames
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Class,
    Frame,
    Given,
    Instance,
    Origin,
    Result,
    Site,
    alternatives,
    one_of,
)

_MAPS = ("rxjs.map", "rxjs/operators.map")
_OTHER_SOURCES = ("rxjs.from", "rxjs.of")
_PIPE = re.compile(r"\.pipe\(")
_LOOKUPS = ("get", "getAllAndOverride", "getAllAndMerge")


def intercepted(interceptor: Origin, data: Origin, metadata: Sequence[Site]) -> Origin | None:
    """None if that cannot be told. `metadata` are the decorators of the handler and its class."""
    for frame in _intercept_frames(interceptor):
        results = [found.site for found in alternatives(returned(frame)) if isinstance(found, Result)]
        pipes = [site for site in results if callee_name(site.form) == "pipe"]
        if not _may_change_result(frame):
            continue
        steps = [step.site for site in pipes for step in site.positional if isinstance(step, Result)]
        if any(name.endswith("Map") for step in steps for name in library_names(step.callee)):
            return None
        maps = [step for step in steps if is_from(step.callee, *_MAPS)]
        if maps and len(pipes) < len(results) and _is_exempt(frame, metadata):
            continue
        if len(maps) > 1 and len(pipes) > 1:
            return None
        for step in maps:
            mapped = [result_of(closure, Given([data]), frame) for closure in closures(step.argument(0))]
            data = one_of(step.span, mapped)
    return data


def _may_change_result(frame: Frame) -> bool:
    """One that only waits for something before it calls `handle` maps nothing that comes out of that."""
    for inner in with_inner_frames(frame, _PIPE):
        for site in call_sites(inner, lambda call: callee_name(call) == "pipe"):
            link = link_of(site)
            if link is None or not call_of(link.owner, *_OTHER_SOURCES):
                return True
            if any(is_from(step, *(f"{name}()" for name in _MAPS)) for step in site.positional):
                return True
    return False


def _intercept_frames(interceptor: Origin) -> Iterator[Frame]:
    for found in alternatives(interceptor):
        instance = instance_of(found) if isinstance(found, Class) else found
        if isinstance(instance, Instance):
            yield from map(enter, closures(member_of(instance, "intercept", found.span)))


def _is_exempt(frame: Frame, metadata: Sequence[Site]) -> bool:
    """Whether the handler carries metadata that the interceptor looks up, as a way to opt out."""
    lookups = call_sites(frame, lambda call: callee_name(call) in _LOOKUPS)
    keys = {_key(site.argument(0)) for site in lookups} - {None}
    return any(
        _key(site.argument(0) if common_name(site.callee) == "SetMetadata" else site.callee) in keys
        for site in metadata
    )


def _key(origin: Origin | None) -> object:
    """A key is a string, a symbol or a decorator that `Reflector` made."""
    return string(origin) or next(iter(alternatives(origin)), None)
