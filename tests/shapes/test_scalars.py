"""Steps between numbers."""

import math

import pytest

from contractlint.shapes.scalars import is_multiple


@pytest.mark.parametrize(
    ("value", "step", "expected"),
    [
        (0.3, 0.1, True),
        (0.35, 0.1, False),
        (10**400, 5, True),
        (math.inf, 1, False),
        (math.nan, 1, False),
        (1, math.nan, False),
    ],
)
def test_only_a_finite_number_is_a_multiple(value, step, expected):
    assert is_multiple(value, step) is expected
