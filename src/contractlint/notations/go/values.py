"""An evaluated Go value as the data that encoding/json makes of it."""

from contractlint.documents.nodes import Node
from contractlint.evaluate.go.constants import Constants
from contractlint.evaluate.go.dialect import Joined, Typed, untyped
from contractlint.evaluate.values import Record, Scalar, Sequence, Unknown, Value
from contractlint.languages.go.files import Symbol
from contractlint.notations.constant_lists import MAX_LENGTH, Constant, Mapping, not_evaluated, opaque
from contractlint.notations.go.structs import Structs
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project


def _as_written(value: Value) -> Constant:
    """A scalar, before any method of its type encodes it."""
    plain = untyped(value)
    if isinstance(plain, Scalar):
        return Constant(plain.span, plain.value)
    return opaque(plain.span, plain.reason) if isinstance(plain, Unknown) else not_evaluated(plain.span)


class WireValues:
    def __init__(self, project: Project) -> None:
        self._constants = project.service(Constants)
        self._types = project.service(Types)
        self._structs = project.service(Structs)
        self._encoded: dict[tuple[Value, Type | None], Constant] = {}

    def of_symbol(self, symbol: Symbol) -> Constant:
        return self._encoded_as(self._constants.value_of(symbol))

    def member_of(self, enum: Symbol, constant: Symbol) -> Constant | None:
        """The value of a constant, if it has this type."""
        value = self._constants.value_of(constant)
        type_ = self._type_of(value)
        return _as_written(value) if type_ and type_.symbol is enum else None

    def _type_of(self, value: Value) -> Type | None:
        """None for an untyped constant."""
        return self._types.of_annotation(value.annotation, {}) if isinstance(value, Typed) else None

    def _encoded_as(self, value: Value, expected: Type | None = None) -> Constant:
        """`expected` is the type of the place that holds it."""
        type_ = self._type_of(value) or expected
        key = (untyped(value), type_)
        if key not in self._encoded:
            self._encoded[key] = self._encode(*key)
        return self._encoded[key]

    def _encode(self, value: Value, type_: Type | None) -> Constant:
        if isinstance(value, Joined):
            return self._joined(value)
        if type_ is None:
            return _as_written(value)
        if isinstance(value, Scalar) and isinstance(method := self._structs.marshaler(type_, True), Symbol):
            return opaque(method.span, f"this value is encoded by the hand-written `{method.name}`")
        inner = self._types.underlying(type_)
        inner = self._types.underlying(inner.arguments[0]) if inner.kind == "pointer" else inner
        match value, inner.kind:
            case Sequence(items=items), "slice" | "array":
                return Constant(value.span, [self._encoded_as(item, inner.arguments[0]) for item in items])
            case Sequence() as pairs, "map":
                return self._map(pairs, inner)
            case Record() as fields, "struct":
                return self._struct(fields, inner)
        return _as_written(value)

    def _joined(self, joined: Joined) -> Constant:
        items: list[Node] = []
        for part in map(self._encoded_as, joined.parts):
            items += part.items if isinstance(part.content, list | None) else [part]
        return Constant(joined.span, items) if len(items) <= MAX_LENGTH else not_evaluated(joined.span)

    def _map(self, listed: Sequence, type_: Type) -> Constant:
        key_type, value_type = type_.arguments
        pairs: list[tuple[Node, Node]] = [
            (self._encoded_as(pair.items[0], key_type), self._encoded_as(pair.items[-1], value_type))
            for pair in listed.items
            if isinstance(pair, Sequence)
        ]
        held = self._types.underlying(value_type)
        holds_nothing = held.kind == "struct" and not self._structs.members(held)
        is_set = holds_nothing or all(value.content is True for _, value in pairs)
        return Mapping(listed.span, pairs, is_set=is_set)

    def _struct(self, record: Record, type_: Type) -> Constant:
        members = {member.name: member for member in self._structs.members(type_)}
        entries: dict[str, Node] = {}
        for name, entry in record.entries.items():
            if member := members.get(name):
                value = self._encoded_as(entry.value, member.type)
                is_inlined = member.is_embedded and not member.tag.name and value.entries
                entries.update(value.entries if is_inlined else {member.wire_name: value})
        return Constant(record.span, entries)
