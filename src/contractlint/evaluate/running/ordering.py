"""Changes to the order of a list's items."""

from collections.abc import Iterable

from contractlint.evaluate.running.containers import append
from contractlint.evaluate.running.journal import WHOLE, Contents
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.values import Scalar, Sequence, Value, string_of


def insert(machine: Machine, owner: Sequence, index: Value, *items: Value) -> None:
    before = owner.items
    append(machine, owner, *items)
    if isinstance(index, Scalar) and type(index.value) is int and not (owner.gap and index.value):
        reorder(machine, owner, (*before[: index.value], *items, *before[index.value :]))
    else:
        owner.is_shuffled = True


def reorder(machine: Machine, owner: Sequence, items: Iterable[Value]) -> None:
    machine.write(owner, WHOLE, Contents(tuple(items), owner.gap, owner.extras, owner.mark, owner.size))


def sort(machine: Machine, owner: Sequence, *, by_text: bool) -> None:
    """Only strings are put in order. Any other order is unknown, which matters little to a contract."""
    if by_text and all(string_of(item) is not None for item in owner.items):
        reorder(machine, owner, sorted(owner.items, key=lambda item: string_of(item) or ""))
    else:
        owner.is_shuffled = True
