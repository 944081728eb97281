"""How Python reads an attribute or an item, and finds a method."""

import math
import operator
import sys
from functools import partial

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.facts import FUNCTION, kinds
from contractlint.evaluate.python import methods, operators
from contractlint.evaluate.python.functions import FUNCTIONS
from contractlint.evaluate.running import containers, records
from contractlint.evaluate.running.calling import class_member, native_member
from contractlint.evaluate.running.machine import Builtin, Dialect, Machine
from contractlint.evaluate.taint import computed, unknown_from
from contractlint.evaluate.values import (
    Class,
    Closure,
    EnumMember,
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
    string_of,
)

_CONSTANTS = {
    **methods.FLAGS,
    "math.inf": math.inf,
    "math.nan": math.nan,
    "math.pi": math.pi,
    "sys.maxsize": sys.maxsize,
}
_ON_UNKNOWN = methods.STRING_METHODS | {
    name: methods.DICT_METHODS[name] for name in ("get", "keys", "values", "items")
}


def _member(machine: Machine, owner: Value, key: Value, span: Span, is_item: bool) -> Value:
    name = string_of(key)
    if isinstance(owner, External) and (known := _library_member(owner, key, span, is_item)):
        return known
    if isinstance(owner, Unknown):
        if name == "__args__" and name in owner.fields:
            return owner.fields[name].arguments[0]
        return records.member_of_unknown(machine, owner, key, span)
    found = (
        _item(machine, owner, key, span) if is_item else name and _attribute(machine, owner, name, key, span)
    )
    return found or unknown_from(span, owner, key)


def _library_member(owner: External, key: Value, span: Span, is_item: bool) -> Value | None:
    if is_item:
        return _literal(key, span) if owner.name == "typing.Literal" else None
    name = string_of(key)
    if f"{owner.name}.{name}" in _CONSTANTS:
        return Scalar(span, _CONSTANTS[f"{owner.name}.{name}"])
    return computed(Scalar(span, owner.name.rpartition(".")[2]), owner) if name == "__name__" else None


def _literal(members: Value, span: Span) -> Value:
    """`Literal[...]`, with those that are nested in it flattened."""
    given = members.items if isinstance(members, Sequence) else (members,)
    items: list[Value] = []
    for member in given:
        inner = member.fields.get("__args__") if isinstance(member, Unknown) else None
        items += getattr(inner.arguments[0], "items", ()) if inner else (member,)
    reason = f"{excerpt(span)} is a type"
    listed = Unknown(span, reason, arguments=(Sequence(span, tuple(items), "tuple"),))
    return Unknown(span, reason, fields={"__args__": listed})


def _item(machine: Machine, owner: Value, key: Value, span: Span) -> Value | None:
    if isinstance(owner, Class):
        return _item(machine, owner.cases, key, span) if owner.cases else owner
    if isinstance(owner, Record):
        if getattr(key, "kind", "") in ("list", "object"):
            machine.fail("TypeError", span, key)
        return records.get(machine, owner, key, span, partial(_missing_item, machine, owner, key, span))
    if not isinstance(owner, Scalar | Sequence):
        return None
    if isinstance(key, Scalar) and not isinstance(key.value, int):
        machine.fail("TypeError", span, owner, key)
    return containers.item_at(machine, containers.elements(machine, owner, span), key, span) or machine.fail(
        "IndexError", span, owner, key
    )


def _missing_item(machine: Machine, owner: Record, key: Value, span: Span, missing: Value) -> Value:
    """A `defaultdict` keeps its factory as the argument that it was made from."""
    if owner.kind != "object" or not owner.arguments:
        machine.fail("KeyError", span, missing)
    return machine.assign_member(owner, key, machine.apply(owner.arguments[0], span), span)


def _attribute(machine: Machine, owner: Value, name: str, key: Value, span: Span) -> Value | None:
    match owner:
        case Native():
            return native_member(owner, name, span)
        case EnumMember() if name in ("value", "name"):
            return computed(Scalar(owner.span, getattr(owner, name)), owner)
        case Class(cases=Record() as cases) if name in cases.entries:
            return cases.entries[name].value
        case Class(cases=Record() as cases) if name in ("__members__", "_member_map_"):
            return cases
        case Class(cases=Record()) if name == "_value2member_map_":
            return containers.elements(machine, owner, span)
        case Class():
            return (
                Scalar(span, owner.form.name)
                if name == "__name__"
                else class_member(machine, owner, name, owner, span)
            )
        case Record():
            return _field(machine, owner, name, key, span)
        case Closure() if name == "__name__":
            return Scalar(span, owner.function.name)
        case Pattern() if name == "pattern":
            return Scalar(span, owner.source)
        case Scalar() | Sequence() if not isinstance(owner, EnumMember) and not hasattr(_sample(owner), name):
            if owner.mark and name == "value":
                # The probe may stand for a member of an enum.
                return owner
            machine.fail("AttributeError", span, owner)
    return None


def _field(machine: Machine, owner: Record, name: str, key: Value, span: Span) -> Value | None:
    """The input may be a dict or an object, so it answers to both."""
    if name not in owner.entries:
        is_field = owner.mark and isinstance(owner.of, Class) and _is_instance_field(owner.of, name)
        if not is_field and (found := class_member(machine, owner.of, name, owner, span)):
            return found
        if name == "__class__":
            return owner.of
    if owner.mark or owner.kind == "instance":
        return records.get_or_nothing(machine, owner, key, span)
    return None


def _is_instance_field(cls: Class, name: str) -> bool:
    return name in cls.form.fields and not name.isupper() and not name.startswith("_")


def _sample(value: Scalar | Sequence) -> object:
    return value.value if isinstance(value, Scalar) else {"list": [], "tuple": (), "set": set()}[value.kind]


def _method(receiver: Value, name: str) -> Builtin | None:
    match receiver:
        case Record(kind="object" | "enum"):
            if receiver.mark and not receiver.of and name in methods.STRING_METHODS | methods.LIST_METHODS:
                return methods.DICT_METHODS.get(name, _no_such_method)
            return methods.DICT_METHODS.get(name)
        case Scalar() | Sequence() if not hasattr(_sample(receiver), name) and name != "is_integer":
            return None
        case Sequence():
            return methods.LIST_METHODS.get(name)
        case Scalar(value=str()) | Text():
            return methods.STRING_METHODS.get(name)
        case Scalar(value=int() | float()):
            return methods.NUMBER_METHODS.get(name)
        case Pattern():
            return methods.PATTERN_METHODS.get(name)
        case Unknown(origin="input" | "probe") if receiver.callee is None:
            return _ON_UNKNOWN.get(name)
    return None


def _no_such_method(machine: Machine, site: Site) -> Value:
    machine.fail("AttributeError", site.span, site[0])


PYTHON = Dialect(
    truthy=kinds("true", "number", "string", "array", "object", "exotic") | FUNCTION,
    nothing=None,
    same=operator.eq,
    text=operators.text,
    member=_member,
    method=_method,
    functions=FUNCTIONS,
    operators=operators.OPERATORS,
)
