"""Sets of values, which say what an unknown value may be."""

import math

from msgspec import Struct

from contractlint.ir.form import Special


def atom_of(literal: object) -> str:
    """Names the class of a literal. No test of type or of truth tells the values of one class apart."""
    if isinstance(literal, str):
        return "string" if literal else "empty string"
    if isinstance(literal, Special):
        return "undefined"
    if isinstance(literal, bool):
        return "true" if literal else "false"
    if literal is None:
        return "null"
    return "zero" if literal == 0 or (isinstance(literal, float) and math.isnan(literal)) else "number"


class Fact(Struct, frozen=True):
    """A set of values, given as whole classes of values (atoms) with exceptions.

    If the atom `string` is in the set, `strings` lists the strings that are left out. If it is not, `strings`
    lists those that are in the set. The same goes for `numbers`.
    """

    atoms: frozenset[str]
    strings: frozenset[object] = frozenset()
    numbers: frozenset[object] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.atoms or self.strings or self.numbers)

    def __contains__(self, literal: object) -> bool:
        atom = atom_of(literal)
        listed = self.strings if atom == "string" else self.numbers if atom == "number" else ()
        return (atom in self.atoms) != (literal in listed)

    def __and__(self, other: "Fact") -> "Fact":
        ours, theirs = self.atoms, other.atoms
        return Fact(
            ours & theirs,
            _listed("string" in ours, self.strings, "string" in theirs, other.strings),
            _listed("number" in ours, self.numbers, "number" in theirs, other.numbers),
        )

    def __or__(self, other: "Fact") -> "Fact":
        ours, theirs = self.atoms, other.atoms
        return Fact(
            ours | theirs,
            _listed("string" not in ours, self.strings, "string" not in theirs, other.strings),
            _listed("number" not in ours, self.numbers, "number" not in theirs, other.numbers),
        )

    def __invert__(self) -> "Fact":
        return Fact(ANYTHING.atoms - self.atoms, self.strings, self.numbers)


def _listed(
    we_omit: bool, ours: frozenset[object], they_omit: bool, theirs: frozenset[object]
) -> frozenset[object]:
    """The list of the intersection of two sets, each of which lists what it omits or else what it holds."""
    if we_omit:
        return ours | theirs if they_omit else theirs - ours
    return ours - theirs if they_omit else ours & theirs


def kinds(*atoms: str) -> Fact:
    return Fact(frozenset(atoms))


def one_of(*literals: object) -> Fact:
    strings, numbers = (
        frozenset(literal for literal in literals if atom_of(literal) == atom)
        for atom in ("string", "number")
    )
    return Fact(frozenset(map(atom_of, literals)) - {"string", "number"}, strings, numbers)


ABSENT = kinds("undefined")
NULLISH = kinds("undefined", "null")
BOOLEAN = kinds("true", "false")
NUMBER = kinds("zero", "number")
STRING = kinds("empty string", "string")
ARRAY = kinds("empty array", "array")
OBJECT = kinds("empty object", "object")
FUNCTION = kinds("function")
JSON = NULLISH | BOOLEAN | NUMBER | STRING | ARRAY | OBJECT
ANYTHING = JSON | FUNCTION | kinds("exotic")
