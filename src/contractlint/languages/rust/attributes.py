"""Attributes, with `cfg` and `cfg_attr` decided as in a release build that has every feature on."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.rust.tokens import STRINGS, string_of
from contractlint.languages.syntax import SyntaxFile, children, text

Direction: TypeAlias = Literal["serialize", "deserialize"]
DIRECTIONS: tuple[Direction, Direction] = ("deserialize", "serialize")
_NEVER_SET = frozenset(("test", "doc", "doctest", "docsrs", "miri", "fuzzing", "kani", "loom", "false"))
_MAX_NESTING = 32


class Meta(Struct, frozen=True):
    """`name`, `name = value` or `name(arguments)`. Of a path, only the last name is kept."""

    name: str
    file: SyntaxFile
    node: Node
    value: Node | None = None
    arguments: tuple["Meta", ...] = ()
    path: tuple[str, ...] = ()
    value_tokens: tuple[Node, ...] = ()
    """All that follows `=`, of which `value` is the last."""

    @property
    def span(self) -> Span:
        """Of its name."""
        return self.file.span(self.node)

    @property
    def root(self) -> str:
        """The first name of a path that has several."""
        return self.path[0] if len(self.path) > 1 else ""

    @property
    def has_value(self) -> bool:
        return self.value is not None

    @property
    def is_string(self) -> bool:
        """Whether its value is a string literal."""
        return self.value is not None and self.value.type in STRINGS

    @property
    def literal(self) -> str | None:
        """The string that it is given, or that stands in place of a name, as in `prefix("a")`."""
        node = self.value or self.node
        return string_of(node) if node.type in STRINGS else None

    @property
    def string(self) -> str:
        return string_of(self.value) if self.value and self.value.type in STRINGS else text(self.value)


class Attributes:
    """Those of one item, field or variant."""

    def __init__(self, file: SyntaxFile, nodes: list[Node]) -> None:
        written = (meta for node in nodes for part in children(node) for meta in _parse(file, part.children))
        self.all = list(_applied(tuple(written)))
        self.serde = self.arguments("serde")

    @property
    def is_compiled(self) -> bool:
        return all(map(_holds, self.arguments("cfg")))

    @property
    def is_for_tests(self) -> bool:
        """Unlike `is_compiled`, this spares what only another platform or set of features has."""
        is_test = any(meta.name.endswith("test") for meta in self.all)
        return is_test or (not self.is_compiled and any(map(_names_test, self.arguments("cfg"))))

    def named(self, name: str) -> Meta | None:
        return next((meta for meta in self.all if meta.name == name), None)

    def arguments(self, name: str) -> list[Meta]:
        return [argument for meta in self.all if meta.name == name for argument in meta.arguments]

    def option(self, *names: str) -> Meta | None:
        """The first `#[serde(...)]` option with one of these names."""
        return next((meta for meta in self.serde if meta.name in names), None)

    def directed(self, name: str, direction: Direction) -> Meta | None:
        """`name = "x"`, or this direction's part of `name(serialize = "x", deserialize = "y")`."""
        for meta in self.serde:
            if meta.name == name:
                for candidate in (meta, *(part for part in meta.arguments if part.name == direction)):
                    if candidate.value is not None:
                        return candidate
        return None

    def skips(self, direction: Direction) -> bool:
        return bool(self.option("skip", f"skip_{direction[:-1]}ing"))

    @property
    def aliases(self) -> list[Meta]:
        return [meta for meta in self.serde if meta.name == "alias"]


def attributed(parent: Node | None) -> Iterator[tuple[Node, list[Node]]]:
    """Each child of a list, with the attributes that stand before it."""
    pending: list[Node] = []
    for child in children(parent):
        if child.type == "attribute_item":
            pending.append(child)
        elif child.type not in ("visibility_modifier", "inner_attribute_item"):
            yield child, pending
            pending = []


def _parse(file: SyntaxFile, tokens: list[Node], depth: int = 0) -> Iterator[Meta]:
    group: list[Node] = []
    for token in (*tokens, None):
        if token is not None and token.type != ",":
            if not token.type.endswith("comment"):
                group.append(token)
        elif group:
            yield _meta(file, group, depth)
            group = []


def _meta(file: SyntaxFile, tokens: list[Node], depth: int) -> Meta:
    end = next((i for i, token in enumerate(tokens) if token.type in ("=", "token_tree")), len(tokens))
    head = tokens[max(end - 1, 0)]
    name = text(head).rpartition("::")[2].strip()
    path = tuple(part.strip() for part in "".join(map(text, tokens[:end])).split("::"))
    if end == len(tokens) or depth > _MAX_NESTING:
        return Meta(name, file, head, path=path)
    if tokens[end].type == "=":
        return Meta(name, file, head, tokens[-1], (), path, tuple(tokens[end + 1 :]))
    return Meta(name, file, head, None, tuple(_parse(file, tokens[end].children[1:-1], depth + 1)), path)


def _applied(metas: tuple[Meta, ...]) -> Iterator[Meta]:
    for meta in metas:
        if meta.name != "cfg_attr":
            yield meta
        elif meta.arguments and _holds(meta.arguments[0]):
            yield from _applied(meta.arguments[1:])


def _names_test(condition: Meta) -> bool:
    return condition.name == "test" or (
        condition.name != "not" and any(map(_names_test, condition.arguments))
    )


def _holds(condition: Meta) -> bool:
    answers = map(_holds, condition.arguments)
    match condition.name:
        case "not":
            return not any(answers)
        case "any":
            return any(answers)
        case "all":
            return all(answers)
    return condition.name not in _NEVER_SET
