"""Reads a reference, which may name an endpoint in code: `api/main.py#POST /orders`, `… query`, `… 200`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.languages.table import language_of
from contractlint.notations import table
from contractlint.notations.references import Found, Reference
from contractlint.project.checkout import Project

if TYPE_CHECKING:
    from contractlint.endpoints.model import Endpoint


def read(project: Project, reference: Reference) -> Found:
    """Any other reference goes to the reader of its notation, and pays for none of this package."""
    method, _, rest = reference.fragment.partition(" ")
    is_endpoint = (
        bool(language_of(reference.path))
        and method.isalpha()
        and (rest.lstrip().startswith("/") or (method in ("INVOKE", "TOOL") and bool(rest)))
    )
    if reference.match is not None or not (is_endpoint or reference.as_ == "routes"):
        return table.read(project, reference)
    table.require_file(project, reference.path)
    if reference.as_ == "routes":
        from contractlint.endpoints.route_lists import read_routes

        return read_routes(project, reference)
    path, *part = rest.split(maxsplit=1)
    return _part(_endpoint(project, reference.path, method.upper(), path), "".join(part))


def _endpoint(project: Project, file: str, method: str, path: str) -> "Endpoint":
    """The file may be the one that registers the endpoint, or any that mounts its router."""
    from contractlint.endpoints.matching import identity
    from contractlint.endpoints.model import ANY_METHOD, TOOL, Endpoint
    from contractlint.endpoints.route_lists import served_around
    from contractlint.endpoints.scope import Scope
    from contractlint.endpoints.tools import Tools

    if method == TOOL:
        served: Sequence[object] = Tools(project, project.service(Scope).files(["**"])).all
    else:
        served = served_around(project, file)
    found = [entry for entry in served if isinstance(entry, Endpoint)]
    own = [endpoint for endpoint in found if _is_in(endpoint, file)]
    for wanted in (method, ANY_METHOD):
        for endpoint in own:
            if endpoint.method == wanted and identity(endpoint.path) == identity(path):
                return endpoint
    hint = suggestion(f"{method} {path}", [f"{endpoint.method} {endpoint.path}" for endpoint in own], 0.5)
    advice = "Give the full path; `contractlint endpoints` lists them."
    raise Unresolved(f"{file} has no endpoint `{method} {path}`{hint}", help=advice)


def _is_in(endpoint: "Endpoint", file: str) -> bool:
    places = [endpoint.span, *(span for router in endpoint.routers for span in router.made_at)]
    return any(span.source.path == file for span in places)


def _part(endpoint: "Endpoint", part: str) -> Found:
    from msgspec.structs import replace

    from contractlint.endpoints.contents import is_nothing

    name, exchange = f"{endpoint.method} {endpoint.path}", endpoint.exchange
    statuses: Sequence[str] = (str(exchange.status), "2XX", "2xx")
    if part not in ("", "query", *statuses):
        raise Unresolved(
            f"`{name}` has no part `{part}`; it has `query` and `{exchange.status}`", endpoint.span
        )
    what = "body" if not part else "query" if part == "query" else "response"
    declaration = {"body": exchange.body, "query": exchange.query, "response": exchange.response}[what]
    if declaration is None:
        advice = "State its type in the handler, or name the declaration itself."
        raise Unreadable(f"the {what} of `{name}` is not known from its code", endpoint.span, advice)
    if is_nothing(declaration) and what != "response":
        hint = "Add `query` or a status code to name its parameters or its response." * (what == "body")
        raise Unresolved(f"`{name}` has no {what}", endpoint.span, hint)
    return Found(replace(declaration, name=f"{name} {part}".strip()))
