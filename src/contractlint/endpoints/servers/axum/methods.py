"""Method routers, such as `get(list).post(create)`, and the routes that `#[utoipa::path]` states."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.endpoints.model import ANY_METHOD, METHODS
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from, string
from contractlint.evaluate.origins.rust_summaries import method_call
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Closure, Library, Origin, Result, Site, alternatives
from contractlint.ir import form

VERBS = {
    name + suffix: ANY_METHOD if name == "any" else name.upper()
    for name in (*map(str.lower, METHODS), "any")
    for suffix in ("", "_service", "_with")
}


class Handling(Struct, eq=False):
    method: str
    site: Site
    """The call that is given the handler."""

    @property
    def handler(self) -> Closure | None:
        given = self.site.argument(1 if callee_name(self.site.form) == "on" else 0)
        found = closures(chain_start(given)) if given else []
        return found[0] if len(found) == 1 else None


def chain_start(origin: Origin) -> Origin:
    """What a chain of a library's methods starts from."""
    while isinstance(origin, Result) and (receiver := method_call(origin.site)[1]):
        origin = receiver
    return origin


def handlings(router: Origin | None) -> list[Handling] | None:
    """Those of a method router; None if any part of it is not understood."""
    found: list[Handling] = []
    pending, seen = alternatives(router), set()
    while pending:
        option = pending.pop()
        if option in seen or is_absent(option):
            continue
        seen.add(option)
        own = _added_by(option.site) if isinstance(option, Result) else None
        if own is None or not isinstance(option, Result):
            return None
        found[:0] = own
        name, receiver = method_call(option.site)
        pending += alternatives(receiver)
        pending += alternatives(option.site.argument(0)) if name == "merge" else ()
    return found or None


def _added_by(site: Site) -> list[Handling] | None:
    name = callee_name(site.form)
    if name in VERBS:
        return [Handling(VERBS[name], site)]
    if name in ("on", "on_service"):
        named = re.findall(r"\w+", _filter_text(site))
        return [Handling(word, site) for word in named if word in METHODS] or None
    is_empty = isinstance(site.callee, Library) and "MethodRouter." in site.callee.name
    return [] if is_empty or isinstance(site.form.callee, form.Member) else None


def _filter_text(site: Site) -> str:
    """A `MethodFilter` is made of constants that are named as the methods are."""
    return " ".join(option.span.text for option in alternatives(site.argument(0)))


def documented_routes(handler: Closure) -> Iterator[tuple[str, str | None]]:
    """Each method with its path, or with None if that cannot be read."""
    for decorator in handler.form.decorators:
        site = handler.frame.site(decorator) if isinstance(decorator, form.Call) else None
        if site is None or callee_name(site.form) != "path" or not is_from(site.callee, "utoipa.path"):
            continue
        context = site.keyword("context_path")
        prefix, path = string(context) if context else "", string(site.keyword("path"))
        for method in _stated_methods(site.form):
            yield method, None if prefix is None or path is None else prefix + path


def _stated_methods(attribute: form.Call) -> Iterator[str]:
    for flag in attribute.arguments:
        if isinstance(flag, form.Name) and flag.name.upper() in METHODS:
            yield flag.name.upper()
        elif isinstance(flag, form.Call) and callee_name(flag) == "method":
            yield from _stated_methods(flag)
