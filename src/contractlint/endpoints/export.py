"""Writes endpoints as an OpenAPI 3.1 document."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from contractlint.documents.nodes import Json
from contractlint.endpoints.contents import is_nothing
from contractlint.endpoints.matching import identity, is_catch_all
from contractlint.endpoints.model import ANY_METHOD, Endpoint
from contractlint.project.checkout import Project
from contractlint.shapes.export import to_json_schema
from contractlint.shapes.model import Object, Shape
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot, slot_of

_USUAL_METHODS = ("get", "post", "put", "patch", "delete")
_METHODS = (*_USUAL_METHODS, "head", "options", "trace")
_MEDIA_TYPES = {"json": "application/json", "form": "multipart/form-data"}
_PARAMETER = re.compile(r"\{([^{}]*)\}")
_NO_CONTENT = 204
_NOT_SCHEMAS = ("default", "const", "enum", "properties")
"""What is under these keywords is not a schema itself, so a `$ref` right there is only a key."""


def openapi_document(project: Project, endpoints: Iterable[Endpoint]) -> dict[str, Any]:
    """Commands, and routers that nothing mounts, have no path that OpenAPI could state."""
    schemas = _Schemas()
    paths: dict[str, dict[str, Any]] = {}
    spellings: dict[tuple[str, ...], str] = {}
    served = (endpoint for endpoint in endpoints if endpoint.is_mounted and not is_catch_all(endpoint))
    for endpoint in sorted(served, key=lambda endpoint: (endpoint.path, endpoint.method == ANY_METHOD)):
        methods = _USUAL_METHODS if endpoint.method == ANY_METHOD else [endpoint.method.lower()]
        for method in (method for method in methods if method in _METHODS):
            # OpenAPI forbids two paths that differ only in the names of their parameters.
            path = spellings.setdefault(identity(endpoint.path), _spelled(endpoint.path))
            if method not in paths.setdefault(path, {}):
                paths[path][method] = _operation(endpoint, path, schemas)
    info = {"title": os.path.basename(project.root), "version": "0"}
    return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": schemas.named}}


class _Schemas:
    def __init__(self) -> None:
        self.named: dict[str, Json] = {}

    def of(self, slot: Slot) -> Json:
        """What the schema shares or recurses into moves to the document's components."""
        schema, _ = to_json_schema(slot)
        del schema["$schema"]
        definitions = schema.pop("$defs", {})
        attempt = 1
        while True:
            suffix = f"-{attempt}" if attempt > 1 else ""
            moved = {name + suffix: _repointed(inner, suffix) for name, inner in definitions.items()}
            if all(self.named.get(name, inner) == inner for name, inner in moved.items()):
                self.named |= moved
                return _repointed(schema, suffix)
            attempt += 1

    def content(self, shape: Shape, media_type: str) -> Json:
        return {media_type: {"schema": self.of(Slot(shape, shape.span))}}


def _repointed(schema: Json, suffix: str) -> Json:
    if isinstance(schema, list):
        return [_repointed(item, suffix) for item in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {
        key: value if key in _NOT_SCHEMAS else _repointed(value, suffix) for key, value in schema.items()
    }
    if isinstance(fields := schema.get("properties"), dict):
        inner["properties"] = {name: _repointed(field, suffix) for name, field in fields.items()}
    if isinstance(target := schema.get("$ref"), str):
        inner["$ref"] = target.replace("#/$defs/", "#/components/schemas/") + suffix
    return inner


def _spelled(path: str) -> str:
    """Each parameter gets a name of its own."""
    taken: list[str] = []

    def name(found: re.Match[str]) -> str:
        wanted = found[1].strip("*") or "parameter"
        taken.append(f"{wanted}{len(taken) + 1}" if wanted in taken else wanted)
        return f"{{{taken[-1]}}}"

    return _PARAMETER.sub(name, path)


def _operation(endpoint: Endpoint, path: str, schemas: _Schemas) -> Json:
    exchange = endpoint.exchange
    operation: dict[str, Json] = {}
    if parameters := list(_parameters(endpoint, path, schemas)):
        operation["parameters"] = parameters
    if exchange.body and not is_nothing(exchange.body):
        is_required = "null" not in normalize(exchange.body.reads).kinds
        content = schemas.content(exchange.body.reads, _MEDIA_TYPES[exchange.encoding])
        operation["requestBody"] = {"required": is_required, "content": content}
    response: dict[str, Json] = {"description": "Success"}
    if exchange.response and exchange.status != _NO_CONTENT:
        response["content"] = schemas.content(exchange.response.writes, _MEDIA_TYPES["json"])
    return operation | {"responses": {str(exchange.status): response}}


def _parameters(endpoint: Endpoint, path: str, schemas: _Schemas) -> Iterator[Json]:
    for name in _PARAMETER.findall(path):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
    query = endpoint.exchange.query
    records = normalize(query.reads).shapes(Object) if query else []
    for name, field in {name: field for record in records for name, field in record.fields.items()}.items():
        yield {
            "name": name,
            "in": "query",
            "required": not field.optional,
            "schema": schemas.of(slot_of(field)),
        }
