"""The operations of an OpenAPI document, as endpoints."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.endpoints.matching import RouteTree, identity
from contractlint.endpoints.model import METHODS, Endpoint, Exchange, Gap
from contractlint.endpoints.payloads import nothing
from contractlint.endpoints.servers.routers import join
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.table import language_of
from contractlint.notations.json_schema.dialects import openapi_version
from contractlint.notations.json_schema.pointers import Placed, dereference, text_at
from contractlint.notations.references import Reference
from contractlint.notations.table import read, require_file
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration

SUFFIXES = (".json", ".yaml", ".yml")
_LIKELY_NAME = re.compile(r"api|swagger|spec|oas|schema|contract", re.IGNORECASE)
_VERSION = re.compile(r"""(?:^|[{,]\s*)["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]\.""", re.MULTILINE)
_ORIGIN = re.compile(r"^(?:[^/]*//)?[^/]*")
_ENFORCERS = ("express-openapi-validator", "openapi-backend", "fastify-openapi-glue", "OapiRequestValidator")
"""Libraries that hold each request to a document at run time."""


class Document(Struct):
    operations: dict[Endpoint, str | None]
    """Without any base. Each has the path of its own servers, if it names any."""
    gaps: list[Gap]
    base: str
    """Its `basePath`, or the path that all its servers share."""
    hosts: list[str]

    def under(self, base: str) -> list[Endpoint]:
        return [
            replace(endpoint, path=join(base if own is None else own, endpoint.path))
            for endpoint, own in self.operations.items()
        ]

    def fitted_to(self, paths: Iterable[str]) -> list[Endpoint]:
        """A proxy may strip the base, so it counts only if that fits these paths no worse."""
        wanted = {identity(path) for path in paths}

        def fit(endpoints: list[Endpoint]) -> int:
            tree = RouteTree(endpoints)
            return sum(bool(tree.matches(None, path)) for path in wanted)

        return max(map(self.under, dict.fromkeys((self.base, ""))), key=fit)


def documents_among(project: Project, paths: Iterable[str], named: Sequence[str] = ()) -> list[str]:
    """Only a file with a likely name is opened, unless a glob ends in its suffix."""
    is_named = any(glob.endswith(SUFFIXES) for glob in named)
    likely = (path for path in paths if path.endswith(SUFFIXES) and (is_named or _LIKELY_NAME.search(path)))
    found = paths_mentioning(project, likely, "openapi", "swagger")
    return [path for path in found if _VERSION.search(project.source(path).text)]


def read_document(project: Project, path: str) -> Document:
    require_file(project, path)
    root = load_document(project, path)
    if not openapi_version(root) and not root.find("paths"):
        raise Unreadable(f"{path} is not an OpenAPI document", root.span)
    hosts = [url.removesuffix(_ORIGIN.sub("", url)) for url in _server_urls(root)]
    hosts += [f"{scheme}://{host}" for scheme in ("http", "https") if (host := text_at(root, "host"))]
    base = _shared_path(root)
    document = Document({}, [], text_at(root, "basePath").rstrip("/") if base is None else base, hosts)
    paths = root.find("paths")
    for route, node in dereference(project, Placed(paths, root)).node.entries.items() if paths else ():
        if not route.startswith("x-"):
            _add_path(project, document, route, Placed(node, root))
    return document


def enforced_operations(
    project: Project, paths: Sequence[str], endpoints: Sequence[Endpoint]
) -> dict[Endpoint, Endpoint]:
    """For each endpoint in code, the operation that its server checks requests against."""
    code = paths_mentioning(project, filter(language_of, paths), *_ENFORCERS)
    texts = [project.source(path).text for path in code]
    operations: dict[tuple[str, tuple[str, ...]], Endpoint] = {}
    for path in documents_among(project, project.files) if texts else ():
        if any(posixpath.basename(path) in text for text in texts):
            with suppress(InputError):
                fitted = read_document(project, path).fitted_to(endpoint.path for endpoint in endpoints)
                operations |= {(one.method, identity(one.path)): one for one in fitted}
    keys = {endpoint: (endpoint.method, identity(endpoint.path)) for endpoint in endpoints}
    return {endpoint: operations[key] for endpoint, key in keys.items() if key in operations}


def _add_path(project: Project, document: Document, route: str, placed: Placed) -> None:
    try:
        item = dereference(project, placed).node
    except InputError as error:
        document.gaps.append(Gap(error.span or placed.node.span, error.message, route))
        return
    entries = item.entries | placed.node.entries
    operations = {key: node for key, node in entries.items() if key.upper() in METHODS}
    if further := item.find("additionalOperations"):
        operations |= further.entries
    path = join("", route.partition("#")[0])
    for method, operation in operations.items():
        read_exchange = partial(_exchange, project, f"{method.upper()} {route}", placed.node, operation)
        endpoint = Endpoint(
            method.upper(),
            path,
            operation.key_span,
            "OpenAPI",
            from_document=True,
            read_exchange=read_exchange,
        )
        own = (_shared_path(holder) for holder in (operation, item))
        document.operations[endpoint] = next((base for base in own if base is not None), None)


def _exchange(project: Project, name: str, item: Node, operation: Node) -> Exchange:
    def part(suffix: str) -> Declaration | None:
        try:
            return read(project, Reference(item.span.source.path, f"{name} {suffix}".strip())).declaration
        except Unresolved:
            return None

    responses = operation.find("responses")
    statuses = sorted(status for status in (responses.entries if responses else ()) if status.startswith("2"))
    status = statuses[0] if statuses else "200"
    body = part("")
    form = None if body else part("form")
    return Exchange(
        query=part("query") or nothing(operation.key_span),
        body=body or form,
        encoding="form" if form else "json",
        response=part(status) if statuses else None,
        status=int(status) if status.isdigit() else 200,
    )


def _shared_path(holder: Node) -> str | None:
    """The path that all its servers have. None if it names no server."""
    bases = {_ORIGIN.sub("", url).rstrip("/") for url in _server_urls(holder)}
    return None if not bases else bases.pop() if len(bases) == 1 else ""


def _server_urls(holder: Node) -> list[str]:
    servers = holder.find("servers")
    return [_server_url(server) for server in servers.items] if servers else []


def _server_url(server: Node) -> str:
    return re.sub(
        r"\{(.*?)\}", lambda name: text_at(server, "variables", name[1], "default"), text_at(server, "url")
    )
