"""The graph algorithms, held to brute force on seeded graphs."""

import random
from itertools import pairwise, permutations

import pytest

from contractlint.imports.digraphs import breaking_pairs, shortest_cycle, strong_groups, successors_in


def random_graph(seed, size):
    rng = random.Random(seed)
    nodes = [f"n{index}" for index in range(size)]
    return nodes, {tuple(rng.sample(nodes, 2)): rng.randint(1, 5) for _ in range(size * 2)}


def distances(nodes, pairs):
    far = {(a, b): 1 if (a, b) in pairs else float("inf") for a in nodes for b in nodes}
    for via in nodes:
        for a, b in far:
            far[a, b] = min(far[a, b], far[a, via] + far[via, b])
    return far


@pytest.mark.parametrize("seed", range(20))
def test_groups_and_shortest_cycle(seed):
    nodes, pairs = random_graph(seed, 12)
    far = distances(nodes, pairs)
    groups = {tuple(sorted(b for b in nodes if far[a, b] + far[b, a] < float("inf"))) for a in nodes} - {()}
    assert strong_groups(successors_in(pairs)) == sorted(map(list, groups))
    cycle = shortest_cycle(pairs)
    assert (len(cycle) or float("inf")) == min(far[node, node] for node in nodes)
    assert set(pairwise(cycle + cycle[:1])) <= pairs.keys()


@pytest.mark.parametrize("seed", range(10))
def test_a_small_graph_gets_the_lightest_cut(seed):
    nodes, weights = random_graph(seed, 6)
    orders = permutations(nodes)
    least = min(
        sum(w for (a, b), w in weights.items() if order.index(a) > order.index(b)) for order in orders
    )
    assert sum(weights[pair] for pair in breaking_pairs(weights)) == least


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_breaks_every_cycle_and_has_nothing_to_spare(seed):
    _, weights = random_graph(seed, 40)
    cut = breaking_pairs(weights)
    left = weights.keys() - cut
    assert not strong_groups(successors_in(left))
    assert all(strong_groups(successors_in({*left, pair})) for pair in cut)
    assert cut == breaking_pairs(dict(reversed(weights.items())))


def test_a_very_long_cycle():
    nodes = [f"n{index:05}" for index in range(5000)]
    weights = dict.fromkeys(pairwise([*nodes, nodes[0]]), 1)
    assert strong_groups(successors_in(weights)) == [nodes]
    assert shortest_cycle(weights) == nodes
    assert len(breaking_pairs(weights)) == 1
