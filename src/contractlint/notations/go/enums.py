"""A named string or integer type is an enum of its typed constants, unless it plainly has more values."""

import re

from contractlint.languages.go.files import Symbol
from contractlint.languages.go.packages import Packages
from contractlint.languages.go.tokens import is_exported
from contractlint.languages.syntax import descendants, first_error, text
from contractlint.notations.constant_lists import Constant
from contractlint.notations.go.constants import Constants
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
        self._constants = project.service(Constants)
        self._members: dict[Symbol, list[Shape]] = {}

    def members(self, type_: Symbol) -> list[Shape]:
        """None if it is not an enum."""
        if type_ not in self._members:
            constants, damage = self._typed_constants(type_)
            if any(is_exported(constant.name) for constant in constants):
                constants = {c: value for c, value in constants.items() if not _is_counter(c, type_)}
            listed = {} if _is_open(type_, constants) else constants
            self._members[type_] = [*(literal(value.at(c.span)) for c, value in listed.items()), *damage]
        return self._members[type_]

    def _typed_constants(self, type_: Symbol) -> tuple[dict[Symbol, Constant], list[Unknown]]:
        constants: dict[Symbol, Constant] = {}
        damage: list[Unknown] = []
        name = re.compile(rf"\b{re.escape(type_.name)}\b")
        files = dict.fromkeys([type_.file, *self._packages.of(type_.file).mentioning(type_.name, "const")])
        for file in files:
            known = {constant.name for constant in constants} | {type_.name}
            for symbol in file.symbols.values():
                stated = symbol.type or symbol.value
                if symbol.kind != "const" or stated is None:
                    continue
                if known.isdisjoint(re.findall(r"\w+", text(stated))):
                    continue
                typed = self._constants.of_symbol(symbol)
                if typed.type and typed.type.symbol is type_:
                    constants[symbol] = typed.value
                    known.add(symbol.name)
            for node in file.syntax.root.children if file.syntax.root.has_error else ():
                is_constant = node.type == "const_declaration" or (node.is_error and "const" in text(node))
                error = first_error(node) if is_constant and name.search(text(node)) else None
                # The grammar wants a line end before the `)` of a group, and Go does not.
                if error and (error != node or node.is_error):
                    damage.append(Unknown(file.syntax.span(error), "this syntax error may hide constants"))
        return constants, damage


def _own_words(constant: Symbol, type_: Symbol) -> set[str]:
    return {word.lower() for word in _WORD.findall(constant.name.replace(type_.name, "_"))}


def _is_counter(constant: Symbol, type_: Symbol) -> bool:
    """As `numKinds` is, at the end of an `iota` block."""
    is_counted = "iota" in text(constant.value) and not is_exported(constant.name)
    return is_counted and not _COUNTERS.isdisjoint(_own_words(constant, type_))


def _is_open(type_: Symbol, constants: dict[Symbol, Constant]) -> bool:
    """Flags combine, units multiply, and `DefaultPort` or `NoID` names one value of many."""
    values = {value.content for value in constants.values() if value.is_plain}
    if (
        not values - {0, ""}
        and len(values) == len(constants)
        and not any(c.iota or "iota" in text(c.value) for c in constants)
    ):
        return True
    words = [_own_words(constant, type_) for constant in constants]
    is_text = any(isinstance(value, str) for value in values)
    if all(each & _LANDMARKS for each in words) and (len(words) == 1 or not is_text):
        return True
    if is_text:
        return False
    parts = (node for constant in constants if constant.value for node in descendants(constant.value))
    if any(text(node.child_by_field_name("operator")) in _SCALING for node in parts):
        return True
    bits = {value for value in values if isinstance(value, int) and value > 0}
    return len(bits) >= 4 and all(bit.bit_count() == 1 for bit in bits)
