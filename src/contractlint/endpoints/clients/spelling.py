"""The ways in which a URL can be spelled, through the objects and functions that build one."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.members import is_absent, is_left_out
from contractlint.evaluate.origins.queries import MAX_SPELLINGS, Spelling, holes, is_from, spellings, string
from contractlint.evaluate.origins.state import DERIVING
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Computed,
    Literal,
    Origin,
    Result,
    Site,
    Text,
    alternatives,
    is_falsy,
)

HOLE = "\0"
"""Stands for each part that is not known, where a spelling is written out as one string."""
_PLACEHOLDER = re.compile(rf"[^/:{HOLE}]+|/{HOLE}")
_ONLY_A_HOST = re.compile(rf"\w+://[^/?{HOLE}]+")
_GLUED_END = re.compile(rf"\w{HOLE}+$")
_ROUTE_GROUP = re.compile(r"/\([^/()]+\)(?=/|$)")
_ROUTE_PARAMETER = re.compile(r"/\[+(?:\.\.\.)?(\w+)(?:=\w+)?\]+")
_ENDS_A_SEGMENT = re.compile(r"/[\w-]+/$")
_SETTINGS = ("process.env.", "import.meta.env.")
_MAX_DEPTH = 6


def written(way: Spelling) -> str:
    return "".join(part if isinstance(part, str) else HOLE for part in way)


def is_absolute(text: str) -> bool:
    return "://" in text.partition("?")[0] or text.startswith("//")


def ways_of(url: Origin, depth: int = 0) -> list[Spelling]:
    """Without those in which the URL or a part of its path is null, which stands for "do not send"."""
    ways: list[Spelling] = []
    for way in spellings(url):
        choices = [[(part,)] if isinstance(part, str) else _opened(part, depth) for part in way]
        ways += (sum(parts, ()) for parts in islice(product(*choices), MAX_SPELLINGS))
    if depth == 0:
        ways = _with_right_separators(_without_fallback_roots(_without_placeholders(_with_defaults(ways))))
    return [way for way in ways if not _has_blank(way)] or ways[:1]


def _with_defaults(ways: list[Spelling]) -> list[Spelling]:
    """A setting inside a path has its default, as the version has in `/api/${env.VERSION || "v2"}/`."""

    def has_setting(way: Spelling) -> bool:
        return any(
            isinstance(before, str)
            and _ENDS_A_SEGMENT.search(before)
            and not isinstance(part, str)
            and part.span.text.startswith(_SETTINGS)
            for before, part in pairwise(way)
        )

    return [way for way in ways if not has_setting(way)] or ways


def _without_placeholders(ways: list[Spelling]) -> list[Spelling]:
    """A base that is set at run time may start out as a word such as "unset", which is no address.

    Nor does a slash before a part that is not known say more of it.
    """
    ends = [text[1:] for text in map(written, ways) if text.startswith(HOLE)]

    def has_placeholder(text: str) -> bool:
        return any(text.endswith(end) and _PLACEHOLDER.fullmatch(text.removesuffix(end)) for end in ends)

    return [way for way in ways if not has_placeholder(written(way))] if ends else ways


def _without_fallback_roots(ways: list[Spelling]) -> list[Spelling]:
    """A helper that gives the rest of a path may give "/" for one that it refuses, which is not a route."""
    paths = [written(way).partition("?")[0] for way in ways]
    roots = {path.rstrip(HOLE) + "/" for path in paths if _GLUED_END.search(path)}
    return [way for way, path in zip(ways, paths, strict=True) if path not in roots]


def _with_right_separators(ways: list[Spelling]) -> list[Spelling]:
    """Code that adds to a query chooses `?` or `&` by what the URL holds, so only one of them is sent."""
    texts = list(map(written, ways))

    def corrected(text: str) -> str:
        path, *parameters = re.split("[?&]", text)
        return f"{path}?{'&'.join(parameters)}" if parameters else path

    return [
        way
        for way, text in zip(ways, texts, strict=True)
        if (right := corrected(text)) == text or right not in texts
    ]


def _has_blank(way: Spelling) -> bool:
    in_path = holes(way)[: written(way).partition("?")[0].count(HOLE)]
    return any(is_blank(hole) for hole in in_path)


def is_blank(hole: Origin) -> bool:
    return all(
        is_absent(choice)
        or is_left_out(choice)
        or (isinstance(choice, Literal) and choice.value is False)
        or is_falsy(choice)
        for choice in alternatives(hole)
    )


def _opened(hole: Origin, depth: int) -> list[Spelling]:
    choices = alternatives(hole)
    if len(choices) != 1 or depth >= _MAX_DEPTH:
        return [(hole,)]
    match choices[0]:
        case Closure() as getter if not getter.form.parameters:
            return ways_of(result_of(getter, None, getter.frame), depth + 1)
        case Attribute(name="href" | "pathname" | "value", owner=owner) if _is_built(owner, depth):
            return ways_of(owner, depth + 1)
        case Computed(operator="+", operands=parts) if _is_concatenation(parts, depth):
            return ways_of(Text(hole.span, tuple(parts)), depth + 1)
        case Result(site=site):
            return list(_built(site, depth + 1)) or [(hole,)]
    return [(hole,)]


def _is_concatenation(parts: Sequence[Origin], depth: int) -> bool:
    """A sum with no string literal in it still joins texts if one of its parts spells a path."""
    return any("/" in written(way) for part in parts for way in ways_of(part, depth + 1))


def _is_built(origin: Origin, depth: int) -> bool:
    return any(isinstance(part, str) for way in ways_of(origin, depth + 1) for part in way)


def _built(site: Site, depth: int) -> Iterator[Spelling]:
    first, callee = site.argument(0), site.callee
    if first and is_from(callee, "URL", "url.URL"):
        # What is set on its `searchParams` is found through the object itself, so that stays in as a hole.
        whole = site.frame.trace(site.form)
        is_read_at_once = site.span.source.text.startswith((".toString(", ".href"), site.span.end)
        for way in _resolved(site.argument(1), first, depth):
            if is_read_at_once:
                yield (*way, "/") if _ONLY_A_HOST.fullmatch(written(way)) else way
            else:
                yield (*way, "&" if "?" in written(way) else "?", whole)
    elif first and is_from(callee, "urllib.parse.urljoin") and (second := site.argument(1)):
        yield from _resolved(first, second, depth)
    elif first and is_from(callee, "query-string.stringifyUrl"):
        url = site.frame.tracer.project.service(Tracer).member(first, "url")
        yield from ((*way, "?", site.frame.trace(site.form)) for way in ways_of(url, depth))
    elif first and is_from(callee, "ufo.withQuery"):
        yield from ((*way, "?", site.frame.trace(site.form)) for way in ways_of(first, depth))
    elif first and is_from(callee, *DERIVING):
        yield from ways_of(first, depth)
    elif first and is_from(callee, "$app/paths.resolve", "$app/paths.resolveRoute"):
        yield from (tuple(map(_as_path, way)) for way in ways_of(first, depth))
    elif is_from(callee, "url-join", "ufo.joinURL", "os.path.join"):
        parts = [piece for part in site.positional for piece in (Literal(site.span, "/"), part)]
        yield from ways_of(Text(site.span, tuple(parts[1:])), depth)
    elif isinstance(callee, Attribute) and _is_built(callee.owner, depth):
        yield from _changed(callee, site, depth)


def _as_path(part: str | Origin) -> str | Origin:
    """The id of a SvelteKit route names its groups, which are not in the path, and its parameters."""
    if not isinstance(part, str):
        return part
    return _ROUTE_PARAMETER.sub(r"/{\1}", _ROUTE_GROUP.sub("", part))


def _changed(method: Attribute, site: Site, depth: int) -> Iterator[Spelling]:
    if method.name == "toString":
        yield from ways_of(method.owner, depth)
    elif method.name == "replace" and (old := string(site.argument(0))) and string(site.argument(1)) == "":
        for way in ways_of(method.owner, depth):
            yield tuple(part.replace(old, "", 1) if isinstance(part, str) else part for part in way)


def _resolved(base: Origin | None, reference: Origin, depth: int) -> Iterator[Spelling]:
    """A reference that starts with a slash keeps only the host of its base."""
    for way in ways_of(reference, depth):
        text = written(way)
        for start in ways_of(base, depth) if base and not is_absolute(text) else [()]:
            known = written(start)
            if text.startswith("/") and is_absolute(known) and HOLE not in known:
                start = ("/".join(known.split("/")[:3]),)
            yield (*start, *way)
