"""Paths through a function, and values that differ from one path to another."""

from msgspec import Struct
from msgspec.structs import replace

from contractlint.evaluate.facts import ANYTHING, Fact
from contractlint.evaluate.values import MISSING, Mark, Scalar, Text, Unknown, Value, string_of
from contractlint.evaluate.worlds import ALL, NONE, Worlds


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


class Option(Struct, frozen=True):
    value: Value
    path: Path


class Choice(Value, eq=False):
    """One of several values, each with the paths that give it. It never leaves the evaluator."""

    options: tuple[Option, ...]
    is_told_apart: bool = False


def alternatives(value: Value) -> list[Value]:
    return [option.value for option in value.options] if isinstance(value, Choice) else [value]


def is_message(value: Value) -> bool:
    return all(isinstance(each, Text) or string_of(each) for each in alternatives(value))


def is_missing(value: Value) -> bool:
    return isinstance(value, Scalar) and value.value is MISSING


def is_surely_there(value: Value) -> bool:
    if isinstance(value, Choice):
        return not any(is_missing(option.value) for option in value.options)
    return not is_missing(value)
