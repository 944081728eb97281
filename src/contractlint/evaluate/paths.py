"""Paths through a function, and values that differ from one path to another."""

from msgspec import Struct
from msgspec.structs import replace

from contractlint.evaluate.environments import EVERYWHERE, NOWHERE, Environments
from contractlint.evaluate.facts import ANYTHING, Fact
from contractlint.evaluate.values import MISSING, Mark, Scalar, Text, Unknown, Value, string_of


class Path(Struct, frozen=True):
    """What is known on one way through a function. After a merge it stands for all the merged ways."""

    facts: dict[Unknown, Fact] = {}
    doubt: Unknown | None = None
    """Set if every one of those ways has passed a test of the probe that could not be decided."""
    cause: Mark | None = None
    """The last test of the probe."""
    direct: bool = False
    """True if nothing else has been tested since `cause`."""
    has_input: bool = True
    """False until the variable that holds the probe is assigned."""
    environments: Environments = EVERYWHERE
    """The environments in which the path may be taken."""
    sure: Environments = EVERYWHERE
    """The environments in which the path is taken without any doubt."""

    def about(self, value: Unknown) -> Fact:
        return self.facts.get(value) or value.fact or ANYTHING

    def because(self, cause: Mark) -> "Path":
        return Path(self.facts, self.doubt, cause, True, self.has_input, self.environments, self.sure)

    def assuming(self, value: Unknown, fact: Fact) -> "Path":
        doubt = self.doubt or (value if value.origin == "probe" else None)
        sure = NOWHERE if doubt else self.sure
        return Path(
            {**self.facts, value: fact}, doubt, self.cause, False, self.has_input, self.environments, sure
        )

    def within(self, environments: Environments) -> "Path":
        return (
            self
            if environments is EVERYWHERE
            else replace(self, environments=self.environments & environments, sure=self.sure & environments)
        )

    def emptying(self, gap: Unknown) -> "Path":
        """The part of this path on which a gap holds nothing."""
        if gap.surely_empty_in is EVERYWHERE:
            return self
        return replace(
            self, environments=self.environments & gap.empty_in, sure=self.sure & gap.surely_empty_in
        )

    def doubting(self, value: Unknown) -> "Path":
        return Path(
            self.facts, self.doubt or value, self.cause, False, self.has_input, self.environments, NOWHERE
        )

    def meet(self, earlier: "Path") -> "Path | None":
        """The part of this path that also went along `earlier`, or None if the two exclude each other."""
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
        environments, sure = self.environments & earlier.environments, self.sure & earlier.sure
        return Path(facts, doubt, cause, earlier.direct, self.has_input, environments, sure)

    def join(self, later: "Path") -> "Path":
        """A path that stands for both, and knows only what both know."""
        if later is self or (self.has_input and not later.has_input):
            return self
        if later.has_input and not self.has_input:
            return later
        facts, theirs = self.facts, later.facts
        if facts is not theirs:
            facts = {
                value: fact if fact is theirs[value] else fact | theirs[value]
                for value, fact in facts.items()
                if value in theirs
            }
        telling = self if self.weight > later.weight else later
        environments, sure = self.environments | later.environments, self.sure | later.sure
        return Path(
            facts,
            later.doubt and self.doubt,
            telling.cause,
            telling.direct,
            self.has_input,
            environments,
            sure,
        )

    @property
    def weight(self) -> int:
        """Ranks paths by how well they show what the probe has to do with an outcome."""
        if self.cause is None:
            return 0
        return 1 + self.direct + 2 * (self.cause.role != "control")


class Option(Struct, frozen=True):
    """One value of a choice, with the path on which it is that value."""

    value: Value
    path: Path


class Choice(Value, eq=False):
    """One of several values, each with the paths that give it. It never leaves the evaluator."""

    options: tuple[Option, ...]
    is_exclusive: bool = False
    """True once the paths of the options are known to exclude each other."""


def alternatives(value: Value) -> list[Value]:
    """The values of a choice, or else the value itself."""
    return [option.value for option in value.options] if isinstance(value, Choice) else [value]


def is_message(value: Value) -> bool:
    """Whether a value is, on every path, a string that is not empty."""
    return all(isinstance(alternative, Text) or string_of(alternative) for alternative in alternatives(value))


def is_missing(value: Value) -> bool:
    return isinstance(value, Scalar) and value.value is MISSING


def is_surely_there(value: Value) -> bool:
    if isinstance(value, Choice):
        return not any(is_missing(option.value) for option in value.options)
    return not is_missing(value)
