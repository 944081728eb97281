"""The routes of an OpenAPI document."""

import re
from collections.abc import Iterator

from contractlint.core.errors import InputError, Unresolved
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.pointers import Placed, dereference, text_at
from contractlint.notations.references import Reference
from contractlint.notations.routes.model import METHODS, Entry, Route
from contractlint.project.checkout import Project
from contractlint.shapes.model import unknown

_ORIGIN = re.compile(r"^(?:[^/]*//)?[^/]*")


def routes(project: Project, reference: Reference) -> Iterator[Entry]:
    if reference.fragment not in ("", "/paths", "paths"):
        raise Unresolved(f"`as: routes` takes the whole of {reference.path}; remove `#{reference.fragment}`")
    root = load_document(project, reference.path)
    paths = root.find("paths")
    for path, node in dereference(project, Placed(paths, root)).node.entries.items() if paths else ():
        if path.startswith("x-"):
            continue
        try:
            item = dereference(project, Placed(node, root)).node
        except InputError as error:
            yield unknown(error, node.span)
            continue
        operations = {
            key: each for key, each in (item.entries | node.entries).items() if key.upper() in METHODS
        }
        extra = item.find("additionalOperations")
        for method, operation in (operations | (extra.entries if extra else {})).items():
            yield Route(method, path.partition("#")[0], operation.key_span)


def base_path(project: Project, path: str) -> str:
    """What the document puts before every path: its `basePath`, or the path that all its servers share."""
    root = load_document(project, path)
    servers = root.find("servers")
    bases = {_server_path(server) for server in servers.items} if servers else {text_at(root, "basePath")}
    return bases.pop().rstrip("/") if len(bases) == 1 else ""


def _server_path(server: Node) -> str:
    url = re.sub(
        r"\{(.*?)\}", lambda name: text_at(server, "variables", name[1], "default"), text_at(server, "url")
    )
    return _ORIGIN.sub("", url).rstrip("/")
