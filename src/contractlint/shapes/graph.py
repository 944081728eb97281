"""The graph that a comparison unfolds: a node is a pair of shapes, and fails if anything inside differs.

Models link to each other in long chains and in cycles. So nothing here recurses with the input, each node is
unfolded once, and a node agrees until something that it depends on is shown to fail.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.findings import NOT_CHECKED
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Shape
from contractlint.shapes.paths import Step

_SCORED_DEPTH = 4


class Descent(Struct, frozen=True):
    """One step of a path, and the two shapes that it is taken in."""

    step: Step
    writer: Shape
    reader: Shape


class Link(Struct, frozen=True):
    """Stands for the differences of another node."""

    node: "Node"
    descents: tuple[Descent, ...] = ()

    def under(self, step: Step, writer: Shape, reader: Shape) -> "Link":
        return Link(self.node, (Descent(step, writer, reader), *self.descents))


Part: TypeAlias = Difference | Link
Review: TypeAlias = Callable[[Difference], Difference | None]
"""Given a difference as seen from a node, it gives what to report for it, if anything."""


def under(step: Step, writer: Shape, reader: Shape, parts: Iterable[Part]) -> Iterator[Part]:
    return (part.under(step, writer, reader) for part in parts)


class Node:
    """Fails if any of its parts does."""

    def __init__(self, unfold: Callable[[], Iterable[Part]], review: Review | None = None) -> None:
        self._unfold = unfold
        self.review = review
        self.fails = False
        self.is_started = False
        self.dependents: list[Node] = []
        self._reviewed: dict[Hashable, Difference | None] = {}

    def reviewed(self, difference: Difference) -> Difference | None:
        """What `review` says, which is the same by whatever path this node was reached."""
        key = (difference.origin or difference, difference.path)
        if self.review and key not in self._reviewed:
            self._reviewed[key] = self.review(difference)
        return self._reviewed.get(key, difference)

    @cached_property
    def parts(self) -> list[Part]:
        return list(self._unfold())

    def needs(self) -> "list[Node] | None":
        """The nodes that must agree for this one to; None if it is known to fail."""
        nodes = [part.node for part in self.parts if isinstance(part, Link) and not part.node.fails]
        return nodes if len(nodes) == len(self.parts) else None

    def suspects(self) -> list[Part]:
        """The parts that may explain why it fails. Nothing further in is unfolded for this."""
        return self.parts

    def shown(self) -> list[Part]:
        """The parts that do explain why it fails."""
        return [part for part in self.suspects() if isinstance(part, Difference) or fails(part.node)]


class Choice(Node):
    """Fails if all of its options do, and is explained by the one that comes nearest."""

    def __init__(self, options: list[Node], explained_by: Node | None = None) -> None:
        super().__init__(lambda: map(Link, options))
        self._options = options
        self._explanation = explained_by

    def needs(self) -> list[Node] | None:
        return next(([option] for option in self._options if not option.fails), None)

    def suspects(self) -> list[Part]:
        self._explanation = self._explanation or min(self._options, key=_score)
        return [Link(self._explanation)]


def fails(root: Node) -> bool:
    """Unfolds only as much of the graph as it takes to tell."""
    pending = deque([] if root.is_started else [root])
    root.is_started = True
    while pending:
        node = pending.popleft()
        if node.fails:
            continue
        needed = node.needs()
        if needed is None:
            node.fails = True
            pending += node.dependents
        for other in needed or ():
            other.dependents.append(node)
            if not other.is_started:
                other.is_started = True
                pending.append(other)
    return root.fails


def _score(option: Node) -> tuple[int, int, int]:
    """How far an option is from agreeing: its missing fields, other differences and doubts, near the top."""
    fields = others = doubts = 0
    level, seen = [option], {option}
    for _ in range(_SCORED_DEPTH):
        parts = [part for node in level if not isinstance(node, Choice) for part in node.shown()]
        others += sum(isinstance(node, Choice) for node in level)
        codes = [part.code for part in parts if isinstance(part, Difference)]
        fields += codes.count("field-drift")
        doubts += sum(code in NOT_CHECKED for code in codes)
        others += sum(code not in NOT_CHECKED for code in codes)
        level = list(dict.fromkeys(p.node for p in parts if isinstance(p, Link) and p.node not in seen))
        seen.update(level)
    return fields, others, doubts + len(level)
