"""The one bound on work that may never end. It counts steps, not time, so every run stops alike."""

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span


class OverBudget(Unreadable):
    """The work took more steps than its budget allows."""


class Budget:
    """A number of steps that some work may take. `reason` is what the user is told when they run out."""

    __slots__ = ("exhausted_at", "left", "limit", "reason")

    def __init__(self, limit: int, reason: str = "this takes too many steps to follow") -> None:
        self.limit = limit
        self.reason = reason
        self.left = limit
        self.exhausted_at: Span | None = None

    @property
    def used(self) -> int:
        return self.limit - self.left

    @property
    def is_exhausted(self) -> bool:
        return self.left < 0

    def spend(self, steps: int = 1, span: Span | None = None) -> None:
        """Raises once the steps have run out, each time with the place where they first did."""
        self.left -= steps
        if self.left < 0:
            self.exhausted_at = self.exhausted_at or span
            raise OverBudget(self.reason, self.exhausted_at)

    def try_spend(self, steps: int = 1) -> bool:
        """Like `spend`, for work that goes on with a rougher answer. It is false once no steps are left."""
        self.left -= steps
        return self.left >= 0

    def renew(self) -> None:
        self.left = self.limit
        self.exhausted_at = None
