"""Python's tests of type."""

from functools import partial

from contractlint.core.source import Span
from contractlint.evaluate.facts import ARRAY, BOOLEAN, FUNCTION, NULLISH, NUMBER, OBJECT, STRING, Fact
from contractlint.evaluate.running import comparisons, containers, loops
from contractlint.evaluate.running.exceptions import is_instance
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.taint import answer
from contractlint.evaluate.values import Class, External, Record, Scalar, Sequence, Text, Unknown, Value

_NOTHING = Fact(frozenset())
_CLASSES: dict[str, Fact] = {
    "str": STRING,
    "bool": BOOLEAN,
    "NoneType": NULLISH,
    "object": ~_NOTHING,
    "Callable": FUNCTION,
    "Hashable": ~(ARRAY | OBJECT),
    "Sequence": ARRAY | STRING,
    **dict.fromkeys(("list", "List", "MutableSequence"), ARRAY),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping"), OBJECT),
    **dict.fromkeys(("Number", "Real"), NUMBER | BOOLEAN),
    **dict.fromkeys(("Iterable", "Collection", "Sized"), ARRAY | OBJECT | STRING),
}
_STANDARD = ("builtins", "typing", "collections", "numbers", "types")


def class_name(cls: Value) -> str:
    """The bare name of a class of the standard library."""
    if isinstance(cls, Scalar) and cls.value is None:
        return "NoneType"
    is_standard = isinstance(cls, External) and cls.name.partition(".")[0] in _STANDARD
    return getattr(cls, "name", "").rpartition(".")[2] if is_standard else ""


def instance_test(machine: Machine, value: Value, cls: Value, span: Span) -> Value:
    """The result of `isinstance(value, cls)`."""
    if isinstance(cls, Sequence):
        return loops.any_holds(
            machine, cls, span, lambda member, _: instance_test(machine, value, member, span)
        )
    name = class_name(cls)
    if isinstance(value, Sequence) and value.kind != "list" and name in ("list", "tuple", "set", "frozenset"):
        return Scalar(span, name.endswith(value.kind))
    if name in _CLASSES:
        return machine.test(value, _CLASSES[name], span, general=True)
    if isinstance(value, Record) and value.kind == "instance":
        return is_instance(value, cls, span)
    if name in ("int", "float", "Integral"):
        return _number_test(machine, value, float if name == "float" else int, span)
    return _other_class_test(machine, value, cls, span)


def _number_test(machine: Machine, value: Value, kind: type, span: Span) -> Value:
    if isinstance(value, Unknown):
        unsure = partial(comparisons.undecided, span, value)
        return machine.branch(value, span, unsure, lambda: Scalar(span, False), NUMBER | BOOLEAN)
    return answer(span, isinstance(value, Scalar) and isinstance(value.value, kind), value, general=True)


def _other_class_test(machine: Machine, value: Value, cls: Value, span: Span) -> Value:
    machine.notice("look", value, None, span)
    if isinstance(value, Record) and value.mark and not class_name(cls):
        # An object in JSON may stand for an instance of any class.
        return Unknown(span, "the class of the value is not known", origin="input", fact=BOOLEAN)
    if isinstance(value, Scalar) and isinstance(cls, Class) and cls.cases:
        return comparisons.contains(machine, containers.elements(machine, cls, span), value, span)
    if isinstance(value, Unknown | Text) or not isinstance(cls, Class | External):
        return comparisons.undecided(span, value, cls)
    return answer(span, False, value, general=True)
