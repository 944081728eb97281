"""References into JSON, YAML and TOML files."""

import posixpath
import re

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.dialects import dialect_of, openapi_version
from contractlint.notations.json_schema.openapi import OPERATION, Operations
from contractlint.notations.json_schema.pointers import Placed, follow, tokens
from contractlint.notations.json_schema.schemas import SchemaReader, looks_like_schema
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import members_of, value_list
from contractlint.project.checkout import Project
from contractlint.shapes.paths import FieldPath, parse_path

_SCHEMA_HOMES = (("components", "schemas"), ("definitions",), ("$defs",))


class _Document:
    def __init__(self, project: Project, path: str) -> None:
        self.root = load_document(project, path)
        self.schemas = SchemaReader(project, dialect_of(self.root))
        self.operations = Operations(project, self.root)
        homes = (self.root.find(*keys) for keys in _SCHEMA_HOMES)
        self.named = {name: node for home in homes if home for name, node in home.entries.items()}

    def schema(self, name: str, node: Node, rest: FieldPath = ()) -> Found:
        # A schema inside a manifest, rather than beside its siblings, is the root of its own references.
        is_embedded = not self.named and not openapi_version(self.root) and not looks_like_schema(self.root)
        has_own_definitions = "$defs" in node.entries or "definitions" in node.entries
        root = node if is_embedded and has_own_definitions else self.root
        return Found(self.schemas.declaration(name, Placed(node, root)), rest)


def _documents(_: Project) -> dict[str, _Document]:
    return {}


def _open(project: Project, path: str) -> _Document:
    documents = project.service(_documents)
    if path not in documents:
        documents[path] = _Document(project, path)
    return documents[path]


def read(project: Project, reference: Reference) -> Found:
    if reference.as_ == "default":
        raise Unreadable(f"`as: default` needs a function, and {reference.path} is a data file")
    document = _open(project, reference.path)
    fragment = reference.fragment
    if operation := OPERATION.fullmatch(fragment):
        return Found(document.operations.declaration(*operation.groups()))
    if not fragment or fragment.startswith("/"):
        return _pointed_at(document, reference)
    # A schema's name may itself hold dots, so the longest name that fits wins.
    ends = [len(fragment), *(found.start() for found in reversed(list(re.finditer(r"[.\[]", fragment))))]
    for end in ends:
        if node := document.named.get(fragment[:end]):
            return document.schema(fragment[:end], node, parse_path(fragment[end:]))
    first = fragment[: ends[-1]]
    if looks_like_schema(document.root) and (not first or document.root.find("properties", first)):
        return document.schema(posixpath.basename(reference.path), document.root, parse_path(fragment))
    hint = suggestion(first, document.named)
    advice = "" if document.named else "Use a JSON Pointer, such as `#/a/b`, for any other part of a file."
    raise Unresolved(f"{reference.path} has no schema `{first}`{hint}", help=advice)


def _pointed_at(document: _Document, reference: Reference) -> Found:
    steps = tokens(reference.fragment)
    nodes = follow(document.root, steps, wildcards=True)
    node = nodes[0]
    name = posixpath.basename(reference.path) + ("#" + reference.fragment if steps else "")
    if reference.as_ or "*" in steps or not isinstance(node.content, dict):
        list_at = follow(document.root, steps[: steps.index("*")])[0] if "*" in steps else node
        members = (member for each in nodes for member in members_of(each, reference.as_))
        return Found(value_list(name, list_at.key_span, members))
    if steps[-2:-1] == ["properties"]:
        return document.schema(name, follow(document.root, steps[:-2])[0], (steps[-1],))
    if looks_like_schema(node):
        return document.schema(name, node)
    advice = "Name a schema after `#`, or add `as: keys` or `as: values` to read it as data."
    raise Unreadable(f"{name} is not a JSON Schema", node.key_span, advice)


def symbols(project: Project, path: str) -> list[str]:
    document = _open(project, path)
    operations = document.operations.fragments() if openapi_version(document.root) else ()
    return [*[""] * looks_like_schema(document.root), *document.named, *operations]


def symbol_span(project: Project, reference: Reference) -> Span:
    document = _open(project, reference.path)
    if node := document.named.get(reference.fragment):
        return node.span
    if not reference.fragment.startswith("/"):
        hint = suggestion(reference.fragment, document.named)
        raise Unresolved(f"{reference.path} has no schema `{reference.fragment}`{hint}")
    return follow(document.root, tokens(reference.fragment))[0].span
