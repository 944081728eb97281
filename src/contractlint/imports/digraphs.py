"""Algorithms on directed graphs of names. Every answer is the same whatever order the edges come in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Pair: TypeAlias = tuple[str, str]
_EXACT_UP_TO = 9
_SPARING_UP_TO = 10_000
_SPARING_STEPS = 2_000_000
"""Finding needless cuts takes memory that grows with the square of a group's size, so it is bounded."""


def strong_groups(successors: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """The strongly connected groups of two or more nodes, by the path-based method."""
    entered = set().union(*successors.values())  # Most files are imported by none, and need no visit.
    successors = {node: ends for node, ends in successors.items() if node in entered}
    done = len(successors)
    depth: dict[str, int] = {}
    open_nodes: list[str] = []
    bounds: list[int] = []
    groups = []
    calls = [("", iter(successors))]
    while calls:
        for node in calls[-1][1]:
            if node not in depth:
                if node in successors:
                    depth[node] = len(open_nodes)
                    bounds.append(len(open_nodes))
                    open_nodes.append(node)
                    calls.append((node, iter(successors[node])))
                    break
            elif (reached := depth[node]) != done:
                while bounds[-1] > reached:
                    bounds.pop()
        else:
            node = calls.pop()[0]
            if calls and bounds[-1] == depth[node]:
                group = open_nodes[bounds[-1] :]
                del open_nodes[bounds.pop() :]
                depth.update(dict.fromkeys(group, done))
                if len(group) > 1:
                    groups.append(sorted(group))
    return sorted(groups)


def successors_in(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    successors: dict[str, list[str]] = {}
    for start, end in sorted(pairs):
        successors.setdefault(start, []).append(end)
    return successors


def shortest_cycle(pairs: Iterable[Pair]) -> list[str]:
    """The nodes of a shortest cycle in order, starting at the first by name."""
    successors = successors_in(pairs)
    entering = Counter(end for ends in successors.values() for end in ends)
    best: list[str] = []
    for first in list(successors):
        best = _cycle_through(first, successors, len(best) or len(successors) + 1) or best
        if len(best) == 2:
            break
        # No other cycle needs this node, nor those that only it led to.
        spent = [first]
        for node in spent:
            for end in successors.pop(node, ()):
                entering[end] -= 1
                if not entering[end]:
                    spent.append(end)
    return best


def _cycle_through(first: str, successors: Mapping[str, list[str]], shorter_than: int) -> list[str]:
    came_from = {first: first}
    level = [first]
    for _ in range(shorter_than - 1):
        reached = []
        for start in level:
            for end in successors.get(start, ()):
                if end == first:
                    cycle = [start]
                    while cycle[-1] != first:
                        cycle.append(came_from[cycle[-1]])
                    return cycle[::-1]
                if end not in came_from:
                    came_from[end] = start
                    reached.append(end)
        if not (level := reached):
            break
    return []


def breaking_pairs(weights: Mapping[Pair, int]) -> list[Pair]:
    """Edges of little weight whose removal leaves no cycle, lightest first.

    For a small graph no set is lighter. Finding the lightest for a large one is NP-hard, so it gets a set of
    which none can be spared, as far as a bounded search can tell.
    """
    nodes = sorted({node for pair in weights for node in pair})
    order = _best_order(nodes, weights) if len(nodes) <= _EXACT_UP_TO else _greedy_order(nodes, weights)
    place = {node: index for index, node in enumerate(order)}
    backward = [pair for pair in weights if place[pair[0]] > place[pair[1]]]
    needed = (
        _needed(backward, weights, place) if len(backward) > 1 and len(order) <= _SPARING_UP_TO else backward
    )
    return sorted(needed, key=lambda pair: (weights[pair], pair))


def _needed(backward: list[Pair], weights: Mapping[Pair, int], place: Mapping[str, int]) -> list[Pair]:
    """The cuts that remain after putting back, heaviest first, each edge that closes no cycle."""
    reach = [1 << index for index in range(len(place))]
    for start, end in sorted(((place[start], place[end]) for start, end in weights), reverse=True):
        if start < end:
            reach[start] |= reach[end]
    needed = []
    steps = 0
    for pair in sorted(backward, key=lambda pair: (-weights[pair], pair)):
        bit, below = 1 << place[pair[0]], reach[place[pair[1]]]
        if below & bit or steps > _SPARING_STEPS:
            needed.append(pair)
        elif below & ~reach[place[pair[0]]]:
            reach = [reached | below if reached & bit else reached for reached in reach]
            steps += len(reach)
    return needed


def _best_order(nodes: list[str], weights: Mapping[Pair, int]) -> list[str]:
    """The order with the least weight pointing backward, built up over every subset of the nodes."""
    best: list[tuple[int, list[str]]] = [(0, [])]
    for subset in range(1, 1 << len(nodes)):
        choices = []
        for index, last in enumerate(nodes):
            if subset >> index & 1:
                cost, order = best[subset ^ 1 << index]
                choices.append((cost + sum(weights.get((last, node), 0) for node in order), [*order, last]))
        best.append(min(choices))
    return best[-1][1]


def _greedy_order(nodes: list[str], weights: Mapping[Pair, int]) -> list[str]:
    """Eades, Lin and Smyth: sinks go last, and sources or else the node that imports the most go first."""
    from heapq import heapify, heappop, heappush

    outgoing: dict[str, dict[str, int]] = {node: {} for node in nodes}
    incoming: dict[str, dict[str, int]] = {node: {} for node in nodes}
    balance = dict.fromkeys(nodes, 0)
    for (start, end), weight in weights.items():
        outgoing[start][end] = incoming[end][start] = weight
        balance[start] += weight
        balance[end] -= weight

    def rank(node: str) -> tuple[bool, int, str]:
        return bool(outgoing[node] and incoming[node]), -balance[node], node

    waiting = list(map(rank, nodes))
    heapify(waiting)
    first: list[str] = []
    last: list[str] = []
    while waiting:
        ranked = heappop(waiting)
        node = ranked[2]
        if node not in balance or ranked != rank(node):
            continue
        del balance[node]
        (first if outgoing[node] else last).append(node)
        for own, theirs, sign in ((outgoing, incoming, 1), (incoming, outgoing, -1)):
            for other, weight in own[node].items():
                del theirs[other][node]
                balance[other] += sign * weight
                heappush(waiting, rank(other))
    return first + last[::-1]
