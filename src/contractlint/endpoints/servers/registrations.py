"""What looks like a route in the text or the name of a file, whatever its framework or language is.

It gives no endpoint, since nothing here is proven. It only shows that a route may exist which was not read.
"""

import re
from typing import TypeAlias

from contractlint.endpoints.matching import HOLE, Segments, segments
from contractlint.languages.text_scans import scan

Registration: TypeAlias = tuple[int, int, str, str]
"""Its start and end, its method if it names one, and its path."""

_VERB = r"(?i:get|post|put|patch|delete)"
_PATH = r"""r?["'`](?P<path>[^"'`\s]*)["'`]"""
_ANNOTATION = re.compile(
    rf"(?:@|#?\[)(?:\w+(?:\.|::))*(?:Http|Request)?(?:(?P<verb>{_VERB})(?:Mapping)?|Mapping|Path|[Rr]oute)"
    rf"\(\s*(?:(?:value|path)\s*=\s*)?{_PATH}"
)
_CALL = re.compile(
    rf"(?:(?:\.|::)(?:add_|Map)?(?P<verb>{_VERB})|\.(?:add_route|HandleFunc|middlewares\.use))"
    rf"\(\s*{_PATH}\s*,"
)
_STARLETTE_ROUTE = re.compile(rf"\b(?:API)?Route\(\s*{_PATH}\s*,(?!\s*func\b)(?P<verb>)")
_COMPARISON = re.compile(
    rf"(?:(?i:url|path|pathname)\s*===?|\bcase)\s*{_PATH}(?P<verb>)(?![^;]{{0,200}}\bnext\()"
)
"""Middleware that only lets a path through does not answer it."""
_HANDLING = {
    ("req", "_req", "request", "_request", "ctx", "_ctx"): r"(?:: [\w.]+)?, ?_?(?:res|reply|response|next)\b",
    ("app", "router", "fastify"): rf"\.{_VERB}\(\s*./",
    ("Bun", "Deno"): r"\.serve\(",
    ("ipcMain",): r"\b",
    ("from", "import"): r" (?:aiohttp import web|aiohttp\.web|sanic|falcon|http\.server|starlette\.routing)",
    ("Route",): "::",
}
"""Some words, and what follows them in a file that handles requests."""
_HANDLES_REQUESTS = [
    *(re.compile(rf"{word}(?<!\w{word}){rest}") for words, rest in _HANDLING.items() for word in words),
    re.compile(r"\.(?:middlewares\.use\(|Map[A-Z]\w+\(|ResponseWriter(?<=http\.ResponseWriter))"),
    re.compile(r"""["'](?:@koa/router|koa-router|elysia|restify|itty-router|polka|h3|@oak/oak)["']"""),
]
"""Each starts with plain text. As one pattern, they would be tried at every character."""
_COMMENT = re.compile(r'^[ \t]*(?:/\*.*?\*/|(?://|#(?!\[))[^\n]*)|""".*?"""', re.M | re.S)
_PARAMETER = re.compile(r"[:$]\w*\??|<[^>]*>|\{[^}]*\}|\[[^\]]*\]")
_EXPORTS_HANDLER = re.compile(
    r"\b(?:define\w*E|e)ventHandler\(|\bcreate\w*FileRoute\(.*\b(?:handlers|methods)\b"
    r"|export (?:async )?(?:function|const) (?:loader|action|onRequest\w*|GET|POST|PUT|PATCH|DELETE|ALL)\b"
    r"|(?:export default|module\.exports =)[^(\n]*\(\s*_?req",
    re.S,
)
_END_OF_NAME = re.compile(rf"(?:/index|/route)?(?:\.(?P<verb>{_VERB}))?\.[cm]?[jt]sx?$")


@scan
def registrations(text: str) -> list[Registration]:
    """A client's call looks the same as a server's, so one counts only in a file that handles requests."""
    code = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    patterns = [_ANNOTATION]
    if any(sign.search(code) for sign in _HANDLES_REQUESTS):
        patterns += (_CALL, _STARLETTE_ROUTE, _COMPARISON)
    return [
        (*found.span(), (found["verb"] or "").upper(), _PARAMETER.sub(HOLE, found["path"]))
        for pattern in patterns
        for found in pattern.finditer(code)
        if "await " not in code[code.rfind("\n", 0, found.start()) + 1 : found.start()]
    ]


@scan
def exports_handler(text: str) -> bool:
    return bool(_EXPORTS_HANDLER.search(text))


def route_of_name(file: str) -> tuple[str, Segments] | None:
    """The method and the path that a name spells, as in `api/kites/[id].put.ts` or `api.kites.ts`."""
    end = _END_OF_NAME.search(file)
    if end is None:
        return None
    name = file[: end.start()].replace("+/", "/")  # Remix's flat routes mark a folder with a plus.
    return (end["verb"] or "").upper(), segments(_PARAMETER.sub(HOLE, name).replace(".", "/"))
