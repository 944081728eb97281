"""Which fields a struct has on the wire, and which methods take its encoding over, embedding included."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.languages.go.files import GoFile, Symbol
from contractlint.languages.go.tokens import Tag, is_exported, json_tag
from contractlint.languages.syntax import child_of_type, children, text
from contractlint.notations.go.library import MARSHALED, PLAIN, WITHOUT_FIELDS
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project

_METHODS = {
    True: ("MarshalJSONTo", "MarshalJSON", "MarshalText"),
    False: ("UnmarshalJSONFrom", "UnmarshalJSON", "UnmarshalText"),
}
_MAX_LEVELS = 64


class Member(Struct, eq=False):
    name: str
    """In Go."""
    type: Type
    tag: Tag
    is_embedded: bool
    span: Span
    node: Node
    file: GoFile

    @property
    def wire_name(self) -> str:
        return self.tag.name or self.name

    @property
    def is_decoded(self) -> bool:
        return not self.tag.is_hidden and (self.is_embedded or is_exported(self.name))

    @property
    def target(self) -> Type:
        """Its type, or what that points to."""
        return self.type.arguments[0] if self.type.kind == "pointer" else self.type

    @property
    def doc(self) -> str:
        """The comment above it, or else the one that ends its line."""
        after = self.node.next_named_sibling
        if after and after.type == "comment" and after.start_point.row == self.node.end_point.row:
            return self.file.syntax.doc(self.node) or text(after).strip("/* ")
        return self.file.syntax.doc(self.node)


class Layout(Struct):
    fields: list[Member] = []
    behind_pointer: set[Member] = set()
    """Those that vanish when an embedded pointer is nil."""
    embedded: list[Member] = []
    """The structs whose fields were taken in."""
    unseen: list[Type] = []
    """Embedded types whose fields are not known."""


class Structs:
    def __init__(self, project: Project) -> None:
        self._types = project.service(Types)
        self._members: dict[Type, list[Member]] = {}
        self._marshalers: dict[tuple[Type, bool], Symbol | Type | None] = {}

    def members(self, struct: Type) -> list[Member]:
        """As declared; none if the type is not a struct."""
        if struct not in self._members:
            self._members[struct] = list(self._declared(struct))
        return self._members[struct]

    def layout(self, struct: Type) -> Layout:
        """Of the fields with one name the shallowest wins, then the tagged one; in a tie all are dropped."""
        layout, taken, visited = Layout(), set[str](), set[Type]()
        level = [(struct, False)]
        for _ in range(_MAX_LEVELS):
            rivals: dict[str, list[Member]] = defaultdict(list)
            counts = Counter(holder for holder, _ in level)
            holders, level = level, []
            for holder, is_behind_pointer in holders:
                if holder in visited:
                    continue
                visited.add(holder)
                for member in self.members(self._types.underlying(holder)):
                    inner = self._types.underlying(member.target) if member.is_embedded else None
                    is_opaque = inner is not None and _is_opaque(inner)
                    is_struct = inner is not None and (is_opaque or inner.kind == "struct")
                    if member.tag.is_hidden or not (is_exported(member.name) or is_struct):
                        continue
                    if inner is None or not is_struct or member.tag.name:
                        rivals[member.wire_name] += [member] * min(counts[holder], 2)
                        layout.behind_pointer.update([member] * is_behind_pointer)
                    elif not is_opaque:
                        layout.embedded.append(member)
                        level.append((member.target, is_behind_pointer or member.type.kind == "pointer"))
                    elif inner.name not in WITHOUT_FIELDS:
                        layout.unseen.append(inner)
            for name, members in rivals.items():
                best = [member for member in members if member.tag.name] or members
                if name not in taken and len(best) == 1:
                    layout.fields.append(best[0])
            taken.update(rivals)
            if not level:
                break
        return layout

    def marshaler(self, type_: Type, writing: bool) -> Symbol | Type | None:
        """The method that encodes or decodes a type, or the embedded library type that it gets one from."""
        if (type_, writing) not in self._marshalers:
            found = (self._method(type_, name) for name in _METHODS[writing])
            self._marshalers[type_, writing] = next(filter(None, found), None)
        return self._marshalers[type_, writing]

    def _method(self, type_: Type, name: str) -> Symbol | Type | None:
        level, visited = [type_], set[Type]()
        for _ in range(_MAX_LEVELS):
            found = [method for holder in level if (method := self._own_method(holder, name))]
            if found or not level:
                return found[0] if len(found) == 1 else None
            holders = dict.fromkeys(holder for holder in level if holder not in visited)
            visited.update(holders)
            structs = map(self._types.underlying, holders)
            level = [
                member.target for struct in structs for member in self.members(struct) if member.is_embedded
            ]
        return None

    def _own_method(self, type_: Type, name: str) -> Symbol | Type | None:
        if type_.symbol:
            return self._types.packages.of(type_.symbol.file).find(f"{type_.symbol.name}.{name}")
        return type_ if type_.name in MARSHALED and name.endswith("JSON") else None

    def _declared(self, struct: Type) -> Iterator[Member]:
        if struct.body is None:
            return
        body, file, bound = struct.body
        for node in children(child_of_type(body, "field_declaration_list")):
            stated = node.child_by_field_name("type")
            names = [name for name in node.children_by_field_name("name") if name.is_named]
            tag = json_tag(node.child_by_field_name("tag"))
            if names and (tag.is_hidden or not any(is_exported(text(name)) for name in names)):
                type_ = Type("code", file.syntax.span(node))  # Off the wire, so its package stays unread.
            else:
                type_ = self._types.of_node(stated, file, bound)
            for name in names:
                yield Member(text(name), type_, tag, False, file.syntax.span(name), node, file)
            if stated and not names:
                span = file.syntax.span(stated)
                type_ = self._types.pointer_to(type_, span) if child_of_type(node, "*") else type_
                yield Member(
                    text(stated).partition("[")[0].split(".")[-1], type_, tag, True, span, node, file
                )


def _is_opaque(type_: Type) -> bool:
    return type_.kind == "unknown" or (type_.kind == "outside" and type_.name not in PLAIN)
