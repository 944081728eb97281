"""The operations of an OpenAPI document, as endpoints."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.endpoints.matching import RouteTree, identity, segments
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
    endpoints: list[Endpoint]
    """Without the base."""
    gaps: list[Gap]
    base: str
    """Its `basePath`, or the path that all its servers share."""
    hosts: list[str]

    def fitted_to(self, paths: Iterable[str]) -> list[Endpoint]:
        """A proxy may strip the base, so it counts only if that fits these paths no worse."""
        based = [replace(endpoint, path=join(self.base, endpoint.path)) for endpoint in self.endpoints]
        wanted = {identity(path) for path in paths}

        def fit(endpoints: list[Endpoint]) -> int:
            tree = RouteTree(endpoints)
            return sum(bool(tree.matches(None, path)) for path in wanted)

        is_stated_twice = len(wanted) and self.base and fit(self.endpoints) > fit(based)
        return self.endpoints if is_stated_twice else based


def documents_among(project: Project, paths: Iterable[str], named: Sequence[str] = ()) -> list[str]:
    """Only a file with a likely name is opened, unless a glob ends in its suffix."""
    is_named = any(glob.endswith(SUFFIXES) for glob in named)
    likely = (path for path in paths if path.endswith(SUFFIXES) and (is_named or _LIKELY_NAME.search(path)))
    found = paths_mentioning(project, likely, "openapi", "swagger")
    return [path for path in found if _VERSION.search(project.source(path).text)]


def read_document(project: Project, path: str) -> Document:
    require_file(project, path)
    root = load_document(project, path)
    if not openapi_version(root):
        raise Unreadable(f"{path} is not an OpenAPI document", root.span)
    servers = root.find("servers")
    urls = [_server_url(server) for server in servers.items] if servers else []
    bases = {_ORIGIN.sub("", url).rstrip("/") for url in urls} or {text_at(root, "basePath").rstrip("/")}
    hosts = [url.removesuffix(_ORIGIN.sub("", url)) for url in urls]
    hosts += [f"{scheme}://{host}" for scheme in ("http", "https") if (host := text_at(root, "host"))]
    found = list(_operations(project, root))
    return Document(
        [entry for entry in found if isinstance(entry, Endpoint)],
        [entry for entry in found if isinstance(entry, Gap)],
        bases.pop() if len(bases) == 1 else "",
        hosts,
    )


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


def _operations(project: Project, root: Node) -> Iterator[Endpoint | Gap]:
    paths = root.find("paths")
    for route, node in dereference(project, Placed(paths, root)).node.entries.items() if paths else ():
        if route.startswith("x-"):
            continue
        try:
            item = dereference(project, Placed(node, root)).node
        except InputError as error:
            yield Gap(error.span or node.span, error.message, route)
            continue
        entries = {
            key: value for key, value in (item.entries | node.entries).items() if key.upper() in METHODS
        }
        further = item.find("additionalOperations")
        for method, operation in (entries | (further.entries if further else {})).items():
            read_exchange = partial(_exchange, project, root, f"{method.upper()} {route}", operation)
            path = "/" + "/".join(segments(route.partition("#")[0]))
            yield Endpoint(
                method.upper(), path, operation.key_span, "OpenAPI", True, True, read_exchange=read_exchange
            )


def _exchange(project: Project, root: Node, name: str, operation: Node) -> Exchange:
    def part(suffix: str) -> Declaration | None:
        try:
            return read(project, Reference(root.span.source.path, f"{name} {suffix}".strip())).declaration
        except Unresolved:
            return None

    responses = operation.find("responses")
    statuses = sorted(status for status in (responses.entries if responses else ()) if status.startswith("2"))
    status = statuses[0] if statuses else "200"
    return Exchange(
        query=part("query") or nothing(operation.key_span),
        body=part(""),
        response=part(status) if statuses else None,
        status=int(status) if status.isdigit() else 200,
    )


def _server_url(server: Node) -> str:
    return re.sub(
        r"\{(.*?)\}", lambda name: text_at(server, "variables", name[1], "default"), text_at(server, "url")
    )
