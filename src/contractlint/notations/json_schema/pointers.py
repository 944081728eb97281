"""JSON Pointers, and the `$ref`s that use them."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.project.checkout import Project

MAX_REF_CHAIN = 100


class Placed(Struct, frozen=True):
    """A node, and the document that its `#` references are relative to."""

    node: Node
    root: Node

    def child(self, *keys: str | int) -> "Placed | None":
        node = self.node.find(*keys)
        return Placed(node, self.root) if node else None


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


def text_at(node: Node, *keys: str) -> str:
    found = node.find(*keys)
    return found.content if found and isinstance(found.content, str) else ""


def resolve_ref(project: Project, ref: Node, root: Node) -> Placed:
    if not isinstance(ref.content, str):
        raise Unreadable("this `$ref` is not plain text", ref.span)
    address, _, fragment = ref.content.partition("#")
    try:
        document = _document(project, address, root) if address else root
        if document is None:
            hint = "Keep a copy in the checkout and refer to it by a relative path."
            raise Unreadable(f"`{ref.content}` is a remote reference, which is never fetched", ref.span, hint)
        fragment = unquote(fragment)
        if not fragment or fragment.startswith("/"):
            return Placed(follow(document, tokens(fragment))[0], document)
        for node in descendants(document):
            if fragment == text_at(node, "$anchor") or f"#{fragment}" == text_at(node, "$id"):
                return Placed(node, document)
        raise Unresolved(f"no schema has the anchor `{fragment}`")
    except Unresolved as error:
        raise Unresolved(f"`$ref` leads nowhere: {error.message}", ref.span) from None


def dereference(project: Project, placed: Placed) -> Placed:
    """Past any `$ref` that stands for the whole node."""
    for _ in range(MAX_REF_CHAIN):
        ref = placed.node.entries.get("$ref")
        if ref is None:
            return placed
        placed = resolve_ref(project, ref, placed.root)
    raise Unreadable("this `$ref` leads back to itself", placed.node.span)


def descendants(root: Node) -> Iterator[Node]:
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node.identity not in seen:
            seen.add(node.identity)
            yield node
            pending += reversed(children(node).values())


def _document(project: Project, address: str, root: Node) -> Node | None:
    if address in (text_at(root, "$id"), text_at(root, "$self")):
        return root
    folder = posixpath.dirname(root.span.source.path)
    is_remote = ":" in address.partition("/")[0] or address.startswith("//")
    path = posixpath.join(folder, posixpath.basename(address) if is_remote else unquote(address))
    path = posixpath.normpath(path).lstrip("/")
    if project.is_file(path):
        document = load_document(project, path)
        if not is_remote or text_at(document, "$id") == address:
            return document
    bundled = next((node for node in descendants(root) if text_at(node, "$id") == address), None)
    return bundled if bundled or is_remote else load_document(project, path)
