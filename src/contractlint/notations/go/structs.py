"""Which fields a struct has on the wire, and which methods take its encoding over, embedding included."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.languages.go.files import Symbol
from contractlint.languages.go.lowering_types import StructField
from contractlint.languages.go.tokens import Tag, is_exported
from contractlint.notations.go.encodings import JSON, KEEPS_THE_REST, Encoding
from contractlint.notations.go.library import MARSHALED, PLAIN, WITHOUT_FIELDS
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project

_MAX_LEVELS = 64


class Member(Struct, eq=False):
    name: str
    """In Go."""
    type: Type
    tag: Tag
    is_embedded: bool
    span: Span
    declared: StructField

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


class Layout(Struct):
    fields: list[Member] = []
    behind_pointer: set[Member] = set()
    """Those that vanish when an embedded pointer is nil."""
    embedded: list[Member] = []
    """The structs whose fields were taken in."""
    unseen: list[Type] = []
    """Embedded types whose fields are not known."""
    rest: Type | None = None
    """The type of the values under all other keys."""


class Structs:
    def __init__(self, project: Project, encoding: Encoding = JSON) -> None:
        self.encoding = encoding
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
                    if rest := self._rest(member):
                        layout.rest = rest
                    elif self._is_field(member):
                        rivals[member.wire_name] += [member] * min(counts[holder], 2)
                        layout.behind_pointer.update([member] * is_behind_pointer)
                    elif self._take_in(member, layout):
                        level.append((member.target, is_behind_pointer or member.type.kind == "pointer"))
            for name, members in rivals.items():
                best = [member for member in members if member.tag.name] or members
                if name not in taken and len(best) == 1:
                    layout.fields.append(best[0])
            taken.update(rivals)
            if not level:
                break
        return layout

    def _rest(self, member: Member) -> Type | None:
        if self.encoding is JSON or KEEPS_THE_REST not in member.tag.options:
            return None
        inner = self._types.underlying(member.target)
        return inner.arguments[-1] if inner.kind == "map" else None

    def _is_field(self, member: Member) -> bool:
        """Whether it has a key of its own. An embedded struct has one only if its tag names it."""
        if member.tag.is_hidden:
            return False
        return bool(member.tag.name) if self._embeds_struct(member) else is_exported(member.name)

    def _embeds_struct(self, member: Member) -> bool:
        inner = self._types.underlying(member.target) if member.is_embedded else None
        return inner is not None and (inner.kind == "struct" or _is_opaque(inner))

    def _take_in(self, member: Member, layout: Layout) -> bool:
        """Notes an embedded struct, and returns whether its fields are known."""
        if member.tag.is_hidden or not self._embeds_struct(member):
            return False
        inner = self._types.underlying(member.target)
        if inner.kind == "struct":
            layout.embedded.append(member)
        elif inner.name not in WITHOUT_FIELDS:
            layout.unseen.append(inner)
        return inner.kind == "struct"

    def marshaler(self, type_: Type, writing: bool) -> Symbol | Type | None:
        """The method that encodes or decodes a type, or the embedded library type that it gets one from."""
        if (type_, writing) not in self._marshalers:
            names = self.encoding.encoders if writing else self.encoding.decoders
            found = (self._method(type_, name) for name in names)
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
            members = (member for struct in structs for member in self.members(struct))
            level = [member.target for member in members if member.declared.is_embedded]
        return None

    def _own_method(self, type_: Type, name: str) -> Symbol | Type | None:
        if type_.symbol:
            return self._types.packages.of(type_.symbol.file).find(f"{type_.symbol.name}.{name}")
        ending = "JSON" if self.encoding is JSON else "Text"
        return type_ if type_.name in MARSHALED and name.endswith(ending) else None

    def _declared(self, struct: Type) -> Iterator[Member]:
        if struct.body is None:
            return
        syntax, bound = struct.body
        for field in syntax.fields:
            tag, is_merged = self.encoding.tag_of(field)
            if not field.is_embedded and (tag.is_hidden or not is_exported(field.name)):
                type_ = Type("code", field.extent)  # It is off the wire, so its package stays unread.
            else:
                type_ = self._types.of_annotation(field.annotation, bound)
            yield Member(field.name, type_, tag, is_merged, field.span, field)


def _is_opaque(type_: Type) -> bool:
    return type_.kind == "unknown" or (type_.kind == "outside" and type_.name not in PLAIN)
