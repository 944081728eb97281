"""References into JSON, YAML and TOML files."""

import posixpath
import re
from functools import cached_property

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.dialects import named_draft, openapi_version
from contractlint.notations.json_schema.keywords import KEYWORDS, is_known
from contractlint.notations.json_schema.openapi import OPERATION, Operations
from contractlint.notations.json_schema.pointers import (
    Placed,
    dereference,
    descend,
    follow,
    text_at,
    tokens,
    top_of,
)
from contractlint.notations.json_schema.schemas import SchemaReader, looks_like_schema
from contractlint.notations.json_schema.split_files import dialect_of_file
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import members_of, value_list
from contractlint.project.checkout import Project
from contractlint.shapes.paths import FieldPath, parse_path

_SCHEMA_HOMES = (("components", "schemas"), ("definitions",), ("$defs",))


class _Document:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self.root = load_document(project, path)
        self.schemas = SchemaReader(project)

    @cached_property
    def top(self) -> Placed:
        return top_of(self.root, dialect_of_file(self._project, self.root))

    @cached_property
    def operations(self) -> Operations:
        return Operations(self._project, self.top)

    @cached_property
    def named(self) -> dict[str, Placed]:
        """The section that holds each named schema. The schemas themselves are not yet parsed."""
        named: dict[str, Placed] = {}
        for keys in _SCHEMA_HOMES:
            home = self.top if self.root.find(keys[0]) else None
            for key in keys:
                home = home and home.child(key)
                # A split document may keep a whole section in another file.
                if home and text_at(home.node, "$ref"):
                    home = dereference(self._project, home)
            if home:
                named |= dict.fromkeys(home.node.entries, home)
        return named

    def schema(self, name: str, placed: Placed, rest: FieldPath = ()) -> Found:
        # A schema inside a manifest, rather than beside its siblings, is the root of its own references.
        is_embedded = not self.named and not openapi_version(self.root) and not _is_schema(self.root)
        if is_embedded and ("$defs" in placed.node.entries or "definitions" in placed.node.entries):
            placed = top_of(placed.node, placed.dialect)
        return Found(self.schemas.declaration(name, placed), rest)


def _is_schema(node: Node) -> bool:
    """Whether a map that a reference names is a schema, though it may have no `type`."""
    entries = node.entries
    has_keywords = not KEYWORDS.isdisjoint(entries)
    if named_draft(node):
        # A file of nothing but definitions would allow everything.
        return has_keywords or entries.keys().isdisjoint(("$defs", "definitions"))
    return looks_like_schema(node) or (has_keywords and "type" not in entries and all(map(is_known, entries)))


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
        name = fragment[:end]
        if home := document.named.get(name):
            return document.schema(name, home.at(home.node.entries[name]), parse_path(fragment[end:]))
    first = fragment[: ends[-1]]
    if _is_schema(document.root) and (not first or document.root.find("properties", first)):
        return document.schema(posixpath.basename(reference.path), document.top, parse_path(fragment))
    hint = suggestion(first, document.named)
    advice = "" if document.named else "Use a JSON Pointer, such as `#/a/b`, for any other part of a file."
    raise Unresolved(f"{reference.path} has no schema `{first}`{hint}", help=advice)


def _pointed_at(document: _Document, reference: Reference) -> Found:
    steps = tokens(reference.fragment)
    nodes = follow(document.root, steps, wildcards=True)
    node = nodes[0]
    name = posixpath.basename(reference.path) + ("#" + reference.fragment if steps else "")
    if not steps and not reference.as_ and isinstance(node.content, bool):
        return document.schema(name, document.top)
    if reference.as_ or "*" in steps or not isinstance(node.content, dict):
        list_at = follow(document.root, steps[: steps.index("*")])[0] if "*" in steps else node
        members = (member for found in nodes for member in members_of(found, reference.as_))
        return Found(value_list(name, list_at.key_span, members))
    if steps[-2:-1] == ["properties"]:
        return document.schema(name, descend(document.top, steps[:-2]), (steps[-1],))
    if _is_schema(node):
        return document.schema(name, descend(document.top, steps))
    advice = "Name a schema after `#`, or add `as: keys` or `as: values` to read it as data."
    raise Unreadable(f"{name} is not a JSON Schema", node.key_span, advice)


def symbols(project: Project, path: str) -> list[str]:
    document = _open(project, path)
    operations = document.operations.fragments() if openapi_version(document.root) else ()
    return [*[""] * looks_like_schema(document.root), *document.named, *operations]


def symbol_span(project: Project, reference: Reference) -> Span:
    document = _open(project, reference.path)
    if home := document.named.get(reference.fragment):
        return home.node.entries[reference.fragment].span
    if not reference.fragment.startswith("/"):
        hint = suggestion(reference.fragment, document.named)
        raise Unresolved(f"{reference.path} has no schema `{reference.fragment}`{hint}")
    return follow(document.root, tokens(reference.fragment))[0].span
