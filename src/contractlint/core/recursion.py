"""The one guard against a definition that needs its own value, such as `a = b` beside `b = a`."""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_ABSENT: Any = object()
_RUNNING: Any = object()


def compute_once(memo: dict[K, V], key: K, compute: Callable[[], V], if_circular: Callable[[], V]) -> V:
    """Returns `memo[key]`, and calls `compute` to fill it in the first time.

    If `compute` asks for the same key again, that inner request is answered by `if_circular`, which returns
    a stand-in or raises. If `compute` raises anything, even a RecursionError, nothing is kept, so a later
    request starts afresh. While `compute` runs the memo holds a marker, so read it only through here.
    """
    value = memo.get(key, _ABSENT)
    if value is _RUNNING:
        return if_circular()
    if value is _ABSENT:
        memo[key] = _RUNNING
        try:
            value = memo[key] = compute()
        except BaseException:
            del memo[key]
            raise
    return value


def compute_once_on(owner: object, name: str, compute: Callable[[], V], if_circular: Callable[[], V]) -> V:
    """Like `compute_once`, but keeps the value on `owner`, which must have no attribute of this name."""
    memo: dict[str, V] = owner.__dict__
    return compute_once(memo, name, compute, if_circular)


def defined_by_itself(name: str = "") -> str:
    """The reason to give for a stand-in."""
    return f"`{name}` is defined by itself" if name else "this is defined by itself"
