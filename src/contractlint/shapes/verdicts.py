"""Questions that the comparer puts to a shape or to code, and the answers."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, Literal, Protocol, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.paths import FieldPath


class Marker(Enum):
    """Probes that are not one JSON value."""

    ABSENT = "absent"
    SOME_OBJECT = "object"
    """An object whose fields are unknown but valid."""
    SOME_ARRAY = "array"
    """An array whose length and items are unknown but valid."""


class Sized(Struct, frozen=True):
    """A probe: an array of this length whose items are unknown but valid."""

    length: int


Probe: TypeAlias = Any
"""A JSON value, a `Marker` or a `Sized`."""


class Verdict(Struct, frozen=True):
    outcome: Literal["accepted", "refused", "undecided"]
    span: Span
    """The test that decided it, or the expression that could not be evaluated."""
    message: str | None = None
    """Refused: what the code says, with `…` for parts that are not known. Undecided: why."""
    facet: Literal["limit", "pattern", "range"] | None = None
    """Set when a size or order comparison, a test of a string's form or an integer's width refused."""
    in_refinement: bool = False

    @property
    def accepted(self) -> bool:
        return self.outcome == "accepted"

    @property
    def refused(self) -> bool:
        return self.outcome == "refused"


class Hints(Struct):
    """What code holds the value at one path against. The comparer makes its probes from these."""

    span: Span | None = None
    """The first place that looks at the value; None if nothing does."""
    values: list[Json] = []
    bounds: list[float] = []
    lengths: list[int] = []
    patterns: list[str] = []
    fields: dict[str, Span] = {}
    """The fields of the value that it looks at."""


class Validator(Protocol):
    """Code that accepts or refuses a value: a validator function, a refinement, a schema keyword."""

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        """With the probe at `path`, everything around it present, and all else unknown but valid."""

    def hints(self, path: FieldPath) -> Hints: ...


class DefaultUse(Struct, frozen=True):
    """One use that tells a field's values apart."""

    span: Span
    outcome: Literal["agrees", "departs", "undecided"]
    """Whether it treats absence like the default."""
    acts_like: tuple[Json, ...] = ()
    """The values that it does treat absence like."""


class DefaultApplier(Protocol):
    """A function named with `as: default`."""

    def uses(self, path: FieldPath, default: Json, others: Sequence[Json]) -> list[DefaultUse]:
        """`others` are further values that the field can have."""
