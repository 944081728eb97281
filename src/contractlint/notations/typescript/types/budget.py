"""Bounds the work spent on types, which can grow without end."""

from contextvars import ContextVar

from contractlint.core.budget import Budget
from contractlint.core.errors import Unreadable
from contractlint.core.source import Span

MAX_STEPS = 400_000
MAX_UNION_MEMBERS = 10_000
EVALUATION = 20
"""Evaluating a piece of generic syntax takes as long as handling this many members."""

_in_use: ContextVar[Budget] = ContextVar("budget")


def start_budget() -> Budget:
    """Types are worked out as they are compared, so one budget lasts from one reference to the next."""
    budget = Budget(MAX_STEPS, f"this type keeps expanding: it takes over {MAX_STEPS:,} steps")
    _in_use.set(budget)
    return budget


def spend(steps: int, span: Span) -> None:
    _in_use.get().spend(steps, span)


def require_size(count: int, span: Span) -> None:
    if count > MAX_UNION_MEMBERS:
        raise Unreadable(f"this type has more than {MAX_UNION_MEMBERS:,} members", span)
