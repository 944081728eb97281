"""The shapes of the values that Go code encodes and decodes, on a server or in a client.

A type decides the shape. Only a map literal, and a field that may hold anything, are read from the value.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.endpoints.payloads import inferred, is_open, no_items
from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import member
from contractlint.evaluate.origins.queries import is_from
from contractlint.evaluate.origins.records import contents_of, key_name, stays_empty
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import Frame, Origin, alternatives, layers, one_of
from contractlint.ir import form
from contractlint.notations.go.forms import is_map, wire_names
from contractlint.notations.stated import declaration_of
from contractlint.notations.views import forced
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Field,
    Lazy,
    Number,
    Object,
    Shape,
    String,
    Union,
    union,
)
from contractlint.shapes.normal import normalize

JSON_PACKAGES = (
    "encoding/json",
    "github.com/goccy/go-json",
    "github.com/json-iterator/go",
    "github.com/bytedance/sonic",
)
MARSHALERS = [f"{package}.{name}" for package in JSON_PACKAGES for name in ("Marshal", "MarshalIndent")]
UNMARSHALERS = [f"{package}.Unmarshal" for package in JSON_PACKAGES]
ENCODERS = [f"{package}.NewEncoder" for package in JSON_PACKAGES]
DECODERS = [f"{package}.NewDecoder().Decode" for package in JSON_PACKAGES]
_GIVE_TEXT = [f"strconv.{name}" for name in ("Itoa", "FormatInt", "FormatUint", "FormatFloat", "FormatBool")]


def decoded_type(target: Origin) -> origins.Type | None:
    """The first type on the way to a variable that says more than `any` does."""
    for stated in stated_types(target):
        declaration = declaration_of(stated)
        if declaration and not is_open(declaration.reads):
            return stated
    return None


def sent_by_go(value: Origin, frames: Sequence[Frame]) -> Declaration | None:
    """`frames` are those that may add keys to a map. None if nothing is known of the value."""
    shape = forced(_Shapes(frames).of(value))
    if is_open(shape):
        return None
    stated = decoded_type(value)
    declaration = declaration_of(stated) if stated and not is_map(stated) else None
    # A handler has dealt with a nil pointer before it encodes one.
    if isinstance(shape, Union) and normalize(shape).shapes(Object):
        shape = union(shape.span, *(option for option in shape.members if not _is_null(option)))
    return (
        replace(declaration, span=shape.span, reads=shape, writes=shape)
        if declaration
        else inferred("", shape)
    )


class _Shapes:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._shapes: dict[Origin, Shape] = {}

    def of(self, value: Origin) -> Shape:
        return self._shapes.setdefault(value, Lazy(value.span, partial(self._shape, value)))

    def _shape(self, value: Origin) -> Shape:
        span = value.span
        match value:
            case origins.Typed():
                return self._filled(value, self._typed(value))
            case origins.OneOf():
                return self._filled(value, self._one_of(value))
            case origins.Record():
                return self._map(value)
            case origins.Items() if value.items:
                return self._filled(value, Array(span, union(span, *map(self.of, value.items))))
            case origins.Computed(operator="slice", operands=[whole, *_]):
                return self.of(whole)
            case origins.Element(collection=whole):
                return self._item_of(whole)
            case origins.Attribute(owner=origins.Typed() as whole) if value.name.isdigit():
                return self._item_of(whole)
            case origins.Literal(value=bool()):
                return Boolean(span)
            case origins.Literal(value=int() | float()):
                return Number(span)
            case origins.Literal(value=None):
                return Const(span, None)
            case origins.Literal(value=str(text)) if text:
                return Const(span, text)
            case origins.Text():
                return String(span)
            case origins.Result(site=site) if is_from(site.callee, *_GIVE_TEXT):
                return String(span)
        return Anything(span)

    def _one_of(self, value: origins.OneOf) -> Shape:
        given = [option for option in value.options if not _stands_in_for_nil(option, self._frames)]
        has_data = not all(_is_null(forced(self.of(option))) for option in given)
        shapes = (forced(self.of(option)) for option in (given if has_data else value.options))
        return union(value.span, *dict.fromkeys(shapes))

    def _item_of(self, whole: Origin) -> Shape:
        """Only a stated type counts, since a map among the items may be given more keys."""
        stated = decoded_type(whole)
        declaration = declaration_of(stated) if stated else None
        lists = normalize(declaration.writes).shapes(Array) if declaration else []
        return lists[0].items if len(lists) == 1 else Anything(whole.span)

    def _typed(self, value: origins.Typed) -> Shape:
        declaration = declaration_of(value.type)
        if declaration is None or is_open(declaration.writes):
            return self.of(value.value)
        if is_map(value.type):
            return declaration.writes if is_open(self.of(value.value)) else self.of(value.value)
        records = normalize(declaration.writes).shapes(Object)
        if len(records) != 1 or not any(is_open(field.shape) for field in records[0].fields.values()):
            return declaration.writes
        return self._envelope(value, records[0])

    def _filled(self, value: Origin, stated: Shape) -> Shape:
        """A slice of maps has the shape of those that are put in it, unless code changes them there."""
        if not any(is_open(one.items) for one in normalize(stated).shapes(Array)):
            return stated
        shapes = [self.of(item) for item in _put_in(value, self._frames, set())]
        targets = (write.target for frame in self._frames for write in flow_of(frame.code).writes)
        if not shapes or any(map(is_open, shapes)) or any("][" in target.span.text for target in targets):
            return stated
        return Array(value.span, union(value.span, *shapes))

    def _envelope(self, value: origins.Typed, record: Object) -> Shape:
        """A struct with a field such as `Data any`, which has the shape of what is put in it."""
        fields = dict(record.fields)
        for name, wire_name in wire_names(value.type).items():
            # What a hand-written method makes of a value is not known, whatever that value is.
            if wire_name in fields and normalize(fields[wire_name].shape).shapes(Anything):
                held = self._held_by(value, name)
                shape = Const(value.span, None) if self._is_left_nil(value, name) else self.of(held)
                fields[wire_name] = replace(fields[wire_name], shape=shape)
        return replace(record, fields=fields)

    def _held_by(self, struct: origins.Typed, name: str) -> Origin:
        """A struct that `var` declares is filled in by later statements."""
        assigned = [
            frame.trace(write.value)
            for frame in (self._frames if _is_only_declared(struct) else ())
            for write in flow_of(frame.code).writes
            if isinstance(target := write.target, form.Member)
            and target.key.span.text == name
            and struct in layers(frame.trace(target.target))
        ]
        if assigned:
            return one_of(struct.span, assigned)
        return member(struct.type.frame.tracer, struct, name, struct.span)

    def _is_left_nil(self, struct: Origin, name: str) -> bool:
        """Whether a literal fills in other fields, and nothing on the way assigns this one."""
        sites = [made.site if isinstance(made, origins.Instance) else None for made in alternatives(struct)]
        for site in sites:
            given = contents_of(site.keywords).entries if site else {}
            if site is None or not given or name in given or site.frame not in self._frames:
                return False
        return not any(f".{name} =" in frame.code.span.text for frame in self._frames)

    def _map(self, record: origins.Record) -> Shape:
        contents = contents_of(record)
        fields = {
            name: Field(
                name,
                entry.span,
                no_items(entry.span) if stays_empty(entry) else self.of(entry.value),
                entry.is_optional,
            )
            for name, entry in contents.entries.items()
        }
        is_whole = bool(fields) and not contents.others
        for frame in dict.fromkeys((record.frame, *self._frames)):
            is_whole &= not any(_is_filled_by(call, frame, record) for call in flow_of(frame.code).calls)
            for key, held in _later_keys(record, frame):
                name = key_name(key)
                is_whole &= name is not None
                if name is not None:
                    fields.setdefault(name, Field(name, key.span, self.of(held), optional=True))
        return Object(record.span, fields, None if is_whole else Anything(record.span))


def _stands_in_for_nil(value: Origin, frames: Iterable[Frame]) -> bool:
    """As in `if data == nil { data = gin.H{} }`, which says nothing of the data that there is."""
    for flow in (flow_of(frame.code) for frame in frames if frame.code.span.holds(value.span)):
        for name, binders in flow.binders.items():
            for binder in binders:
                if isinstance(binder, form.Assign) and binder.value.span.holds(value.span):
                    tests = (getattr(guard, "test", guard).span.text for guard in flow.guards.get(binder, ()))
                    if binder.value.span.text.endswith("{}") and f"{name} == nil" in tests:
                        return True
    return False


def _put_in(value: Origin, frames: Iterable[Frame], seen: set[Origin]) -> Iterator[Origin]:
    """The items of a slice: those of its literal, and those that are appended or put at an index."""
    for part in alternatives(value):
        if part in seen:
            continue
        seen.add(part)
        yield from (held for frame in frames for _, held in _later_keys(part, frame))
        if isinstance(part, origins.Items):
            for item in part.items:
                yield from (
                    _put_in(item.collection, frames, seen) if isinstance(item, origins.Element) else [item]
                )
        elif not _is_only_declared(part):
            yield origins.Element(part.span, part)


def _is_only_declared(value: Origin) -> bool:
    return all(
        isinstance(one, origins.Unknown) and one.reason == form.NO_VALUE for one in alternatives(value)
    )


def _later_keys(record: Origin, frame: Frame) -> Iterator[tuple[Origin, Origin]]:
    for write in flow_of(frame.code).writes:
        match write.target:
            case form.Member(target=form.Name() as owner, key=key, subscript=True):
                if record in alternatives(frame.trace(owner)):
                    yield frame.trace(key), frame.trace(write.value)


def _is_filled_by(call: form.Call, frame: Frame, record: origins.Record) -> bool:
    """Whether a map is handed to a function that may add to it, which is any that does not send it."""
    names = [node for node in call.arguments if isinstance(node, form.Name)]
    if not names or any(word in callee_name(call) for word in ("JSON", "Encode", "Marshal", "len")):
        return False
    binders = (binder for name in names for binder in flow_of(frame.code).read_by(name))
    values = (
        binder.value for binder in binders if isinstance(binder, form.Assign) and binder.value.annotation
    )
    if not any(record in alternatives(frame.trace(value)) for value in values):
        return False
    callees = alternatives(frame.site(call).callee)
    return any(not isinstance(callee, origins.Closure) or "] = " in callee.span.text for callee in callees)


def _is_null(shape: Shape) -> bool:
    return isinstance(shape, Const) and shape.value is None
