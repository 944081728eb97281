"""Bounds the work spent on types, which can grow without end. It counts steps, so every run stops alike."""

from contextvars import ContextVar

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span

MAX_STEPS = 400_000
MAX_UNION_MEMBERS = 10_000
EVALUATION = 20
"""Evaluating a piece of generic syntax takes as long as handling this many members."""


class Budget:
    """Types are worked out as they are compared, so one budget lasts from one reference to the next."""

    def __init__(self) -> None:
        self.left = MAX_STEPS
        self.spent_at: Span | None = None

    def renew(self) -> None:
        self.left, self.spent_at = MAX_STEPS, None
        _in_use.set(self)


_in_use: ContextVar[Budget] = ContextVar("budget")


def spend(steps: int, span: Span) -> None:
    budget = _in_use.get()
    budget.left -= steps
    if budget.left < 0:
        budget.spent_at = budget.spent_at or span
        raise Unreadable(f"this type keeps expanding: it takes over {MAX_STEPS:,} steps", budget.spent_at)


def require_size(count: int, span: Span) -> None:
    if count > MAX_UNION_MEMBERS:
        raise Unreadable(f"this type has more than {MAX_UNION_MEMBERS:,} members", span)
