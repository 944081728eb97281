import pytest

from contractlint.core.budget import Budget, OverBudget
from contractlint.core.source import Source


def test_an_exhausted_budget_names_the_place_where_it_first_ran_out():
    source = Source("a.ts", "first\nsecond\n")
    budget = Budget(2, "too long")
    budget.spend(2)
    for line in (1, 2):
        with pytest.raises(OverBudget, match="too long") as raised:
            budget.spend(1, source.line_span(line))
        assert raised.value.span.text == "first"


def test_a_renewed_budget_has_all_of_its_steps():
    budget = Budget(2)
    assert [budget.try_spend() for _ in range(3)] == [True, True, False]
    budget.renew()
    assert (budget.used, budget.is_exhausted) == (0, False)
