import pytest

from contractlint.core.recursion import compute_once


def test_a_value_is_computed_once():
    memo, values = {}, iter([None, "second"])
    assert [compute_once(memo, "a", lambda: next(values), str) for _ in range(2)] == [None, None]


def test_a_circular_request_gets_the_stand_in():
    memo, points_to = {}, {"a": "b", "b": "a"}

    def follow(name):
        return compute_once(memo, name, lambda: f"{name}>{follow(points_to[name])}", lambda: "?")

    assert follow("a") == "a>b>?"


def test_nothing_is_kept_of_a_computation_that_ran_out_of_stack():
    memo = {}

    def descend(depth):
        return compute_once(memo, depth, lambda: descend(depth + 1), lambda: "circular")

    with pytest.raises(RecursionError):
        descend(0)
    assert memo == {}
