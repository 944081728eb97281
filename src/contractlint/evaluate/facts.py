"""What is known on one path through a function: about unknown values, and about the probe."""

import math

from msgspec import Struct
from msgspec.structs import replace

from contractlint.evaluate.values import Mark, Unknown
from contractlint.evaluate.worlds import ALL, NONE, Worlds
from contractlint.ir.form import Special


def atom_of(literal: object) -> str:
    """The class of values that no type test and no truth test can tell apart."""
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
    """A set of values: some atoms, but for the listed strings and numbers, which are the other way."""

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
    strings, numbers = (frozenset(v for v in literals if atom_of(v) == atom) for atom in ("string", "number"))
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


class Path(Struct, frozen=True):
    """Stands for all the paths that were merged into it."""

    facts: dict[Unknown, Fact] = {}
    doubt: Unknown | None = None
    """Set if every one of them has passed a test of the probe that could not be decided."""
    cause: Mark | None = None
    """The last test of the probe."""
    direct: bool = False
    """Nothing else has been tested since."""
    bound: bool = True
    """False until the variable that holds the probe is assigned."""
    worlds: Worlds = ALL
    """Those in which it may be taken."""
    sure: Worlds = ALL
    """Those in which it is taken without any doubt."""

    def about(self, value: Unknown) -> Fact:
        return self.facts.get(value) or value.fact or ANYTHING

    def because(self, cause: Mark) -> "Path":
        return Path(self.facts, self.doubt, cause, True, self.bound, self.worlds, self.sure)

    def assuming(self, value: Unknown, fact: Fact) -> "Path":
        doubt = self.doubt or (value if value.origin == "probe" else None)
        sure = NONE if doubt else self.sure
        return Path({**self.facts, value: fact}, doubt, self.cause, False, self.bound, self.worlds, sure)

    def within(self, worlds: Worlds) -> "Path":
        return self if worlds is ALL else replace(self, worlds=self.worlds & worlds, sure=self.sure & worlds)

    def emptying(self, gap: Unknown) -> "Path":
        """The part on which a gap holds nothing."""
        if gap.surely_empty_in is ALL:
            return self
        return replace(self, worlds=self.worlds & gap.empty_in, sure=self.sure & gap.surely_empty_in)

    def doubting(self, value: Unknown) -> "Path":
        return Path(self.facts, self.doubt or value, self.cause, False, self.bound, self.worlds, NONE)

    def meet(self, earlier: "Path") -> "Path | None":
        """Those that also went along `earlier`; None if there are none."""
        facts = self.facts
        if earlier.facts is not facts:
            facts = dict(facts)
            for value, fact in earlier.facts.items():
                known = facts.setdefault(value, fact)
                if known is not fact:
                    facts[value] = known & fact
                    if not facts[value]:
                        return None
        doubt, cause = self.doubt or earlier.doubt, earlier.cause or self.cause
        worlds, sure = self.worlds & earlier.worlds, self.sure & earlier.sure
        return Path(facts, doubt, cause, earlier.direct, self.bound, worlds, sure)

    def join(self, later: "Path") -> "Path":
        if later is self or (self.bound and not later.bound):
            return self
        if later.bound and not self.bound:
            return later
        facts, theirs = self.facts, later.facts
        if facts is not theirs:
            facts = {v: f if f is theirs[v] else f | theirs[v] for v, f in facts.items() if v in theirs}
        telling = self if self.weight > later.weight else later
        worlds, sure = self.worlds | later.worlds, self.sure | later.sure
        return Path(
            facts, later.doubt and self.doubt, telling.cause, telling.direct, self.bound, worlds, sure
        )

    @property
    def weight(self) -> int:
        """How well it shows what the probe has to do with an outcome."""
        if self.cause is None:
            return 0
        return 1 + self.direct + 2 * (self.cause.role != "control")
