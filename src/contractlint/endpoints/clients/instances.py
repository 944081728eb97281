"""Clients that are made with options of their own, as by `axios.create` or `httpx.Client`."""

import posixpath
from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.endpoints.clients.request import option
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.values import (
    Attribute,
    Library,
    Origin,
    Result,
    Site,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.project.checkout import Project


def makers(client: Origin | None, depth: int = 0) -> Iterator[Site]:
    """The calls that made a client or the owner of a method, the last one first."""
    for choice in alternatives(client) if depth < 8 else ():
        if isinstance(choice, Attribute):
            yield from makers(choice.owner, depth + 1)
        elif isinstance(choice, Result) and library_names(choice):
            yield choice.site
            yield from makers(choice.site.callee, depth + 1)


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


def package_of(project: Project, path: str) -> str:
    """The folder of the nearest package.json, as far as which a global setting holds."""
    folder = posixpath.dirname(path)
    while folder and not project.is_file(f"{folder}/package.json"):
        folder = posixpath.dirname(folder)
    return folder
