"""Tells which files a unit of work rests on, although services answer it from what earlier units read.

A file that is read in the ordinary way is *shared*: any later unit might use it from a service's memory, so
all of them rest on it. That is always sound, and often too rough. A language may do better for its modules:

- it calls `link` whenever a lookup in one module leads to another;
- it reads a module with `Project.linked_source`, and calls `use` whenever it hands out one from its memory.

A unit then rests on the files that it starts at and on all that links lead to from there, whoever followed
those links first. A module that is used without being reached in this way becomes shared.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from contractlint.core.recursion import compute_once

T = TypeVar("T")
Node = Hashable
"""The path of a file, or any other value that stands for a memo which was filled from several files."""


class Dependencies:
    def __init__(self) -> None:
        self._links: dict[Node, set[Node]] = {}
        self._values: dict[Node, Any] = {}
        self._shared: set[Node] = set()
        self.newly_shared: list[Node] = []
        """The shared nodes that the cache has yet to record."""
        self._reached: list[set[Node]] = []
        """What each unit that is now running has reached; the innermost comes last."""

    def start_at(self, *nodes: Node) -> None:
        """Notes that the running unit names these itself, and would do so if it ran alone.

        Outside any unit, as in a job, only what is shared is recorded.
        """
        if self._reached:
            self._spread(self._reached[-1], nodes)
        else:
            for node in nodes:
                self.share(node)

    def link(self, source: Node, target: Node) -> None:
        """Notes that what is remembered about `source` may rest on `target`."""
        targets = self._links.setdefault(source, set())
        if target in targets:
            return
        targets.add(target)
        if source in self._shared:
            self.share(target)
        for reached in self._reached:
            if source in reached:
                self._spread(reached, [target])

    def use(self, node: Node) -> None:
        """Notes a use of a linked module, which becomes shared unless the running unit has reached it."""
        if node not in self._shared and not (self._reached and node in self._reached[-1]):
            self.share(node)

    def share(self, node: Node) -> None:
        """Makes the running units, and all later ones, rest on a node."""
        if node not in self._shared:
            self.newly_shared += self._spread(self._shared, [node])

    def is_shared(self, node: Node) -> bool:
        return node in self._shared

    @contextmanager
    def unit(self, nodes: Iterable[Node] = ()) -> Iterator[set[Node]]:
        """Gives what the work inside reaches. The unit around it, if any, rests on all of that too."""
        reached: set[Node] = set()
        self._reached.append(reached)
        try:
            self.start_at(*nodes)
            yield reached
        finally:
            self._reached.pop()
            if self._reached:
                self._reached[-1] |= reached

    def compute_once(self, key: Node, compute: Callable[[], T], if_circular: Callable[[], T]) -> T:
        """A memo for one run that may span files: whoever asks again rests on all that `compute` reached.

        `key` is a tuple that starts with the name of the question.
        """

        def compute_and_link() -> T:
            with self.unit() as reached:
                value = compute()
            for node in reached:
                self.link(key, node)
            return value

        self.start_at(key)
        value: T = compute_once(self._values, key, compute_and_link, if_circular)
        return value

    def _spread(self, reached: set[Node], nodes: Iterable[Node]) -> list[Node]:
        """Adds some nodes and all that their links lead to, and returns those that are new."""
        added, pending = [], list(nodes)
        while pending:
            node = pending.pop()
            if node not in reached:
                reached.add(node)
                added.append(node)
                pending += self._links.get(node, ())
        return added
