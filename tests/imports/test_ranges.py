"""Which releases npm's ranges admit."""

import pytest

from contractlint.languages.typescript.resolver.ranges import rules_out


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^1.2.3", "1.9.0", "2.0.0"),
        ("^1.2.3", "1.2.3", "1.2.2"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("^0.0.3", "0.0.3", "0.0.4"),
        ("^2.0.0-rc.1", "2.0.0-rc.2", "1.0.0"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("~1", "1.9.0", "2.0.0"),
        ("1.x", "1.4.0", "2.0.0"),
        ("1.2.3", "1.2.3", "1.2.3-rc.1"),
        (">= 1.2 <2", "1.2.0", "2.0.0"),
        (">1.2", "1.3.0", "1.2.9"),
        ("1.0.0 - 2.1", "2.1.9", "2.2.0"),
        ("^1 || ^3", "3.1.0", "2.0.0"),
    ],
)
def test_a_range_has_an_edge(wanted, inside, outside):
    assert not rules_out(wanted, inside)
    assert rules_out(wanted, outside)


@pytest.mark.parametrize("wanted", ["*", "", "latest", "workspace:^9.0.0", "catalog:", "file:../a"])
def test_what_is_no_range_rules_out_nothing(wanted):
    assert not rules_out(wanted, "1.0.0")
