"""Clients that are made with options of their own, as by `axios.create` or `httpx.Client`."""

from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.endpoints.clients.request import option
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.search import through_callers
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Library,
    Origin,
    Result,
    Site,
    Unknown,
    alternatives,
    one_of,
)


def makers(client: Origin | None, depth: int = 0) -> Iterator[Site]:
    """The calls that made a client or the owner of a method, the last one first."""
    for choice in alternatives(client) if depth < 8 else ():
        if isinstance(choice, Attribute):
            yield from makers(choice.owner, depth + 1)
        elif isinstance(choice, Result) and library_names(choice):
            yield choice.site
            yield from makers(choice.site.callee, depth + 1)


def with_maker(callee: Origin, site: Site) -> Origin:
    """A client that is known only by the type of a parameter is looked for among what callers pass."""
    if is_bare(callee) or any(makers(callee)):
        return callee
    passed = through_callers(site.frame.tracer.project.service(Tracer), callee)
    return passed if any(makers(passed)) else callee


def is_bare(callee: Origin) -> bool:
    """Whether it is the library's own function, which has no base unless one is set for all."""
    return any(isinstance(choice, Library) for choice in alternatives(callee))


def base_of(callee: Origin, *names: str) -> Origin | None:
    """The base URL among the options that a client was made with."""
    made = list(makers(callee))
    for site in made:
        options = site.keywords if site.form.keywords else site.argument(0)
        if found := [base for name in names if (base := option(options, name, site))]:
            return one_of(site.span, found)
    return None if made or is_bare(callee) else unknown_base(callee.span)


def unknown_base(span: Span) -> Origin:
    return Unknown(span, "where this client is made was not found")


def package_of(frame: Frame) -> str:
    """The folder as far as which a global setting holds."""
    return frame.tracer.project.service(Scope).package_of(frame.code.span.source.path)
