"""JSON Pointers, and the references that use them."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote, urljoin

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node, Repeated
from contractlint.notations.json_schema.dialects import UNSTATED, Dialect, named_draft, stated_dialect
from contractlint.project.checkout import Project

MAX_REF_CHAIN = 100
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_DATA_KEYWORDS = ("enum", "const", "default", "example", "examples")
_NAME_TABLES = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "schemas")


class Placed(Struct, frozen=True):
    """A node, with all that its meaning takes from its surroundings."""

    node: Node
    root: Node
    """The resource that its `#` references are relative to: a document, or a schema with an `$id`."""
    dialect: Dialect = UNSTATED
    base: str = ""
    """The address that `$id`s give the resource."""
    document: Node | None = None
    """The whole document, if the resource is only a part of it."""
    scope: "tuple[tuple[str, Placed], ...]" = ()
    """The outermost schema with each dynamic anchor, on the way that led here."""

    def at(self, node: Node) -> "Placed":
        """A node inside this one."""
        placed = replace(self, node=node)
        if isinstance(node, Repeated):
            return placed  # A key that is given twice matters only to what looks inside it.
        if "$schema" in node.entries:
            placed = replace(placed, dialect=named_draft(node) or self.dialect)
        address = text_at(node, placed.dialect.id_keyword).partition("#")[0]
        if not address or ("$ref" in node.entries and not placed.dialect.ref_siblings):
            return placed
        return replace(
            placed, root=node, base=_joined(self.base, address), document=self.document or self.root
        )

    def child(self, *keys: str | int) -> "Placed | None":
        node = self.node.find(*keys)
        return self.at(node) if node else None

    @property
    def identity(self) -> object:
        return (self.node.identity, self.dialect, self.scope)


def top_of(root: Node, dialect: Dialect = UNSTATED) -> Placed:
    """A whole document. `dialect` holds if it states none of its own."""
    return Placed(root, root, stated_dialect(root) or dialect).at(root)


def tokens(pointer: str) -> list[str]:
    return [token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:]]


def children(node: Node) -> dict[str, Node]:
    return node.entries or {str(index): item for index, item in enumerate(node.items)}


def follow(root: Node, steps: list[str], *, wildcards: bool = False) -> list[Node]:
    nodes = [root]
    for depth, step in enumerate(steps):
        tables = [children(node) for node in nodes]
        if wildcards and step == "*":
            found = [child for table in tables for child in table.values()]
        else:
            found = [table[step] for table in tables if step in table]
        if not found:
            hint = suggestion(step, (key for table in tables for key in table))
            raise Unresolved(f"{root.span.source.path} has no `/{'/'.join(steps[: depth + 1])}`{hint}")
        nodes = list({node.identity: node for node in found}.values())
    return nodes


def descend(placed: Placed, steps: list[str]) -> Placed:
    """Follows a pointer, and takes note of each `$id` on the way."""
    follow(placed.node, steps)
    for step in steps:
        placed = placed.at(children(placed.node)[step])
    return placed


def text_at(node: Node, *keys: str) -> str:
    found = node.find(*keys)
    return found.content if found and isinstance(found.content, str) else ""


def resolve_ref(project: Project, holder: Placed, keyword: str = "$ref") -> Placed:
    """What one of a schema's `REFERENCES` leads to."""
    ref = holder.node.entries[keyword]
    if not isinstance(ref.content, str):
        raise Unreadable(f"this `{keyword}` is not plain text", ref.span)
    address, _, fragment = ref.content.partition("#")
    fragment = unquote(fragment)
    try:
        resource = _resource(project, address, holder) if address else replace(holder, node=holder.root)
        if resource is None:
            hint = "Keep a copy in the checkout and refer to it by a relative path."
            raise Unreadable(f"`{ref.content}` is a remote reference, which is never fetched", ref.span, hint)
        is_pointer = not fragment or fragment.startswith("/")
        target = descend(resource, tokens(fragment)) if is_pointer else _anchored(resource, fragment)
    except Unresolved as error:
        raise Unresolved(f"`{keyword}` leads nowhere: {error.message}", ref.span) from None
    if keyword != "$ref" and _dynamic_anchor(target.node) == fragment:
        target = dict(holder.scope).get(fragment, target)
    return replace(target, scope=holder.scope)


def entered(project: Project, placed: Placed) -> Placed:
    """With the dynamic anchors of its resource in scope."""
    known = project.service(_dynamic_anchors)
    if placed.root not in known:
        text = placed.root.span.source.text
        has_some = "$dynamicAnchor" in text or "$recursiveAnchor" in text
        schemas = _own_schemas(replace(placed, node=placed.root, scope=())) if has_some else ()
        named = ((_dynamic_anchor(schema.node), schema) for schema in schemas)
        known[placed.root] = {name: schema for name, schema in named if name is not None}
    if not known[placed.root]:
        return placed
    return replace(placed, scope=tuple(sorted((known[placed.root] | dict(placed.scope)).items())))


def dereference(project: Project, placed: Placed) -> Placed:
    """Past any `$ref` that stands for the whole node."""
    for _ in range(MAX_REF_CHAIN):
        if "$ref" not in placed.node.entries:
            return placed
        placed = resolve_ref(project, placed)
    raise Unreadable("this `$ref` leads back to itself", placed.node.span)


def descendants(root: Node) -> Iterator[Node]:
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node.identity not in seen:
            seen.add(node.identity)
            yield node
            pending += reversed(children(node).values())


def _dynamic_anchors(_: Project) -> dict[Node, dict[str, Placed]]:
    return {}


def _dynamic_anchor(node: Node) -> str | None:
    """The one anchor of 2019-09 has the empty name."""
    recursive = node.entries.get("$recursiveAnchor")
    return "" if recursive and recursive.content is True else text_at(node, "$dynamicAnchor") or None


def _schemas(top: Placed) -> Iterator[Placed]:
    """Each map below that may be a schema. What a keyword holds as plain data is none."""
    pending, seen = [(top, False)], set()
    while pending:
        placed, is_table = pending.pop()
        if placed.node.identity in seen:
            continue
        seen.add(placed.node.identity)
        yield placed
        for key, child in reversed(children(placed.node).items()):
            is_data = isinstance(child, Repeated) or (key in _DATA_KEYWORDS and not is_table)
            if not is_data and isinstance(child.content, dict | list):
                pending.append((placed.at(child), key in _NAME_TABLES and not is_table))


def _own_schemas(resource: Placed) -> Iterator[Placed]:
    return (schema for schema in _schemas(resource) if schema.root is resource.root)


def _anchored(resource: Placed, name: str) -> Placed:
    for schema in _own_schemas(resource):
        ids = (text_at(schema.node, key).partition("#")[2] for key in ("$id", schema.dialect.id_keyword))
        if name in (text_at(schema.node, "$anchor"), text_at(schema.node, "$dynamicAnchor"), *ids):
            return schema
    raise Unresolved(f"no schema has the anchor `{name}`")


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address


def _embedded(_: Project) -> dict[tuple[Node, Dialect], dict[str, Placed]]:
    return {}


def _resource(project: Project, address: str, holder: Placed) -> Placed | None:
    """A schema of the same document that has this address, or else a file; None if it is remote."""
    document = holder.document or holder.root
    top = top_of(document, holder.dialect)
    absolute = _joined(holder.base, address)
    if absolute in (top.base, text_at(document, "$self")):
        return top
    embedded, key = project.service(_embedded), (document, top.dialect)
    if key not in embedded:
        has_ids = top.dialect.id_keyword in document.span.source.text
        embedded[key] = {
            schema.base: schema for schema in (_schemas(top) if has_ids else ()) if schema.node is schema.root
        }
    if absolute in embedded[key]:
        return embedded[key][absolute]
    folder = posixpath.dirname(document.span.source.path)
    is_remote = ":" in address.partition("/")[0] or address.startswith("//")
    path = posixpath.join(folder, posixpath.basename(address) if is_remote else unquote(address))
    path = posixpath.normpath(path).lstrip("/")
    if is_remote and not project.is_file(path):
        return None
    other = top_of(load_document(project, path), holder.dialect)
    return None if is_remote and other.base != address else other
