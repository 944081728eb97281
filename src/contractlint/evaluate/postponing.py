"""Evaluates long chains of constants, each made from the next, without as deep a stack."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from contractlint.evaluate.values import Value

MAX_NESTING = 12


class _Postponed(Exception):
    def __init__(self, key: object, define: Callable[[], Value]) -> None:
        self.key, self.define = key, define


class Chain:
    """Tracks how deeply constants nest. One that lies too deep is evaluated first, then the others again."""

    def __init__(self, _: object) -> None:
        self._depth = 0
        self._waiting: set[object] = set()

    def evaluate(self, key: object, define: Callable[[], Value]) -> Value:
        """`define` must remember its result, and forget that it has started if it is interrupted."""
        if not self._depth:
            return self._from_the_top(key, define)
        if self._depth >= MAX_NESTING and key not in self._waiting:
            raise _Postponed(key, define)
        return self._nested(define)

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """Postpones nothing past this point, since work with effects cannot be started again."""
        depth, self._depth = self._depth, 0
        try:
            yield
        finally:
            self._depth = depth

    def _from_the_top(self, key: object, define: Callable[[], Value]) -> Value:
        pending, outer = [define], self._waiting
        # No constant is postponed twice, so a cycle ends too.
        self._waiting = {*outer, key}
        try:
            while True:
                try:
                    value = self._nested(pending[-1])
                except _Postponed as deeper:
                    self._waiting.add(deeper.key)
                    pending.append(deeper.define)
                    continue
                pending.pop()
                if not pending:
                    return value
        finally:
            self._waiting = outer

    def _nested(self, define: Callable[[], Value]) -> Value:
        self._depth += 1
        try:
            return define()
        finally:
            self._depth -= 1
