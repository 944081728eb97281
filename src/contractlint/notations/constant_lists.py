"""The constants of Rust and Go, once evaluated, and the value lists that a reference takes from them."""

from collections.abc import Iterable, Iterator

from contractlint.config.options import Reading
from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.documents.nodes import Content, Node, Opaque
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import literal, members_of, value_list
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Const, Shape, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Items, Step, Values, Variant, format_path

MAX_LENGTH = 100_000
_MAX_VALUES = 1_000_000


class Constant(Node):
    def __init__(self, span: Span, content: Content) -> None:
        super().__init__(span)
        self._content = content

    def _expand(self) -> Content:
        return self._content

    def at(self, span: Span) -> "Constant":
        """A plain value is reported where it is used, which is where a list would be mended."""
        return Constant(span, self._content) if type(self) is Constant and self.is_plain else self

    @property
    def is_plain(self) -> bool:
        return isinstance(self.content, str | int | float | None)


class Mapping(Constant):
    """A map. Its keys keep their own type and place."""

    def __init__(self, span: Span, pairs: list[tuple[Node, Node]], *, is_set: bool = False) -> None:
        super().__init__(span, {str(key.content): value for key, value in pairs})
        self.pairs = pairs
        self.is_set = is_set
        """Its values carry nothing, so its members are its keys."""


class Row(Constant):
    """A tuple. A list of those with two items is how Rust spells a constant map."""


def opaque(span: Span, reason: str) -> Constant:
    return Constant(span, Opaque(reason))


def not_evaluated(span: Span) -> Constant:
    return opaque(span, f"`{span.text.partition(chr(10))[0][:60]}` cannot be evaluated")


def pairs_of(node: Node) -> list[tuple[Node, Node]] | None:
    """Those of a map, or of a list of pairs."""
    if isinstance(node, Mapping):
        return node.pairs
    if not isinstance(node.content, list):
        return None
    if any(len(item.items) != 2 and not isinstance(item.content, Opaque) for item in node.items):
        return None
    return [(item.items[0], item.items[1]) if item.items else (item, item) for item in node.items]


def list_from(name: str, span: Span, value: Node, steps: FieldPath, as_: Reading | None) -> Found:
    """`steps` lead into the constant, as in `MODELS[].id`."""
    nodes = [value]
    for step in steps:
        found = [child for node in _bounded(nodes, span) for child in _follow(node, step)]
        if nodes and not found:
            hint = suggestion(step, nodes[0].entries) if isinstance(step, str) else ""
            raise Unresolved(f"the constant `{name}` has no `{format_path((step,))}`{hint}", span)
        nodes = found
    members = [member for node in _bounded(nodes, span) for member in _members(node, as_)]
    return Found(value_list(name, span, members))


def type_from(declaration: Declaration, steps: FieldPath, as_: Reading | None) -> Found:
    """With `as: values`, an enum is the list of what it writes."""
    name, span = declaration.name, declaration.span
    if as_ == "keys":
        raise Unreadable(f"`as: keys` needs a constant map, and `{name}` is a type", span)
    if as_ != "values" or steps:
        return Found(declaration, steps)
    members = [option.shape for option in normalize(declaration.writes).options]
    if not all(isinstance(member, Const | Unknown) for member in members):
        raise Unreadable(
            f"`as: values` needs a list or an enum of plain values, and `{name}` is neither", span
        )
    return Found(value_list(name, span, members))


def refuse_function_options(reference: Reference, language: str, span: Span) -> None:
    if reference.as_ == "default" or reference.variable:
        hint = "Functions are evaluated in TypeScript and Python; a `patterns` rule can look inside this one."
        raise Unreadable(f"`as: default` and `variable` do not apply to {language}", span, hint)


def _bounded(nodes: list[Node], span: Span) -> list[Node]:
    if sum(len(node.items or node.entries) for node in nodes) > _MAX_VALUES:
        raise Unreadable(f"this expands to more than {_MAX_VALUES:,} values", span)
    return nodes


def _follow(node: Node, step: Step) -> Iterable[Node]:
    if isinstance(node.content, Opaque):
        return [node]
    match step:
        case Items(None):
            return node.items
        case Items(int(index)):
            return node.items[index : index + 1]
        case Values():
            return [value for _, value in node.pairs] if isinstance(node, Mapping) else node.entries.values()
        case Variant(tag, wanted):
            for item in node.items or [node]:
                if isinstance((tag_node := item.entries.get(tag, item)).content, Opaque):
                    return [tag_node]
            tagged = (item for item in node.items or [node] if tag in item.entries)
            return [item for item in tagged if item.entries[tag].content == wanted]
    return [node.entries[step]] if isinstance(step, str) and step in node.entries else []


def _members(node: Node, as_: Reading | None) -> Iterator[Shape]:
    wants_keys = as_ == "keys" or (isinstance(node, Mapping) and node.is_set)
    if wants_keys and (pairs := pairs_of(node)) is not None:
        return (literal(key, scalar=True) for key, _ in pairs)
    if isinstance(node, Mapping):
        if as_ is None:
            raise Unreadable("this is a map; say `as: keys` or `as: values`", node.span)
        node = Constant(node.span, [value for _, value in node.pairs])
    elif as_ == "values" and any(isinstance(item, Row) for item in node.items) and (pairs := pairs_of(node)):
        node = Constant(node.span, [value for _, value in pairs])
    return members_of(node, as_)
