"""Pairs are joined by the members that they share."""

from contractlint.pairing.clusters import clusters


def test_a_pair_joins_the_clusters_of_both_its_members():
    assert clusters(["ab", "cd", "xy", "bc"], tuple) == [["xy"], ["ab", "cd", "bc"]]


def test_a_pair_that_would_overfill_a_cluster_starts_another():
    found = clusters(["ab", "bc", "cd", "de", "ac"], tuple, max_members=3)
    assert found == [["cd", "de"], ["ab", "bc", "ac"]]
