"""`as: routes`: the set of `METHOD /path` that code, an OpenAPI document or a Markdown table declares."""

import posixpath
from collections.abc import Iterator

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.endpoints.matching import is_rest, segments
from contractlint.endpoints.model import ANY_METHOD, INVOKE, Endpoint, Gap, Placement
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.servers import openapi
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.ir.form import Definition
from contractlint.languages.table import language_of, open_module
from contractlint.notations.references import Found, Reference
from contractlint.notations.routes import tables
from contractlint.notations.routes.model import Entry, Route, route_list
from contractlint.notations.routes.model import Gap as UnreadRoutes
from contractlint.notations.table import READERS
from contractlint.project.checkout import Project

_KNOWN = "Routes are read from OpenAPI, Markdown tables, and the servers that `contractlint endpoints` lists."


def read_routes(project: Project, reference: Reference) -> Found:
    path, base = reference.path, ""
    entries: list[Entry]
    if language_of(path):
        entries = list(_in_code(project, reference))
    elif path.lower().endswith(READERS["markdown"]):
        entries = list(tables.routes(project, reference))
    elif path.lower().endswith(READERS["json_schema.reader"]):
        if reference.fragment not in ("", "/paths", "paths"):
            raise Unresolved(f"`as: routes` takes the whole of {path}; remove `#{reference.fragment}`")
        document = openapi.read_document(project, path)
        base = "" if reference.prefix else document.base
        entries = [Route(one.method, one.path, one.span) for one in document.under(base)]
        entries += (UnreadRoutes(gap.span, gap.reason, prefix=base + gap.prefix) for gap in document.gaps)
    else:
        raise Unreadable(f"the routes of {path} cannot be read", help=_KNOWN)
    fragment = f"#{reference.fragment}" * bool(reference.fragment)
    if not entries:
        raise Unresolved(f"no routes were found in {path}{fragment}", help=_KNOWN)
    return Found(route_list(posixpath.basename(path) + fragment, entries, reference.prefix, base))


def served_around(project: Project, file: str) -> list[Endpoint | Gap]:
    """All that the servers in the language of this file serve."""
    known = project.service(_served)
    language, scope = language_of(file), project.service(Scope)
    suffixes = language.suffixes if language else ()
    files = {file, *(path for path in scope.files(["**"]) if path.endswith(suffixes))}
    key = frozenset(files)
    if key not in known:
        open_module(
            project, file
        ).outline()  # A syntax error is reported as such, and not as a lack of routes.
        known[key] = list(find_endpoints(project, sorted(files)))
    return known[key]


def _served(_: Project) -> dict[frozenset[str], list[Endpoint | Gap]]:
    return {}


def _in_code(project: Project, reference: Reference) -> Iterator[Entry]:
    """A path starts at the outermost router that the reference holds, without what mounts that one."""
    within = _extent(project, reference)
    for entry in served_around(project, reference.path):
        router = next((router for router in entry.routers if _is_made_in(router, within)), None)
        if router is None and not _holds(within, entry.span):
            continue
        router = router or (entry.routers[-1] if entry.routers else None)
        full = entry.prefix if isinstance(entry, Gap) else entry.path
        path = "/" + "/".join(segments(full)[len(segments(router.above)) if router else 0 :])
        if isinstance(entry, Gap):
            if entry.serves != "files" and not entry.is_possible:
                yield UnreadRoutes(entry.span, entry.reason, prefix=path)
        elif not _answers_the_rest(entry, path) and entry.method != INVOKE:
            yield Route(entry.method, path, entry.span, is_spelled=True)


def _extent(project: Project, reference: Reference) -> Span:
    module = open_module(project, reference.path)
    whole = module.source.span(0, len(module.source.text))
    if not reference.fragment:
        return whole
    named = {definition.name: definition for definition in module.outline() if definition.name}
    found = named.get(reference.fragment) or module.member(reference.fragment)
    if isinstance(found, Definition):
        return found.extent
    raise Unresolved(f"{reference.path} has no `{reference.fragment}`{suggestion(reference.fragment, named)}")


def _is_made_in(router: Placement, within: Span) -> bool:
    return any(_holds(within, span) for span in router.made_at)


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source.path == inner.source.path and outer.start <= inner.start <= outer.end


def _answers_the_rest(endpoint: Endpoint, path: str) -> bool:
    """The answer for an unknown path or a preflight request is not a route."""
    return endpoint.method in (ANY_METHOD, "OPTIONS") and [*map(is_rest, segments(path))] == [True]
