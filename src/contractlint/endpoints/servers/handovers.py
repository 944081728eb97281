"""Calls that give a router to code which is not followed, and which may add routes to it."""

import re

from contractlint.core.source import Span, excerpt
from contractlint.endpoints.model import Gap
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Given, Origin, Site

_LOADER = re.compile(r"(?:globalThis|require|import|importlib|pkgutil|builtins\.(?:getattr|__import__))\b")
_ADDS_ROUTES = re.compile(r"(?i)rout|endpoint|controller|handlers|openapi|trpc|\.register$")
_ADDS_NONE = re.compile(r"(?i)error|exception|swagger|docs|pprof|metric|valid|^(?:express|fastapi|flask)\.")


def is_for_routes(library: Origin) -> bool:
    """Most libraries that are given a router only serve it or watch it, so the name must say more."""
    return any(_ADDS_ROUTES.search(name) and not _ADDS_NONE.search(name) for name in library_names(library))


def possible_routes(span: Span, prefix: str = "") -> Gap:
    return Gap(span, f"{excerpt(span)} may add routes that cannot be read", prefix, is_possible=True)


def handed_over(site: Site) -> Gap | None:
    names = library_names(site.callee)
    is_loaded = any(map(_LOADER.match, names))
    # A callback that is only an expression gives its value back, though nothing uses it.
    is_unknown = not names and (site.form.discarded or isinstance(site.frame.arguments, Given))
    if not (is_loaded or is_unknown or is_for_routes(site.callee)):
        return None
    if _ADDS_NONE.search(callee_name(site.form)) or "middleware" in callee_name(site.form).lower():
        return None
    texts = map(string, (*site.positional, site.keyword("path"), site.keyword("prefix")))
    return possible_routes(site.span, next((text for text in texts if text and text.startswith("/")), ""))
