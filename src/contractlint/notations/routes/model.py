"""A route, and the one spelling that all frameworks' paths are brought to."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.shapes.declarations import VALUE_LIST, Declaration
from contractlint.shapes.model import Const, Shape, Union, Unknown

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "QUERY")
ANY_METHOD = "ALL"
_MAX_OPTIONAL_PARTS = 6
_BRACES = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_PARAMETER = re.compile(
    r"\$?\{\{(?P<doubled>\w+)\}\}"
    r"|\$?\{\*?(?P<braced>[\w.-]*+)(?:[:=*](?:[^{}]|\{[^{}]*+\})*+)?\}"
    r"|<(?:[^<>:]*+:)?(?P<angled>[\w-]++)>"
    r"|\[(?:\.\.\.)?(?P<bracketed>\w++)\]"
    rf"|(?<![^/.-]):(?P<marked>\w++)(?:\((?:[^()]|\([^()]*+\))*+\)|(?!\{{[/.]){_BRACES}|\{{\.[*+].*?\}})?[*+]?"
    r"|(?<=/)(?:\*++|\(\.\*\))(?P<rest>\w*+)"
)
_OPTIONAL = re.compile(r"(/\{[^{}/]*\})\?(?=/|$)|\{([/.](?:[^{}]|\{[^{}]*\})*)\}")


class Route(Struct, frozen=True):
    method: str
    path: str
    span: Span
    is_spelled: bool = False
    """Its framework has put each parameter in braces, so that a colon is only a colon."""


class Gap(Unknown, eq=False):
    """Routes that cannot be read, of which only the start of the path is known."""

    prefix: str = ""

    def covers(self, route: str) -> bool:
        start = identity(spellings("", self.prefix)[-1]).strip().rstrip("/")
        return f"{identity(route).partition(' ')[2]}/".startswith(f"{start}/")


class RouteList(Declaration, eq=False):
    base: str = ""
    """The start of every path that only an OpenAPI document's servers put there."""


Entry: TypeAlias = Route | Unknown


def route_list(name: str, entries: Sequence[Entry], prefix: str, base: str = "") -> RouteList:
    """`prefix` goes before each path, and `base` is what a document's servers have put there."""
    members: dict[object, Shape] = {}
    for entry in entries:
        if isinstance(entry, Route):
            path = join(prefix, entry.path)
            stated = [f"{entry.method} {_plain(path)}"] if entry.is_spelled else spellings(entry.method, path)
            for spelling in stated:
                members.setdefault(identity(spelling), Const(entry.span, spelling))
        else:
            start = join(prefix, entry.prefix if isinstance(entry, Gap) else "")
            members.setdefault((entry.span, start), Gap(entry.span, entry.reason, entry.code, start))
    shape = Union(entries[0].span, tuple(members.values()))
    return RouteList(name, shape.span, VALUE_LIST, shape, shape, base=base)


def _plain(path: str) -> str:
    return re.sub(r"\{\*(?=\w)", "{", path).rstrip("/") or "/"


def join(prefix: str, path: str) -> str:
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}"


def spellings(method: str, path: str) -> list[str]:
    """With each parameter as `{name}`. A path with an optional part is the routes with it and without."""
    paths = [_PARAMETER.sub(_braced, join("", path))]
    for _ in range(_MAX_OPTIONAL_PARTS):
        paths = [_OPTIONAL.sub(kept, variant, 1) for variant in paths for kept in (r"\1\2", "")]
        paths = list(dict.fromkeys(paths))
    tidy = (re.sub(r"/+", "/", variant.partition("?")[0]).rstrip("/") or "/" for variant in paths)
    return [f"{method.upper()} {variant}" for variant in dict.fromkeys(tidy)]


def identity(route: str) -> str:
    """Equal for spellings that differ only in the names of parameters."""
    return re.sub(r"\{[^{}]*\}", "{}", route)


def _braced(found: re.Match[str]) -> str:
    return f"{{{found[found.lastgroup or 0] or '*'}}}"
