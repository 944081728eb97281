"""The operations of an OpenAPI document: their bodies, parameters and responses."""

import re
from collections.abc import Callable, Iterator

from contractlint.core.errors import Unresolved, suggestion
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.dialects import dialect_of
from contractlint.notations.json_schema.pointers import Placed, dereference, text_at
from contractlint.notations.json_schema.scalars import flag
from contractlint.notations.json_schema.schemas import JSON_SCHEMA, SchemaReader, Usage
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Object, Shape

OPERATION = re.compile(r"(?P<method>[A-Za-z]+) +(?P<route>/\S*)(?: +(?P<part>\S+))?")
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_PARAMETER_PLACES = ("query", "path", "header", "cookie")


class Operations:
    def __init__(self, project: Project, root: Node) -> None:
        self._project, self._root = project, root
        self._readers: dict[tuple[Usage, bool], SchemaReader] = {}
        paths = root.entries.get("paths")
        self._paths = paths.entries if paths else {}

    def fragments(self) -> Iterator[str]:
        """Each part of each operation that has a JSON shape."""
        for route in self._paths:
            for method, operation in self._methods(route).items():
                parameters = self._parameters(route, operation)
                if self._body(operation, parameters):
                    yield f"{method} {route}"
                if any(text_at(each.node, "in") == "query" for each in parameters):
                    yield f"{method} {route} query"
                for status in _responses(operation):
                    if self._json_schema(operation.child("responses", status)):
                        yield f"{method} {route} {status}"

    def declaration(self, method: str, route: str, part: str | None) -> Declaration:
        name = " ".join(filter(None, (method.upper(), route, part)))
        route, operation = self._find(method.upper(), route)
        parameters = self._parameters(route, operation)
        span = operation.node.key_span
        if part in _PARAMETER_PLACES:
            chosen = [each for each in parameters if text_at(each.node, "in") == part]
            if not chosen:
                raise Unresolved(f"`{method} {route}` has no {part} parameters", span)
            return self._declare(
                name, operation, "request", lambda reader: self._as_object(reader, operation, chosen)
            )
        if part is None:
            body = self._body(operation, parameters)
            if body is None:
                hint = "Add `query` or a status code to name its parameters or a response."
                raise Unresolved(f"`{name}` has no JSON body", span, hint)
            return self._declare(name, body, "request", lambda reader: reader.shape(body))
        statuses = _responses(operation)
        status = next((each for each in statuses if each.upper() in (part.upper(), f"{part[0]}XX")), part)
        response = self._json_schema(operation.child("responses", part if part in statuses else status))
        if response is None:
            listed = ", ".join(statuses) or "none"
            raise Unresolved(
                f"`{method} {route}` has no JSON response `{part}`; its responses: {listed}", span
            )
        return self._declare(name, response, "response", lambda reader: reader.shape(response))

    def _declare(
        self, name: str, at: Placed, usage: Usage, build: Callable[[SchemaReader], Shape]
    ) -> Declaration:
        for writing in (False, True):
            reader = SchemaReader(self._project, dialect_of(self._root), usage, writing=writing)
            self._readers.setdefault((usage, writing), reader)
        reads, writes = (build(self._readers[usage, writing]) for writing in (False, True))
        return Declaration(name, at.node.key_span, JSON_SCHEMA, reads, writes)

    def _find(self, method: str, route: str) -> tuple[str, Placed]:
        alike = (each for each in self._paths if _without_names(each) == _without_names(route))
        for known in (route,) if route in self._paths else alike:
            if operation := self._methods(known).get(method):
                return known, operation
        others = [f"{each} {path}" for path in self._paths for each in self._methods(path)]
        hint = suggestion(f"{method} {route}", others)
        raise Unresolved(f"{self._root.span.source.path} has no operation `{method} {route}`{hint}")

    def _item(self, route: str) -> Placed:
        return dereference(self._project, Placed(self._paths[route], self._root))

    def _methods(self, route: str) -> dict[str, Placed]:
        item = self._item(route)
        entries = item.node.entries
        found = {method.upper(): entries[method] for method in _METHODS if method in entries}
        found |= entries["additionalOperations"].entries if "additionalOperations" in entries else {}
        return {method: dereference(self._project, Placed(node, item.root)) for method, node in found.items()}

    def _parameters(self, route: str, operation: Placed) -> list[Placed]:
        """An operation's own parameters replace those of its path."""
        found = {}
        for owner in (self._item(route), operation):
            for node in listed.items if (listed := owner.node.entries.get("parameters")) else ():
                parameter = dereference(self._project, Placed(node, owner.root))
                found[text_at(parameter.node, "in"), text_at(parameter.node, "name")] = parameter
        return list(found.values())

    def _body(self, operation: Placed, parameters: list[Placed]) -> Placed | None:
        old_style = (each for each in parameters if text_at(each.node, "in") == "body")
        return self._json_schema(operation.child("requestBody") or next(old_style, None))

    def _json_schema(self, holder: Placed | None) -> Placed | None:
        if holder is None:
            return None
        holder = dereference(self._project, holder)
        content = holder.child("content")
        if content is None:
            return holder.child("schema")
        media_types = [name for name in content.node.entries if "json" in name or name == "*/*"]
        for name in sorted(media_types, key=lambda each: not each.startswith("application/json")):
            media = dereference(self._project, Placed(content.node.entries[name], content.root))
            if schema := media.child("schema") or media.child("itemSchema"):
                return schema
        return None

    def _as_object(self, reader: SchemaReader, operation: Placed, parameters: list[Placed]) -> Shape:
        fields = {}
        for parameter in parameters:
            node = parameter.node
            name = text_at(node, "name")
            # In 2.0 a parameter is its own schema.
            field = reader.field(
                name, self._json_schema(parameter) or parameter, optional=not flag(node, "required")
            )
            field.span = node.entries.get("name", node).span
            field.doc = text_at(node, "description") or field.doc
            fields[name] = field
        return Object(operation.node.key_span, fields)


def _responses(operation: Placed) -> list[str]:
    responses = operation.node.entries.get("responses")
    return list(responses.entries) if responses else []


def _without_names(route: str) -> str:
    return re.sub(r"\{[^}/]*\}|:\w+", "{}", route).rstrip("/")
