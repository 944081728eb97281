"""A named string or integer type is an enum of its typed constants, unless it plainly has more values."""

import re

from contractlint.languages.go.files import Symbol
from contractlint.languages.go.packages import Packages
from contractlint.languages.go.tokens import is_exported
from contractlint.notations.constant_lists import Constant
from contractlint.notations.values import literal
from contractlint.project.checkout import Project
from contractlint.shapes.model import Shape, Unknown

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BOUNDS = frozenset(("min", "max", "minimum", "maximum"))
_LANDMARKS = _BOUNDS | {"default", "no", "none", "nil", "zero", "empty", "invalid", "unlimited", "infinite"}
_COUNTERS = frozenset(("count", "num", "max", "end", "last", "len", "sentinel", "limit"))
_SCALING = ("<<", "|", "*")


class Enums:
    def __init__(self, project: Project) -> None:
        self._packages = project.service(Packages)
        self._project = project
        self._members: dict[Symbol, list[Shape]] = {}

    def members(self, type_: Symbol) -> list[Shape]:
        """The list is empty if it is not an enum."""
        if type_ not in self._members:
            constants, damage = self._typed_constants(type_)
            if any(is_exported(constant.name) for constant in constants):
                constants = {
                    symbol: value for symbol, value in constants.items() if not _is_counter(symbol, type_)
                }
            listed = {} if _is_open(type_, constants) else constants
            self._members[type_] = [
                *(literal(value.at(symbol.span)) for symbol, value in listed.items()),
                *damage,
            ]
        return self._members[type_]

    def _typed_constants(self, type_: Symbol) -> tuple[dict[Symbol, Constant], list[Unknown]]:
        constants: dict[Symbol, Constant] = {}
        damage: list[Unknown] = []
        files = dict.fromkeys([type_.file, *self._packages.of(type_.file).mentioning(type_.name, "const")])
        for file in files:
            known = {constant.name for constant in constants} | {type_.name}
            for symbol in file.symbols.values():
                stated = (symbol.type_text or symbol.value_text) if symbol.kind == "const" else ""
                if known.isdisjoint(re.findall(r"\w+", stated)):
                    continue
                if (value := self._value_if_typed(symbol, type_)) is not None:
                    constants[symbol] = value
                    known.add(symbol.name)
            errors = file.damaged_constants(type_.name)
            damage += (Unknown(error, "this syntax error may hide constants") for error in errors)
        return constants, damage

    def _value_if_typed(self, constant: Symbol, type_: Symbol) -> Constant | None:
        # Most types have no constants, and those need not load the interpreter.
        from contractlint.notations.go.values import WireValues

        return self._project.service(WireValues).member_of(type_, constant)


def _own_words(constant: Symbol, type_: Symbol) -> set[str]:
    return {word.lower() for word in _WORD.findall(constant.name.replace(type_.name, "_"))}


def _is_counter(constant: Symbol, type_: Symbol) -> bool:
    """As `numKinds` is, at the end of an `iota` block."""
    is_counted = "iota" in constant.value_text and not is_exported(constant.name)
    return is_counted and not _COUNTERS.isdisjoint(_own_words(constant, type_))


def _is_open(type_: Symbol, constants: dict[Symbol, Constant]) -> bool:
    """Flags combine, units multiply, and `DefaultPort` or `NoID` names one value of many."""
    values = {value.content for value in constants.values() if value.is_plain}
    is_counted = any(constant.iota or "iota" in constant.value_text for constant in constants)
    if values <= {0, ""} and len(values) == len(constants) and not is_counted:
        return True
    is_text = any(isinstance(value, str) for value in values)
    are_landmarks = all(_own_words(constant, type_) & _LANDMARKS for constant in constants)
    if are_landmarks and (len(constants) == 1 or not is_text):
        return True
    return not is_text and _are_flags_or_units(constants)


def _are_flags_or_units(constants: dict[Symbol, Constant]) -> bool:
    if any(not constant.operators.isdisjoint(_SCALING) for constant in constants):
        return True
    numbers = (value.content for value in constants.values())
    bits = {number for number in numbers if isinstance(number, int) and number > 0}
    return len(bits) >= 4 and all(bit.bit_count() == 1 for bit in bits)
