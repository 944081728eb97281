"""Route patterns as OpenAPI spells them, and the strings that code gives for them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import excerpt
from contractlint.endpoints.model import Gap
from contractlint.endpoints.servers.scripts.options import flattened
from contractlint.evaluate.origins.queries import holes, is_from_under, spellings
from contractlint.evaluate.origins.values import Origin

REST = "{*rest}"
_MAX_VARIANTS = 64
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_BRACES = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_TOKEN = (
    r"\\(?P<escaped>.)|(?P<colon>::)"
    r"|(?P<lead>[/.]?):(?P<name>[\w$]+|\"[^\"]+\")(?P<limit>LIMIT)?(?P<count>[?*+]?)"
    r"|(?P<star>\*(?P<rest>\w*)|\(\.?\*\))"
    rf"|(?P<group>{_GROUP})(?P<maybe>\??)|(?P<braces>{_BRACES})|(?P<other>.)"
)
_TOKENS = {
    "express": re.compile(_TOKEN.replace("LIMIT", _GROUP)),
    "hono": re.compile(_TOKEN.replace("LIMIT", _BRACES)),
}
_WORDS = re.compile(r"[\w/.-]+(?:\|[\w/.-]+)*")
_TAKES_SLASHES = re.compile(r"[({](?:\.[*+]|\*)")
_ENVIRONMENT = ("process.env.", "Bun.env.", "Deno.env.")


class Patterns(Struct):
    """What one argument says of paths."""

    known: list[str] = []
    gaps: list[Gap] = []
    after_base: list[str] = []
    """Those that follow a base which is set when the server is deployed."""


def patterns_of(given: Origin | None) -> Patterns:
    """A setting that has a default, as in `process.env.BASE ?? "/api"`, is taken to be that default."""
    found = Patterns()
    for origin in flattened(given):
        if plain := _plain_expression(origin.span.text):
            found.known.append(plain)
            continue
        ways = spellings(origin)
        known = ["".join(map(str, way)) for way in ways if not holes(way)]
        found.known += known
        for way in filter(holes, ways):
            is_setting = all(map(_is_setting, holes(way)))
            if known and is_setting:
                continue
            if is_setting and not holes(way[1:]):
                found.after_base.append("".join(map(str, way[1:])))
            else:
                start = way[0].rpartition("/")[0] if isinstance(way[0], str) else ""
                reason = f"this path depends on {excerpt(holes(way)[0].span)}, which is not known"
                end = way[-1] if isinstance(way[-1], str) and re.fullmatch(r"(?:/[\w-]+)+", way[-1]) else ""
                found.gaps.append(Gap(origin.span, reason, spelled(start)[0], suffix=end))
    return found


def _is_setting(hole: Origin) -> bool:
    return is_from_under(hole, *_ENVIRONMENT)


def _plain_expression(text: str) -> str | None:
    """A regular expression that only spells a path, or that takes every path, as a pattern."""
    found = re.fullmatch(r"/(.+)/[a-z]*", text)
    if found is None:
        return None
    body = found[1].removeprefix("^").removesuffix("$").replace("\\/", "/").removesuffix("/?")
    body = re.sub(r"\(\?!.*\)(?=\.\*)", "", body).replace("(.*)", "*").replace(".*", "*")
    return body if re.fullmatch(rf"(?:[\w/*-]|\\\.|{_GROUP})+", body) else None


def spelled(pattern: str, syntax: str = "express") -> list[str]:
    """One path for each choice of its optional parts. Express 4 and 5, Fastify and Nest share a syntax."""
    paths = [""]
    for token in _TOKENS[syntax].finditer(pattern):
        choices = list(_choices(token, syntax))
        paths = [path + choice for path in paths for choice in choices][:_MAX_VARIANTS]
    return list(dict.fromkeys(paths))


def _choices(token: re.Match[str], syntax: str) -> Iterator[str]:
    if token["name"]:
        takes_slashes = token["count"] in ("*", "+") or _TAKES_SLASHES.match(token["limit"] or "")
        yield from [""] * (token["count"] in ("?", "*"))
        yield f"{token['lead']}{{{'*' * bool(takes_slashes)}{token['name'].strip(chr(34))}}}"
    elif token["star"]:
        is_last = not token.string[token.end() :].strip("/")
        yield f"{{*{token['rest']}}}" if token["rest"] else REST if is_last else "{any}"
    elif token["group"]:
        inner = token["group"][1:-1].removeprefix("?:")
        yield from [""] * bool(token["maybe"])
        yield from inner.split("|") if _WORDS.fullmatch(inner) else ["{part}"]
    elif token["braces"]:
        yield from ("", *spelled(token["braces"][1:-1], syntax))
    else:
        yield ":" if token["colon"] else token["escaped"] or token["other"].strip("?")


def takes_every_path(pattern: str) -> bool:
    return re.fullmatch(r"/?(?:\{/?\*\w+\}|\*\w*|\(\.?\*\))", pattern) is not None
