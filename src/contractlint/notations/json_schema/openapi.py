"""The operations of an OpenAPI document: their bodies, parameters and responses."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from contractlint.core.errors import Unresolved, suggestion
from contractlint.notations.json_schema.parameters import parameters_shape
from contractlint.notations.json_schema.pointers import Placed, dereference, text_at
from contractlint.notations.json_schema.schemas import JSON_SCHEMA, SchemaReader, Usage
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Shape

OPERATION = re.compile(r"(?P<method>[A-Za-z]+) +(?P<route>/\S*)(?: +(?P<part>\S+))?")
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
_PARAMETER_PLACES = ("query", "path", "header", "cookie")


class Operations:
    def __init__(self, project: Project, top: Placed) -> None:
        self._project, self._top = project, top
        self._readers: dict[tuple[Usage, bool], SchemaReader] = {}

    @cached_property
    def _paths(self) -> dict[str, Placed]:
        paths = self._top.child("paths")
        if paths is None:
            return {}
        paths = dereference(self._project, paths)
        return {route: paths.at(node) for route, node in paths.node.entries.items() if route.startswith("/")}

    def fragments(self) -> Iterator[str]:
        """Each part of each operation that has a JSON shape."""
        for route in self._paths:
            for method, operation in self._methods(route).items():
                parameters = self._parameters(route, operation)
                if self._body(operation, parameters):
                    yield f"{method} {route}"
                if any(text_at(parameter.node, "in") == "query" for parameter in parameters):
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
            chosen = [parameter for parameter in parameters if text_at(parameter.node, "in") == part]
            if not chosen:
                raise Unresolved(f"`{method} {route}` has no {part} parameters", span)
            declaration = self._declare(
                name, operation, "request", lambda reader: parameters_shape(reader, span, chosen)
            )
            declaration.caseless = part == "header"
            return declaration
        if part == "form":
            form = self._form_schema(operation.child("requestBody"))
            if form is None:
                raise Unresolved(f"`{method} {route}` has no form as its body", span)
            return self._declare(name, form, "request", lambda reader: reader.shape(form))
        if part is None:
            body = self._body(operation, parameters)
            if body is None:
                hint = "Add `query` or a status code to name its parameters or a response."
                raise Unresolved(f"`{name}` has no JSON body", span, hint)
            return self._declare(name, body, "request", lambda reader: reader.shape(body))
        statuses = _responses(operation)
        response = self._json_schema(operation.child("responses", _covering(part, statuses)))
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
            reader = SchemaReader(self._project, usage, writing=writing)
            self._readers.setdefault((usage, writing), reader)
        reads, writes = (build(self._readers[usage, writing]) for writing in (False, True))
        return Declaration(name, at.node.key_span, JSON_SCHEMA, reads, writes)

    def _find(self, method: str, route: str) -> tuple[str, Placed]:
        alike = (path for path in self._paths if _without_names(path) == _without_names(route))
        for known in (route,) if route in self._paths else alike:
            if operation := self._methods(known).get(method):
                return known, operation
        others = [f"{verb} {path}" for path in self._paths for verb in self._methods(path)]
        hint = suggestion(f"{method} {route}", others)
        raise Unresolved(f"{self._top.node.span.source.path} has no operation `{method} {route}`{hint}")

    def _item(self, route: str) -> Placed:
        return dereference(self._project, self._paths[route])

    def _methods(self, route: str) -> dict[str, Placed]:
        item = self._item(route)
        entries = item.node.entries
        found = {method.upper(): entries[method] for method in _METHODS if method in entries}
        found |= entries["additionalOperations"].entries if "additionalOperations" in entries else {}
        return {method: dereference(self._project, item.at(node)) for method, node in found.items()}

    def _parameters(self, route: str, operation: Placed) -> list[Placed]:
        """An operation's own parameters replace those of its path."""
        found = {}
        for owner in (self._item(route), operation):
            for node in listed.items if (listed := owner.node.entries.get("parameters")) else ():
                parameter = dereference(self._project, owner.at(node))
                place, name = text_at(parameter.node, "in"), text_at(parameter.node, "name")
                found[place, name.lower() if place == "header" else name] = parameter
        return list(found.values())

    def _body(self, operation: Placed, parameters: list[Placed]) -> Placed | None:
        old_style = (parameter for parameter in parameters if text_at(parameter.node, "in") == "body")
        return self._json_schema(operation.child("requestBody") or next(old_style, None))

    def _form_schema(self, body: Placed | None) -> Placed | None:
        content = dereference(self._project, body).child("content") if body else None
        schemas = (content.child(name, "schema") for name in _FORMS if content)
        return next(filter(None, schemas), None)

    def _json_schema(self, holder: Placed | None) -> Placed | None:
        if holder is None:
            return None
        holder = dereference(self._project, holder)
        content = holder.child("content")
        if content is None:
            return holder.child("schema")
        media_types = [name for name in content.node.entries if "json" in name or name == "*/*"]
        for name in sorted(
            media_types, key=lambda name: name.partition(";")[0].strip() != "application/json"
        ):
            media = dereference(self._project, content.at(content.node.entries[name]))
            if schema := media.child("schema") or media.child("itemSchema"):
                return schema
        return None


def _covering(status: str, statuses: list[str]) -> str:
    """The response that applies to a status: its own, that of its range, or the default."""
    listed = {name.upper(): name for name in statuses}
    wider = (f"{status[0]}XX", "DEFAULT") if re.fullmatch(r"[1-5](\d\d|XX)", status.upper()) else ()
    return next((listed[name] for name in (status.upper(), *wider) if name in listed), status)


def _responses(operation: Placed) -> list[str]:
    responses = operation.node.entries.get("responses")
    return list(responses.entries) if responses else []


def _without_names(route: str) -> str:
    return re.sub(r"\{[^}/]*\}|:\w+", "{}", route).rstrip("/")
