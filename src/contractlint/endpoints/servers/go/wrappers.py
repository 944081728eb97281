"""Finds the handler inside conversions, middleware and structs with a `ServeHTTP` method."""

from collections.abc import Callable, Iterator

from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.members import member
from contractlint.evaluate.origins.queries import closures, is_from, string
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Instance,
    Origin,
    Result,
    Typed,
    alternatives,
    layers,
)
from contractlint.ir import form

_MAX_WRAPPERS = 16


def unwrapped(
    handler: Origin, is_wanted: Callable[[Origin], object] = lambda _: False, depth: int = 0
) -> Iterator[tuple[str | None, Origin]]:
    """What a value hands its requests to, with the prefix that is stripped first (None if not known).

    A library's middleware is taken to call the handler that it is given. `is_wanted` stops the search early.
    """
    if is_wanted(handler) or depth > _MAX_WRAPPERS:
        yield "", handler
        return
    for option in alternatives(handler):
        inner = _wrapped_by(option, is_wanted) if isinstance(option, Result) else None
        if inner is None:
            served: list[Origin] = [*_serve_methods(option, handler)] or [option]
            yield from (("", method) for method in served)
            continue
        assert isinstance(option, Result)
        own = string(option.site.argument(0)) if is_from(option.site.callee, "net/http.StripPrefix") else ""
        for stripped, found in unwrapped(inner, is_wanted, depth + 1):
            yield None if own is None or stripped is None else own + stripped, found


def delegates(handler: Closure) -> Iterator[Origin]:
    """The handlers whose `ServeHTTP` a handler calls."""
    if "ServeHTTP" in handler.span.text.partition("{")[2]:
        for site in call_sites(enter(handler), lambda call: callee_name(call) == "ServeHTTP"):
            if isinstance(site.form.callee, form.Member):
                yield site.frame.trace(site.form.callee.target)


def _wrapped_by(result: Result, is_wanted: Callable[[Origin], object]) -> Origin | None:
    site = result.site
    if is_from(site.callee, "net/http.FileServer", "net/http.FileServerFS"):
        return None
    for argument in site.positional:
        if is_wanted(argument) or closures(argument) or _serve_methods(argument, argument):
            return argument
    return next((argument for argument in site.positional if isinstance(argument, Result | Typed)), None)


def _serve_methods(value: Origin, handler: Origin) -> list[Closure]:
    """A value that is not known may still have a stated type with this method."""
    stated = next((layer for layer in layers(handler) if isinstance(layer, Typed)), None)
    if isinstance(value, Instance) and isinstance(value.of, Class):
        return closures(member(value.of.frame.tracer, value, "ServeHTTP", value.span))
    if stated and not isinstance(value, Closure):
        return closures(member(stated.type.frame.tracer, stated, "ServeHTTP", value.span))
    return []
