"""Carries the conditions on an object over to one of its fields, for a contract that compares only that."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.findings import Code
from contractlint.documents.nodes import Json
from contractlint.shapes.condition_trials import Mentions, Trials
from contractlint.shapes.conditions import Clues, Condition, conditioned, conditions_among
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Shape
from contractlint.shapes.normal import checks_of, normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.selection import Missing, Slot, select
from contractlint.shapes.verdicts import Marker, Probe


def select_with_conditions(slot: Slot | Missing, path: FieldPath) -> Slot | Missing:
    """Like `select`, less the values that no object which passes its conditions has there."""
    for step in path:
        whole, slot = slot, select(slot, (step,))
        if not (isinstance(whole, Slot) and isinstance(slot, Slot) and isinstance(step, str)):
            continue
        # What only keeps alternatives apart leaves each of them its values.
        stated = conditions_among(checks_of(normalize(whole.shape).open))
        conditions = [condition for condition in stated if not condition.separates_alternatives]
        mentions = Mentions([condition.clues for condition in conditions])
        if step in mentions.names() or mentions.clues.values:
            field = _OnField(whole.shape, step, conditions, mentions)
            is_required = slot.optional and field.is_impossible(Marker.ABSENT)
            shape = conditioned(slot.shape, field)
            slot = replace(slot, shape=shape, optional=False if is_required else slot.optional)
    return slot


class _OnField(Condition):
    def __init__(self, whole: Shape, name: str, conditions: list[Condition], mentions: Mentions) -> None:
        super().__init__(conditions[0].span)
        self._whole, self._name, self._conditions, self._mentions = whole, name, conditions, mentions
        self._trials = Trials(writes_any_key=True)

    @cached_property
    def clues(self) -> Clues:
        return Clues(shapes=self._mentions.shapes_at(self._name))

    @cached_property
    def _surroundings(self) -> list[dict[str, Json]]:
        values = self._trials.containers(self._whole, [condition.clues for condition in self._conditions])
        objects = (value for value in values if isinstance(value, dict))
        return [{key: item for key, item in value.items() if key != self._name} for value in objects]

    def _is_found(self, probe: Probe) -> bool:
        entry = {} if probe is Marker.ABSENT else {self._name: probe}
        return any(not judge(self._whole, others | entry).refused for others in self._surroundings)

    def is_impossible(self, probe: Probe) -> bool:
        return not self._is_found(probe) and bool(self._surroundings) and self._trials.is_complete

    def refusal(self, value: Json) -> Code | None:
        if self._is_found(value):
            return None
        if not self.is_impossible(value):
            raise Unreadable(
                "this keyword cannot be tried on all the objects that may hold the field", self.span
            )
        return "value-drift"

    def renamed(self, rename: Callable[[str], str]) -> Condition:
        raise AssertionError("a side is renamed before its field is selected")
