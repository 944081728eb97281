"""The keys of the query that a server may read before a request reaches its handler.

Which middleware runs for a route is not worked out: a key that any of it reads counts as read.
"""

import re
from collections.abc import Collection

from contractlint.core.source import Span
from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.naming import definition_at
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import COMPONENT_SUFFIXES
from contractlint.languages.table import Language, language_of
from contractlint.project.checkout import Project

_PAGES = (*COMPONENT_SUFFIXES, ".jsx", ".tsx")
"""What these read is the address of the page."""
_READ = (
    r"(?:\b(?:query_params|args|values|GET|searchParams|query)\??(?:\.get\(|\.|\.?\[|\()"
    r"|\bfromUrlQueryParameter\()\s*['\"]?"
)
_IS_MIDDLEWARE = re.compile(
    r"@\w+\.(?:middleware|before_(?:app_)?request)\b|\bcanActivate\(|Middleware\w*\):"
    r"|\b(?:call_next|get_response)\(|@(?:functools\.)?wraps\("
)
_NAME = re.compile(
    r"(?i)middleware|guard|interceptor|auth(?!ors?(?![a-z]))|permission|security|hooks\.server"
)
_HELPER = re.compile(r"(?i)token|api_?key|current_?user|tenant")


def is_read_by_middleware(project: Project, endpoint: Endpoint, key: str, routes: Collection[Span]) -> bool:
    """`routes` are the places of all endpoints, whose handlers read their keys only for themselves."""
    own = endpoint.span.source.path
    kin = project.service(_server_files).get((language_of(own), project.service(Scope).package_of(own)), ())
    read = re.compile(rf"{_READ}{re.escape(key)}(?![\w-])")
    sources = map(project.source, paths_mentioning(project, kin, key))
    places = (source.span(*found.span()) for source in sources for found in read.finditer(source.text))
    return any(_is_in_middleware(project, place, routes) for place in places)


def _server_files(project: Project) -> dict[tuple[Language | None, str], list[str]]:
    """By language and package."""
    scope = project.service(Scope)
    files: dict[tuple[Language | None, str], list[str]] = {}
    for path in project.files:
        if scope.is_product(path) and not path.endswith(_PAGES):
            files.setdefault((language_of(path), scope.package_of(path)), []).append(path)
    return files


def _is_in_middleware(project: Project, place: Span, routes: Collection[Span]) -> bool:
    path = place.source.path
    beside = [route for route in routes if route.source.path == path]
    if place.text.startswith("fromUrl") or (not beside and _NAME.search(path)):
        return True
    around = definition_at(project, place)
    if around is None or any(around.extent.holds(route) for route in beside):
        return False
    return bool(
        _IS_MIDDLEWARE.search(around.extent.text) or _NAME.search(around.name) or _HELPER.search(around.name)
    )
