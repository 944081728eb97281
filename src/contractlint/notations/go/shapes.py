"""The shape of a type as encoding/json reads or writes it."""

from msgspec.structs import replace

from contractlint.languages.go.files import Symbol
from contractlint.notations.go.enums import Enums
from contractlint.notations.go.library import (
    BASIC,
    INTEGERS,
    MARSHALED,
    OMITTED_WHEN_EMPTY,
    PLAIN,
    WITHOUT_FIELDS,
)
from contractlint.notations.go.structs import Member, Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.views import Views, deferred_views, forced, reading_null
from contractlint.project.checkout import Project
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Field,
    Foreign,
    Object,
    Shape,
    String,
    Union,
    Unknown,
    nullable,
)

_NILABLE = ("pointer", "slice", "map")


class Shapes:
    def __init__(self, project: Project) -> None:
        self.types = project.service(Types)
        self._structs = project.service(Structs)
        self._enums = project.service(Enums)
        self._views: dict[Type, Views] = {}

    def whole(self, type_: Type) -> Views:
        """Of a type that stands alone."""
        return deferred_views(
            type_.span, "", lambda writing: self._or_null(type_, writing, built=True)
        ).forced()

    def _or_null(self, type_: Type, writing: bool, *, built: bool = False) -> Shape:
        shape = forced(self._not_nil(type_, writing)) if built else self._not_nil(type_, writing)
        is_nilable = self.types.underlying(type_).kind in _NILABLE
        return nullable(shape) if is_nilable and not self._structs.marshaler(type_, writing) else shape

    def _held(self, type_: Type, writing: bool) -> Shape:
        """Of a value inside another. Reading null into it is never an error: it is left as it was."""
        shape = self._or_null(type_, writing)
        return shape if writing or isinstance(shape, Union) else reading_null(shape)

    def _not_nil(self, type_: Type, writing: bool) -> Shape:
        if type_.kind not in ("named", "struct") and type_.depth <= 4:
            return self._build(type_, writing)
        if type_ not in self._views:
            name = type_.symbol.name if type_.symbol else ""
            self._views[type_] = deferred_views(type_.span, name, lambda side: self._build(type_, side))
        return self._views[type_].side(writing)

    def _build(self, type_: Type, writing: bool) -> Shape:
        method = self._structs.marshaler(type_, writing)
        if isinstance(method, Symbol):
            # Where both directions are hand-written, one place stands for both, to make one finding.
            encoder = self._structs.marshaler(type_, True)
            method = encoder if isinstance(encoder, Symbol) else method
            return Unknown(method.span, f"its JSON is decided by the hand-written `{method.name}`")
        if method:
            return MARSHALED[method.name](method.span)
        inner = self.types.underlying(type_)
        is_scalar = inner.name == "string" or inner.name in INTEGERS
        if type_.symbol and is_scalar and (members := self._enums.members(type_.symbol)):
            return Union(type_.span, tuple(members))
        return self._structural(inner, writing) if inner.body is None else self._object(type_, writing)

    def _structural(self, type_: Type, writing: bool) -> Shape:
        span, arguments = type_.span, type_.arguments
        match type_.kind:
            case "basic":
                return BASIC[type_.name](span)
            case "any":
                return Anything(span)
            case "pointer":
                return self._or_null(arguments[0], writing)
            case "slice" if self._is_byte(arguments[0]):
                return String(span)
            case "slice" | "array":
                return Array(span, self._held(arguments[0], writing), type_.length or 0, type_.length)
            case "map":
                keys = forced(self._not_nil(arguments[0], writing))
                limited = keys if isinstance(keys, Union) else None
                return Object(span, extra=self._held(arguments[1], writing), keys=limited)
            case "code":
                return Foreign(span, "channel" if "chan" in span.text[:6] else "function")
            case "interface":
                return Unknown(span, "an interface has the JSON of whatever type it holds")
        if type_.name in PLAIN:
            return PLAIN[type_.name](span)
        if type_.name in WITHOUT_FIELDS:
            return Object(span)
        return _not_known(type_)

    def _is_byte(self, type_: Type) -> bool:
        return self.types.underlying(type_).name in ("byte", "uint8") and not self._structs.marshaler(
            type_, True
        )

    def _object(self, struct: Type, writing: bool) -> Shape:
        layout = self._structs.layout(struct)
        fields = (self._field(member, member in layout.behind_pointer, writing) for member in layout.fields)
        extra = _not_known(layout.unseen[0]) if layout.unseen else None
        return Object(struct.span, {field.name: field for field in fields}, extra)

    def _field(self, member: Member, is_behind_pointer: bool, writing: bool) -> Field:
        type_, options = member.type, member.tag.options
        is_omitted = writing and (
            "omitzero" in options or ("omitempty" in options and self._can_be_empty(type_))
        )
        if "string" in options and self._is_quoted(member.target, writing):
            shape: Shape = String(type_.span)
            if not writing or (type_.kind == "pointer" and not is_omitted):
                shape = nullable(shape) if type_.kind == "pointer" else reading_null(shape)
        else:
            shape = self._not_zero(type_) if is_omitted else self._held(type_, writing)
        optional = not writing or is_omitted or is_behind_pointer
        named = bool(member.tag.name)
        return Field(member.wire_name, member.span, shape, optional, doc=member.doc, named_explicitly=named)

    def _not_zero(self, type_: Type) -> Shape:
        shape = self._not_nil(type_, True)
        if self.types.underlying(type_).kind == "basic" and isinstance(enum := forced(shape), Union):
            kept = tuple(each for each in enum.members if not isinstance(each, Const) or each.value)
            return shape if len(kept) == len(enum.members) else replace(enum, members=kept)
        return shape

    def _can_be_empty(self, type_: Type) -> bool:
        inner = self.types.underlying(type_)
        if inner.name in MARSHALED:
            return inner.name in OMITTED_WHEN_EMPTY
        return inner.kind != "struct" and (inner.kind != "array" or inner.length == 0)

    def _is_quoted(self, type_: Type, writing: bool) -> bool:
        inner = self.types.underlying(type_)
        return (inner.kind == "basic" or inner.name in PLAIN) and not self._structs.marshaler(type_, writing)


def _not_known(type_: Type) -> Unknown:
    if type_.name in MARSHALED:
        return Unknown(type_.span, f"`{type_.name}` does not pass its encoding methods on to this type")
    reason = f"`{type_.name}` is declared outside the checked folder, and its JSON is not known"
    return type_.problem or Unknown(type_.span, reason)
