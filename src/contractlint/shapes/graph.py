"""The graph that a comparison unfolds: which of its nodes fail, and by what paths differences are reached.

Models link to each other in long chains and in cycles. So nothing here recurses with the input, each node is
unfolded once, and a node agrees until something that it depends on is shown to fail.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.findings import NOT_CHECKED
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Shape
from contractlint.shapes.paths import FieldPath, Step
from contractlint.shapes.witnesses import Hop

MAX_PATHS_TO_ONE_DIFFERENCE = 8
"""A shared type can be reached by more paths than could ever be listed."""
MAX_LISTED_DEPTH = 32
"""Where paths grow longer than this, each difference is reported once, by its shortest path."""
_SCORED_DEPTH = 4


class Descent(Struct, frozen=True):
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
IsIgnored: TypeAlias = Callable[[FieldPath], bool]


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

    @cached_property
    def parts(self) -> list[Part]:
        return list(self._unfold())

    def needs(self) -> "list[Node] | None":
        """The nodes that must agree for this one to; None if it is known to fail."""
        nodes = [part.node for part in self.parts if isinstance(part, Link) and not part.node.fails]
        return nodes if len(nodes) == len(self.parts) else None

    def shown(self) -> list[Part]:
        """The parts that explain why it fails."""
        return [part for part in self.parts if isinstance(part, Difference) or fails(part.node)]


class Choice(Node):
    """Fails if all of its options do, and is explained by the one that comes nearest."""

    def __init__(self, options: list[Node], explained_by: Node | None = None) -> None:
        super().__init__(lambda: map(Link, options))
        self._options = options
        self._explanation = explained_by

    def needs(self) -> list[Node] | None:
        return next(([option] for option in self._options if not option.fails), None)

    def shown(self) -> list[Part]:
        self._explanation = self._explanation or min(self._options, key=_score)
        return [Link(self._explanation)]


def fails(root: Node) -> bool:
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


class _Visit(Struct, eq=False):
    """A node, and the way to it from the root."""

    link: Link
    parent: "_Visit | None" = None
    depth: int = 0
    is_reviewed: bool = False
    is_ignored: bool = False

    def follow(self, link: Link, is_ignored: IsIgnored | None) -> "_Visit":
        is_reviewed = self.is_reviewed or bool(link.node.review)
        visit = _Visit(link, self, self.depth + len(link.descents), is_reviewed, self.is_ignored)
        if is_ignored and link.descents and not self.is_ignored and visit.depth <= MAX_LISTED_DEPTH:
            steps = [descent.step for above in visit.upwards() for descent in above.link.descents[::-1]]
            visit.is_ignored = is_ignored(tuple(reversed(steps)))
        return visit

    @property
    def key(self) -> Hashable:
        """A visit whose differences may yet be dropped does not use up the turn of one whose are kept."""
        return self.link.node, self.is_reviewed, self.is_ignored

    def upwards(self) -> "Iterator[_Visit]":
        visit: _Visit | None = self
        while visit:
            yield visit
            visit = visit.parent


def differences(root: Node, is_ignored: IsIgnored | None = None) -> list[Difference]:
    if not fails(root):
        return []
    start = _Visit(Link(root))
    reached = _depth_first(start, is_ignored)
    found: dict[Hashable, Difference] = {}
    paths: Counter[Hashable] = Counter()
    most = 1 if reached is None else MAX_PATHS_TO_ONE_DIFFERENCE
    for visit, origin in _breadth_first(start, is_ignored) if reached is None else reached:
        key = (origin.origin or origin, visit.link.node if reached else None, visit.is_ignored)
        if paths[key] < most and (difference := _seen_from_root(visit, origin)):
            paths[key] += 1
            found.setdefault((difference.origin or difference, difference.path), difference)
    return list(found.values())


def _depth_first(start: _Visit, is_ignored: IsIgnored | None) -> list[tuple[_Visit, Difference]] | None:
    """The first few paths to each difference, in the order of the fields; None if they grow too long."""
    reached = []
    visits: Counter[Hashable] = Counter()
    cyclic: set[tuple[Node, Node]] = set()
    entered = {start.link.node}
    stack = [(start, iter(start.link.node.shown()))]
    while stack:
        visit, parts = stack[-1]
        part = next(parts, None)
        if part is None:
            entered.remove(stack.pop()[0].link.node)
        elif isinstance(part, Difference):
            reached.append((visit, part))
        elif part.node in entered:
            cyclic.add((visit.link.node, part.node))
        elif (visit.link.node, part.node) not in cyclic or visits[visit.key] == 1:
            inner = visit.follow(part, is_ignored)
            if inner.depth > MAX_LISTED_DEPTH:
                return None
            visits[inner.key] += 1
            if visits[inner.key] <= MAX_PATHS_TO_ONE_DIFFERENCE:
                entered.add(part.node)
                stack.append((inner, iter(part.node.shown())))
    return reached


def _breadth_first(start: _Visit, is_ignored: IsIgnored | None) -> Iterator[tuple[_Visit, Difference]]:
    pending, seen = deque([start]), set()
    while pending:
        visit = pending.popleft()
        if visit.key in seen:
            continue
        seen.add(visit.key)
        for part in visit.link.node.shown():
            if isinstance(part, Difference):
                yield visit, part
            elif part.descents:
                pending.append(visit.follow(part, is_ignored))
            else:
                pending.appendleft(visit.follow(part, is_ignored))


def _seen_from_root(visit: _Visit, origin: Difference) -> Difference | None:
    difference, hops = origin, deque(origin.hops)

    def placed() -> Difference:
        return replace(difference, hops=tuple(hops), origin=difference.origin or difference)

    for above in visit.upwards():
        if (review := above.link.node.review) and len(hops) <= MAX_LISTED_DEPTH:
            reviewed = review(placed())
            if reviewed is None:
                return None
            difference, hops = reviewed, deque(reviewed.hops)
        for descent in reversed(above.link.descents):
            hops.appendleft(Hop(descent.step, descent.reader if difference.slips_through else descent.writer))
    return placed()
