"""Files parsed with tree-sitter: TypeScript, JavaScript, Rust and Go.

Trees can be nested deeper than any stack, so nothing here recurses. Never call `str` on a node: that does.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

from tree_sitter import Node

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.languages.grammars import TSX, TYPESCRIPT, parser_of
from contractlint.languages.suffixes import PAGE_SUFFIXES
from contractlint.project.checkout import Project

SyntaxNode: TypeAlias = Node
"""A node of a syntax tree, for other packages. They read its `type`, and all else through helpers."""

_GRAMMARS = {
    **dict.fromkeys((".ts", ".mts", ".cts", ".json", ".vue", ".svelte", ".astro"), TYPESCRIPT),
    **dict.fromkeys((".tsx", ".js", ".jsx", ".mjs", ".cjs", *PAGE_SUFFIXES), TSX),
    ".rs": ("tree_sitter_rust", "language"),
    ".go": ("tree_sitter_go", "language"),
}
_COMMENTS = frozenset(("comment", "line_comment", "block_comment", "html_comment"))
_LOOK_BACK = 200
_ATTRIBUTES = frozenset(("attribute_item", "decorator"))
_LINE_MARKS = re.compile(r"\n[ \t]*(?:/\*+!?|//[/!]?|\*(?!/))[ \t]?")


class SyntaxFile:
    def __init__(self, source: Source) -> None:
        grammar = _GRAMMARS.get(posixpath.splitext(source.path)[1].lower())
        if grammar is None:
            raise Unreadable(f"{source.path} is not TypeScript, JavaScript, Rust or Go", source.span())
        self.source = source
        self.path = source.path
        self.parser = parser_of(*grammar)
        self._is_ascii = source.text.isascii()
        self._is_script = grammar in (TYPESCRIPT, TSX)

    @property
    def root(self) -> Node:
        return self._tree[0]

    @property
    def statements(self) -> list[Node]:
        """The top level. In TypeScript, a syntax error in one of them leaves the others whole."""
        return self._tree[1]

    @cached_property
    def _tree(self) -> tuple[Node, list[Node]]:
        root = self._parse()
        if root.has_error and self._is_script:
            from contractlint.languages.typescript.repairs import reparse

            return reparse(self.parser, self.source.data, root)
        return root, root.named_children

    def _parse(self) -> Node:
        return self.parser.parse(self.source.data).root_node

    def span(self, node: Node) -> Span:
        start, end = node.byte_range
        return Span(self.source, start, end) if self._is_ascii else self.source.byte_span(start, end)

    def require_intact(self, node: Node) -> None:
        """A damaged tree may have lost or invented parts, so it must not be compared."""
        if damage := first_error(node):
            raise self.damaged_at(damage)

    def require_all_intact(self) -> None:
        for node in self.statements if self._is_script else [self.root]:
            self.require_intact(node)

    def damaged_at(self, node: Node) -> Unreadable:
        return Unreadable("this is a syntax error, or syntax that is not supported", self.span(node))

    def doc(self, node: Node) -> str:
        """The comments right above a node, attributes and decorators aside, without their marks."""
        comments: list[str] = []
        below = node
        while self.may_follow_comment(below) and (above := below.prev_sibling) is not None:
            if above.type in _COMMENTS:
                comment = text(above)
                between = self.source.data[above.end_byte - 1 : below.start_byte]
                is_detached = between.count(b"\n") > 1 and not comment.startswith("/**")
                if is_detached or self._trails(above, below):
                    break
                bare = comment[:-1].rstrip("*") if comment.endswith("*/") else comment
                comments.append(_LINE_MARKS.sub("\n", f"\n{bare}").strip())
            elif above.type not in _ATTRIBUTES:
                break
            below = above
        return "\n".join(reversed(comments))

    def may_follow_comment(self, node: Node) -> bool:
        """Finding a sibling starts from the root, and most members plainly follow another."""
        start = node.start_byte
        before = self.source.data[max(0, start - _LOOK_BACK) : start].rstrip()
        _, newline, line = before.rpartition(b"\n")
        return not (newline and line.endswith((b";", b",", b"{")) and b"//" not in line)

    def _trails(self, comment: Node, following: Node) -> bool:
        """Whether a comment ends a line of code, and so belongs to that line."""
        data = self.source.data
        before = data[data.rfind(b"\n", 0, comment.start_byte) + 1 : comment.start_byte].strip()
        ends_line = b"\n" in data[comment.end_byte - 1 : following.start_byte]
        return ends_line and bool(before) and not before.endswith(b"{")


def parse(project: Project, path: str, kind: type[SyntaxFile] = SyntaxFile) -> SyntaxFile:
    """Parses each file of a project once."""
    parsed = project.service(_parsed_files)
    if path not in parsed:
        parsed[path] = kind(project.source(path))
    return parsed[path]


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def children(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return (
        [child for child in node.named_children if not child.is_extra or child.type not in _COMMENTS]
        if node
        else []
    )


def child_in(node: Node, field: str) -> Node | None:
    """The child in a field of the grammar, such as `name` or `body`."""
    return node.child_by_field_name(field)


def child_of_type(node: Node, *types: str) -> Node | None:
    """The first such child. Keywords and punctuation are children too: `child_of_type(member, "?")`."""
    for child in node.children:
        if child.type in types:
            return child
    return None


def descendants(node: Node) -> Iterator[Node]:
    """The node and all named nodes under it, in the order of the text."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.named_children))


def first_error(node: Node) -> Node | None:
    if not node.has_error:
        return None
    while not node.is_error and (
        damaged := next((child for child in node.children if child.has_error), None)
    ):
        node = damaged
    return node


def _parsed_files(_: Project) -> dict[str, SyntaxFile]:
    return {}
