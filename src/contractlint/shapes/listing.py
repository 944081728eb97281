"""Lists the differences in a comparison's graph, each with the path that leads to it from the root."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.shapes.differences import Difference
from contractlint.shapes.graph import Link, Node, fails
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.witnesses import Hop

MAX_PATHS_TO_ONE_DIFFERENCE = 8
"""A shared type can be reached by more paths than could ever be listed."""
MAX_LISTED_DEPTH = 32
"""Where paths grow longer than this, each difference is reported once, by its shortest path."""

IsIgnored: TypeAlias = Callable[[FieldPath], bool]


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


def differences(
    root: Node, is_ignored: IsIgnored | None = None, *, nearest_first: bool = False
) -> Iterator[Difference]:
    """A difference is built only when it is asked for.

    By default each comes by several paths, in the order of the fields, which takes a look at the whole graph
    first. With `nearest_first` each comes once, and no more of the graph is unfolded than has been listed.
    """
    if not fails(root):
        return
    start = _Visit(Link(root))
    reached = None if nearest_first else _depth_first(start, is_ignored)
    if reached is None:
        yield from _placed(_breadth_first(start, is_ignored), by_several_paths=False)
    else:
        yield from _placed(reached, by_several_paths=True)


def _placed(reached: Iterable[tuple[_Visit, Difference]], *, by_several_paths: bool) -> Iterator[Difference]:
    most = MAX_PATHS_TO_ONE_DIFFERENCE if by_several_paths else 1
    paths: Counter[Hashable] = Counter()
    listed: set[Hashable] = set()
    for visit, origin in reached:
        key = (origin.origin or origin, visit.link.node if by_several_paths else None, visit.is_ignored)
        if paths[key] < most and (difference := _seen_from_root(visit, origin)):
            paths[key] += 1
            identity = (difference.origin, difference.path)
            if identity not in listed:
                listed.add(identity)
                yield difference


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
        if visit.key in seen or not fails(visit.link.node):
            continue
        seen.add(visit.key)
        for part in visit.link.node.suspects():
            if isinstance(part, Difference):
                yield visit, part
            elif part.descents:
                pending.append(visit.follow(part, is_ignored))
            else:
                pending.appendleft(visit.follow(part, is_ignored))


def _seen_from_root(visit: _Visit, origin: Difference) -> Difference | None:
    """The difference with its whole path; None if a node on the way drops it."""
    difference, hops = origin, deque(origin.hops)

    def placed() -> Difference:
        return replace(difference, hops=tuple(hops), origin=difference.origin or difference)

    for above in visit.upwards():
        if above.link.node.review and len(hops) <= MAX_LISTED_DEPTH:
            reviewed = above.link.node.reviewed(placed())
            if reviewed is None:
                return None
            difference, hops = reviewed, deque(reviewed.hops)
        for descent in reversed(above.link.descents):
            hops.appendleft(Hop(descent.step, descent.reader if difference.slips_through else descent.writer))
    return placed()
