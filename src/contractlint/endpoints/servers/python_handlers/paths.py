"""The paths and methods that a route is registered with, and what stands in for those that are not known."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import TypeAlias

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.endpoints.model import ANY_METHOD, Gap
from contractlint.endpoints.servers.routers import Mount, Router
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import (
    MAX_SPELLINGS,
    constant_strings,
    library_names,
    spellings,
    string,
    strings,
)
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import mentions
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Computed,
    Element,
    Literal,
    Origin,
    Result,
    Site,
    Text,
    alternatives,
)
from contractlint.ir.form import Definition, Unsupported

_DEFAULT_POSITIONS = {
    "os.getenv": 1,
    "os.environ.get": 1,
    "pydantic.Field": 0,
    "sqlmodel.Field": 0,
    "configurations.values.Value": 0,
}
_SETTING_READERS = ("decouple.", "environ.", "environs.", "starlette.config.")
_LOADERS = ("importlib.", "builtins.", "pkgutil.", "sys.", "werkzeug.utils.", "django.utils.", "django.conf.")
_TRIMMERS = ("strip", "lstrip", "rstrip")
_MAX_DEPTH = 4

Setting: TypeAlias = Callable[[Origin], Origin | None]
"""Gives the value that a framework reads from the settings of the project."""


def path_texts(origin: Origin | None, setting: Setting = lambda _: None, depth: int = 0) -> list[str] | None:
    """Each text that a path or prefix may be. A setting has its default, and what is not given is empty."""
    if origin is None:
        return [""]
    found: list[str] = []
    for way in spellings(origin):
        choices = [[part] if isinstance(part, str) else _default_texts(part, setting, depth) for part in way]
        if not all(choices):
            return None
        found += map("".join, islice(product(*choices), MAX_SPELLINGS))
    return list(dict.fromkeys(re.sub("//+", "/", text) for text in found))


def _default_texts(hole: Origin, setting: Setting, depth: int) -> list[str]:
    match alternatives(hole) if depth < _MAX_DEPTH else []:
        case [only] if is_absent(only):
            return [""]
        case [Argument(parameter=parameter, frame=frame)] if parameter.default and frame.parent:
            return path_texts(frame.parent.trace(parameter.default), setting, depth + 1) or []
        case [only] if value := setting(only):
            return path_texts(value, setting, depth + 1) or []
        case [Result(site=Site(callee=Attribute(name=method, owner=owner)) as site)] if method in _TRIMMERS:
            trimmed = [string(argument) for argument in site.positional]
            texts = path_texts(owner, setting, depth + 1) if None not in trimmed else None
            return [getattr(text, method)(*trimmed[:1]) for text in texts or ()]
        case [Computed(operator="slice", operands=[whole, *bounds])]:
            limits = [bound.value for bound in bounds if isinstance(bound, Literal)]
            if len(limits) == len(bounds) and all(isinstance(limit, int | None) for limit in limits):
                return [text[slice(*limits)] for text in path_texts(whole, setting, depth + 1) or ()]
        case [Result(site=Site(callee=Attribute(name="get"), positional=[key, fallback]))] if _is_setting(
            key
        ):
            return path_texts(fallback, setting, depth + 1) or []
        case [Result(site=site)]:
            for name in library_names(site.callee):
                if name in _DEFAULT_POSITIONS or name.startswith(_SETTING_READERS):
                    default = site.argument(_DEFAULT_POSITIONS.get(name, 2), "default")
                    return (path_texts(default, setting, depth + 1) if default else None) or []
    return []


def _is_setting(key: Origin) -> bool:
    """A key in capitals, as in `config.get("BASE_PATH", "/app")`, names a setting."""
    return (string(key) or "").isupper()


def keyword_texts(site: Site, name: str) -> list[str] | None:
    """None also if the keyword may be among arguments that are spread."""
    given = site.keyword(name)
    return None if given is None and contents_of(site.keywords).others else path_texts(given)


def methods_in(listed: Origin | None) -> list[str] | None:
    """Empty if none are given, and None if they are not known."""
    if listed is None or all(map(is_absent, alternatives(listed))):
        return []
    names = constant_strings(listed)
    return None if names is None else list(dict.fromkeys(name.upper() for name in names))


def methods_answered(listed: list[str] | None) -> list[str]:
    """Takes what `methods_in` gives. A route that lists no method answers GET."""
    return [ANY_METHOD] if listed is None else listed or ["GET"]


def from_converters(path: str) -> str:
    """Flask and Django both spell a parameter `<int:key>`."""
    return re.sub(
        r"<(?:(\w+)(?:\([^)]*\))?:)?(\w+)>", lambda found: f"{{{'*' * (found[1] == 'path')}{found[2]}}}", path
    )


def unknown_path(span: Span, what: str = "path", origin: Origin | None = None) -> Gap:
    """It covers only what lies under the segments of `origin` that are known."""
    starts = (
        {way[0] if way and isinstance(way[0], str) else "" for way in spellings(origin)} if origin else ()
    )
    known = re.match(r"\^?([\w/-]*)/", min(starts)) if len(starts) == 1 else None
    return Gap(span, f"the {what} in {excerpt(span)} is not known", known[1] if known else "")


def after_setting(path: Origin | None) -> tuple[Origin, str] | None:
    """The two parts of a path such as `f"{BASE}/songs"`, where the first is one value for the whole run."""
    parts = [part for part in _parts(path) if string(part) != ""] if path else []
    rest = string(Text(parts[0].span, tuple(parts[1:]))) if parts else None
    is_after = rest and rest.startswith("/") and not strings(parts[0])
    return (parts[0], rest) if rest and is_after and all(map(_is_global, alternatives(parts[0]))) else None


def _parts(text: Origin) -> Iterator[Origin]:
    match alternatives(text):
        case [Text(parts=parts)]:
            yield from (inner for part in parts for inner in _parts(part))
        case _:
            yield text


def _is_global(origin: Origin) -> bool:
    """It does not come from a parameter or from the turn of a loop."""
    match origin:
        case Attribute(owner=owner):
            return all(map(_is_global, alternatives(owner)))
        case Result(site=site):
            return site.frame.turn is None
    return not isinstance(origin, Argument | Element)


def unknown_prefix(site: Site, prefix: Origin | None, routers: Iterable[Router]) -> Gap:
    return replace(
        unknown_path(site.span, "prefix", prefix), unplaced=tuple(router.span for router in routers)
    )


def unreadable_statements(outline: Iterable[Definition], pattern: re.Pattern[str]) -> Iterator[Gap]:
    """Those that look as if they add routes, and cannot be parsed."""
    for definition in outline:
        if mentions(definition.extent, pattern) and isinstance(definition.form, Unsupported):
            yield Gap(definition.form.span, f"routes may be missing, since {definition.form.reason}")


def unknown_router(origin: Origin | None, span: Span, prefix: str) -> Gap:
    """A library's own routes, unless a library only loads them."""
    names = library_names(origin)
    if names and not any(name.startswith(_LOADERS) for name in names):
        return Gap(span, f"the routes of `{min(names)}` are outside the checked folder", prefix, True)
    return Gap(span, f"the routes that {excerpt(span)} adds cannot be found", prefix)


def mounts_at(
    site: Site,
    prefixes: Iterable[str],
    given: Origin | None,
    routers: list[Router],
    *,
    replaces: bool = False,
) -> Iterator[Mount | Gap]:
    """`routers` are those that `given` may be. With none, each prefix gets a gap."""
    for prefix in prefixes:
        yield from (Mount(router, prefix, site, replaces) for router in routers)
        if not routers:
            yield unknown_router(given, site.span, prefix)
