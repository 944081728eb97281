"""The shape of a type as encoding/json, or a library like it, reads or writes it."""

from functools import partial

from contractlint.languages.go.files import Symbol
from contractlint.notations.go.encodings import JSON, TOML, YAML, Encoding
from contractlint.notations.go.enums import Enums
from contractlint.notations.go.fields import Fields, View
from contractlint.notations.go.library import (
    BASIC,
    INTEGERS,
    MARSHALED,
    PLAIN,
    UNDECODED,
    WITHOUT_FIELDS,
    any_scalar,
)
from contractlint.notations.go.structs import Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.go.validation import Rules, Validation
from contractlint.notations.scalar_types import decimal, implied, integer_text, not_evaluated
from contractlint.notations.views import Views, deferred_views, forced, reading_null
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Notation
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Anything,
    Array,
    Coerced,
    Field,
    Foreign,
    Lazy,
    Object,
    Shape,
    String,
    Union,
    Unknown,
    nullable,
)
from contractlint.shapes.verdicts import Probe

GO = Notation("Go", "type")
_NILABLE = ("pointer", "slice", "map")


class Shapes:
    def __init__(self, project: Project, encoding: Encoding = JSON) -> None:
        self._project = project
        self.types = project.service(Types)
        self._encoding = encoding
        self.structs = project.service(Structs) if encoding is JSON else Structs(project, encoding)
        self._enums = project.service(Enums)
        self.validation = Validation(project, self.structs)
        self._fields = Fields(project, self)
        self._views: dict[Type, Views] = {}
        self._wholes: dict[Type, Views] = {}
        self._unvalidated: dict[Type, Shape] = {}

    def whole(self, type_: Type) -> Views:
        """Of a type that stands alone. Gin validates each element of a body that is a list."""

        def build(writing: bool) -> Shape:
            view, inner = View.of(writing), self.types.underlying(type_)
            if inner.kind == "slice" and self.validation.has_rules(
                self.validation.target(inner.arguments[0])
            ):
                return self._fields.value(type_, Rules(elements=Rules()), view)[0]
            return self._with_nil(type_, view, forced(self.not_nil(type_, view)))

        if type_ not in self._wholes:
            self._wholes[type_] = deferred_views(type_.span, "", build).forced()
        return self._wholes[type_]

    def held(self, type_: Type, view: View) -> Shape:
        """Of a value inside another."""
        return self.with_zero(type_, view, self.not_nil(type_, view))

    def with_zero(self, type_: Type, view: View, shape: Shape) -> Shape:
        """Reading null is never an error: the value is left as it was."""
        whole = self._with_nil(type_, view, shape)
        return whole if view.is_writing or whole is not shape else reading_null(shape)

    def not_nil(self, type_: Type, view: View) -> Shape:
        if type_.kind not in ("named", "struct") and type_.depth <= 4:
            return self._build(type_, view)
        name = type_.symbol.name if type_.symbol else ""
        if type_ not in self._views:
            self._views[type_] = deferred_views(
                type_.span, name, lambda side: self._build(type_, View.of(side))
            )
            self._unvalidated[type_] = Lazy(type_.span, partial(self._without_rules, type_), name)
        return self._unvalidated[type_] if view is View.DECODED else self._views[type_].side(view.is_writing)

    def is_bytes(self, type_: Type) -> bool:
        if type_.kind != "slice":
            return False
        element = type_.arguments[0]
        is_byte = self.types.underlying(element).name in ("byte", "uint8")
        return is_byte and not self.structs.marshaler(element, True)

    def container(self, type_: Type, view: View, element: Shape) -> Shape:
        """A slice, array or map of such elements."""
        if type_.kind == "map":
            return self._map(type_, view, element)
        array = Array(type_.span, element, type_.length or 0, type_.length, implied=True)
        if view.is_writing or type_.length is None:
            return array
        return Coerced(type_.span, array, partial(_is_cut_to_fit, array))

    def _with_nil(self, type_: Type, view: View, shape: Shape) -> Shape:
        is_nilable = self.types.underlying(type_).kind in _NILABLE
        return nullable(shape) if is_nilable and not self.structs.marshaler(type_, view.is_writing) else shape

    def _without_rules(self, type_: Type) -> Shape:
        if self.validation.has_rules(self.validation.target(type_)):
            return self._build(type_, View.DECODED)
        return self._views[type_].reads

    def _build(self, type_: Type, view: View) -> Shape:
        method = self.structs.marshaler(type_, view.is_writing)
        if isinstance(method, Symbol) and view.is_writing and (other := self._stand_in(method)):
            return self._object(other, view)
        if isinstance(method, Symbol) and not view.is_writing and (shape := self._decoded(method, view)):
            return shape
        if isinstance(method, Symbol):
            # Where both directions are hand-written, one place stands for both, to make one finding.
            encoder = self.structs.marshaler(type_, True)
            method = encoder if isinstance(encoder, Symbol) else method
            form = "JSON" if self._encoding is JSON else "form"
            return Unknown(method.span, f"its {form} is decided by the hand-written `{method.name}`")
        if method:
            return MARSHALED[method.name](method.span)
        inner = self.types.underlying(type_)
        is_scalar = inner.name == "string" or inner.name in INTEGERS
        if type_.symbol and is_scalar and (members := self._enums.members(type_.symbol)):
            return Union(type_.span, tuple(members))
        return self._structural(inner, view) if inner.body is None else self._object(type_, view)

    def _decoded(self, method: Symbol, view: View) -> Shape | None:
        """mapstructure calls a type's methods only if a hook tells it to."""
        if self._encoding not in (YAML, TOML):
            return None
        from contractlint.notations.go.decoders import accepted

        return accepted(self._project, method, lambda type_: self.not_nil(type_, view))

    def _stand_in(self, method: Symbol) -> Type | None:
        """The struct that a hand-written method encodes in place of its own."""
        if not method.name.endswith(".MarshalJSON"):
            return None
        from contractlint.notations.go.marshalers import encoded_instead

        stated = encoded_instead(self._project, method)
        struct = self.validation.target(stated) if stated else None
        is_plain = struct and self.types.underlying(struct).body and not self.structs.marshaler(struct, True)
        return struct if is_plain else None

    def _structural(self, type_: Type, view: View) -> Shape:
        span, arguments = type_.span, type_.arguments
        match type_.kind:
            case "basic" if type_.name == "string" and self._encoding is YAML:
                return any_scalar(span)
            case "outside" if type_.name in UNDECODED and self._encoding is YAML:
                return Anything(span)
            case "outside" if type_.name == "time.Duration" and self._encoding is not JSON:
                return decimal(span)
            case "basic":
                return BASIC[type_.name](span)
            case "any":
                return Anything(span)
            case "pointer":
                return self._with_nil(arguments[0], view, self.not_nil(arguments[0], view))
            case "slice" if self.is_bytes(type_):
                return implied("byte")(span)
            case "slice" | "array" | "map":
                return self.container(type_, view, self.held(arguments[-1], view.unvalidated))
            case "code":
                return Foreign(span, "channel" if "chan" in span.text[:6] else "function")
            case "interface":
                return Unknown(span, "an interface has the JSON of whatever type it holds")
        if type_.name in PLAIN:
            return PLAIN[type_.name](span)
        return Object(span) if type_.name in WITHOUT_FIELDS else _not_known(type_)

    def _map(self, type_: Type, view: View, values: Shape) -> Shape:
        key = type_.arguments[0]
        keys = forced(self.not_nil(key, view))
        if isinstance(keys, Union):
            return Object(type_.span, extra=values, keys=keys)
        subject = self.validation.subject(key)
        if subject == "integer":
            return Object(type_.span, extra=values, keys=integer_text(key.span))
        if subject == "string" or isinstance(keys, String) or self.structs.marshaler(key, view.is_writing):
            return Object(type_.span, extra=values)
        if isinstance(keys, Unknown):
            return not_evaluated(
                key.span, Object(type_.span, extra=values), f"the key type `{key.span.text}`"
            )
        return Unknown(key.span, "the keys of this map cannot be keys in JSON")

    def _object(self, struct: Type, view: View) -> Shape:
        layout = self.structs.layout(struct)
        fields = (
            self._fields.field(member, member in layout.behind_pointer, view) for member in layout.fields
        )
        rest = self.held(layout.rest, view) if layout.rest else None
        extra = _not_known(layout.unseen[0]) if layout.unseen else rest
        by_name = {field.name: field for field in fields}
        if not view.is_writing:
            by_name |= {
                field.name: field for field in self._only_written(struct) if field.name not in by_name
            }
        ignores_case = self._encoding.ignores_case and not view.is_writing
        shape = Object(struct.span, by_name, extra, ignores_case=ignores_case)
        return self._fields.with_struct_rules(shape, struct, layout, view)

    def _only_written(self, struct: Type) -> list[Field]:
        """The keys of a hand-written encoder belong to the type, though any value is skipped in reading."""
        method = self.structs.marshaler(struct, True)
        other = self._stand_in(method) if isinstance(method, Symbol) else None
        members = self.structs.layout(other).fields if other else []
        return [Field(member.wire_name, member.span, Anything(member.span), True) for member in members]


def _is_cut_to_fit(array: Array, probe: Probe) -> bool:
    """An array is read from a list of any length: the rest is dropped, or left zero."""
    return isinstance(probe, list) and all(
        judge(array.items, item).accepted for item in probe[: array.max_items]
    )


def _not_known(type_: Type) -> Unknown:
    if type_.name in MARSHALED:
        return Unknown(type_.span, f"`{type_.name}` does not pass its encoding methods on to this type")
    reason = f"`{type_.name}` is declared outside the checked folder, and its JSON is not known"
    return type_.problem or Unknown(type_.span, reason)
