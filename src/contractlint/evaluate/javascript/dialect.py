"""How JavaScript reads a property and finds a method."""

from contractlint.core.source import Span
from contractlint.evaluate.facts import ARRAY, FUNCTION, NULLISH, OBJECT, kinds
from contractlint.evaluate.javascript import methods, operators
from contractlint.evaluate.javascript.functions import CONSTANTS, FUNCTIONS, class_name, has_own
from contractlint.evaluate.javascript.patterns import translated
from contractlint.evaluate.javascript.prototypes import has_method
from contractlint.evaluate.running import containers, records
from contractlint.evaluate.running.calling import class_member, native_member
from contractlint.evaluate.running.machine import Builtin, Dialect, Machine
from contractlint.evaluate.running.operations import template
from contractlint.evaluate.taint import computed, unknown_from
from contractlint.evaluate.values import (
    UNDEFINED,
    Class,
    Closure,
    Exotic,
    External,
    Native,
    Pattern,
    Record,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    external,
    string_of,
)

_ON_ANYTHING: dict[str, Builtin] = {
    "hasOwnProperty": has_own,
    "toString": lambda machine, site: None if site.arguments[1:] else template(machine, site.span, [site[0]]),
}
_ON_UNKNOWN = {
    name: builtin
    for name, builtin in (methods.STRING_METHODS | methods.ARRAY_METHODS).items()
    if name not in ("values", "entries", "concat", "indexOf")
}


def _member(machine: Machine, owner: Value, key: Value, span: Span, _: bool) -> Value:
    name = string_of(key)
    match owner:
        case Record():
            return _record_member(machine, owner, key, span)
        case Native() if name is not None:
            return native_member(owner, name, span)
        case Class() if name is not None:
            found = class_member(machine, owner, name, owner, span)
            return found or (Scalar(span, owner.form.name) if name == "name" else unknown_from(span, owner))
        case External() if f"{owner.name}.{name}" in CONSTANTS:
            return Scalar(span, CONSTANTS[f"{owner.name}.{name}"])
        case Unknown() if name == "length":
            machine.notice("look", owner, None, span)
            return containers.length(machine, owner, span)
        case Unknown():
            return records.member_of_unknown(machine, owner, key, span)
        case Pattern() if name in ("source", "flags"):
            return Scalar(span, getattr(owner, name))
        case Scalar() | Sequence():
            return _built_in_member(machine, owner, key, span)
    return unknown_from(span, owner, key)


def _record_member(machine: Machine, owner: Record, key: Value, span: Span) -> Value:
    name = string_of(key)
    if owner.kind == "map":
        if name == "size":
            return containers.length(machine, records.keys(machine, owner, span), span)
        return unknown_from(span, owner)
    if name is not None and name not in owner.entries:
        if found := class_member(machine, owner.of, name, owner, span):
            return found
        if name == "constructor" and owner.kind == "object":
            return computed(external("Object", span), owner)
    return records.get_or_nothing(machine, owner, key, span)


def _built_in_member(machine: Machine, owner: Scalar | Sequence, key: Value, span: Span) -> Value:
    name = string_of(key)
    if isinstance(owner, Scalar) and owner.value in NULLISH:
        machine.fail("TypeError", span, owner)
    if isinstance(owner, Sequence) and name == ("size" if owner.kind == "set" else "length"):
        return containers.length(machine, owner, span)
    if (content := string_of(owner)) is not None and name == "length":
        units = len(content.encode("utf-16-le", "surrogatepass")) // 2
        return computed(Scalar(span, units), owner, facet="limit")
    if name == "constructor" and (kind := class_name(machine, owner)):
        return computed(external(kind, span), owner)
    return _item_or_method(machine, owner, key, span)


def _item_or_method(machine: Machine, owner: Scalar | Sequence, key: Value, span: Span) -> Value:
    name = string_of(key)
    if name is not None and name.isascii() and name.isdigit():
        key, name = Scalar(span, int(name)), None
    has_items = isinstance(owner, Sequence) or string_of(owner) is not None
    if has_items and _may_be_index(key):
        if found := containers.item_at(machine, containers.elements(machine, owner, span), key, span):
            return found
    elif has_method(owner, name):
        return unknown_from(span, owner, fact=FUNCTION)
    return computed(machine.nothing(span), owner)


def _may_be_index(key: Value) -> bool:
    if isinstance(key, Scalar):
        return type(key.value) is int and key.value >= 0
    return not isinstance(key, Exotic)


def _table(receiver: Value) -> dict[str, Builtin]:
    match receiver:
        case Sequence():
            return methods.ARRAY_METHODS
        case Scalar(value=str()) | Text():
            return methods.STRING_METHODS
        case Record(kind="map"):
            return methods.MAP_METHODS
        case Pattern():
            return methods.PATTERN_METHODS
        case Closure():
            return methods.FUNCTION_METHODS
        case Unknown(origin="input" | "probe") if receiver.callee is None:
            return _ON_UNKNOWN
    return {}


def _method(receiver: Value, name: str) -> Builtin | None:
    if isinstance(receiver, Native | External | Class):
        return None
    if isinstance(receiver, Record) and receiver.kind != "map" and (name in receiver.entries or receiver.of):
        return None
    if isinstance(receiver, Scalar) and receiver.value in NULLISH:
        return None
    if found := _table(receiver).get(name) or _ON_ANYTHING.get(name):
        return found
    return _unlisted_method(receiver, name)


def _unlisted_method(receiver: Value, name: str) -> Builtin | None:
    """Calling a string's method on a number throws. Any other method of plain data is not followed."""
    is_data = isinstance(receiver, Scalar | Sequence) or (isinstance(receiver, Record) and receiver.mark)
    if is_data and name in methods.STRING_METHODS | methods.ARRAY_METHODS and not has_method(receiver, name):
        return _not_a_function
    return (lambda machine, site: None) if isinstance(receiver, Scalar | Sequence) else None


def _not_a_function(machine: Machine, site: Site) -> Value:
    machine.fail("TypeError", site.span, site[0])


JAVASCRIPT = Dialect(
    truthy=kinds("true", "number", "string", "exotic") | ARRAY | OBJECT | FUNCTION,
    nothing=UNDEFINED,
    same=operators.same,
    text=operators.text,
    member=_member,
    method=_method,
    functions=FUNCTIONS,
    operators=operators.OPERATORS,
    type_names=operators.TYPES,
    translate_pattern=translated,
)
