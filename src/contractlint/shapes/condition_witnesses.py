"""Holds a difference to the writer's own conditions, which may rule its witness out."""

from msgspec import UNSET, Struct
from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.shapes.condition_drift import conditions_of, container_options
from contractlint.shapes.condition_trials import Trials
from contractlint.shapes.conditions import Clues, conditions_among
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge, judge_option
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, remembered
from contractlint.shapes.normal import Option, normalize
from contractlint.shapes.paths import Variant
from contractlint.shapes.verdicts import Sized
from contractlint.shapes.witnesses import Hop


class _Surroundings(Struct):
    """The writer's objects that a difference's value may be put into."""

    objects: list[dict[str, Json]]
    is_complete: bool
    """Whether they cover every case that the conditions tell apart."""


def if_possible(difference: Difference, writer: Shape, reader: Shape) -> Difference | None:
    """The difference, with a witness that passes the writer's conditions; None if they rule it out."""
    steps = [step for step in difference.path if not isinstance(step, Variant)]
    if not steps or not isinstance(steps[0], str) or difference.slips_through or not conditions_of(writer):
        return difference
    witness = difference.witness()
    if witness is UNSET or not isinstance(witness, dict) or not judge(writer, witness).refused:
        return difference
    search = _Search(difference, witness, steps[0], writer, reader)
    if mended := search.mended():
        return mended
    is_whole_value = len(steps) == 1 and not isinstance(difference.probe, Sized)
    return None if is_whole_value and search.is_refuted() else difference


class _Search:
    """Looks for other values of the fields around the one that differs."""

    def __init__(
        self, difference: Difference, witness: dict[str, Json], name: str, writer: Shape, reader: Shape
    ) -> None:
        self._difference, self._witness, self._name = difference, witness, name
        self._writer, self._reader = writer, reader
        self._depth = difference.path.index(name)
        tags = [step.tag for step in difference.path[: self._depth] if isinstance(step, Variant)]
        self._fixed = {key: witness[key] for key in (*tags, name) if key in witness}
        self._is_taken_by_both = False
        self._is_complete = False

    def mended(self) -> Difference | None:
        # Which alternative of the reader applies may depend on the other fields. Varying those is costly,
        # so it is done only where the writer's own conditions lead to no witness.
        has_alternatives = len(normalize(self._reader).shapes(Object)) > 1
        for reader in (None, self._reader) if has_alternatives else (None,):
            surroundings = _surroundings(self._writer, reader)
            self._is_complete = surroundings.is_complete
            if value := self._witness_among(surroundings.objects):
                hops = list(self._difference.hops)
                hops[self._depth] = Hop(self._name, _exactly(value[0], self._writer))
                return replace(self._difference, hops=tuple(hops))
        return None

    def is_refuted(self) -> bool:
        """Whether it is certain, after `mended` has failed, that no witness exists."""
        if not self._is_complete or self._difference.about == "reader lacks":
            return False
        # A probe that stands for other values is not ruled out along with this one value.
        return self._is_taken_by_both or (self._difference.about == "probe" and self._is_up_to_a_condition())

    def _witness_among(self, objects: list[dict[str, Json]]) -> list[dict[str, Json]]:
        """The first that proves the difference, in a list that is empty if none does."""
        for place, others in enumerate(objects):
            value = {key: item for key, item in others.items() if key != self._name} | self._fixed
            if not judge(self._writer, value).accepted:
                continue
            if self._difference.about == "reader lacks" or not judge(self._reader, value).accepted:
                # What serves one difference mostly serves the next, so it is tried first.
                objects.insert(0, objects.pop(place))
                return [value]
            self._is_taken_by_both = True
        return []

    def _is_up_to_a_condition(self) -> bool:
        """Whether it is a condition that refuses the witness, and not a flaw in how it was built."""
        options = container_options(self._writer)
        return any(judge_option(Option(option.shape), self._witness).accepted for option in options)


def _surroundings(writer: Shape, reader: Shape | None) -> _Surroundings:
    """They vary what the writer's conditions test, and what `reader` tests if it is given."""

    def gather() -> _Surroundings:
        trials, objects = Trials(writes_any_key=False), []
        for option in container_options(writer):
            clues = [check.clues for check in conditions_among(option.checks)]
            clues += [Clues(shapes=[reader])] if reader else []
            if isinstance(option.shape, Object | Anything):
                objects += [
                    value for value in trials.containers(option.shape, clues) if isinstance(value, dict)
                ]
        return _Surroundings(objects, trials.is_complete)

    return remembered(normalize(writer), ("surroundings", reader and normalize(reader)), gather)


def _exactly(value: dict[str, Json], at: Shape) -> Object:
    return Object(at.span, {name: Field(name, at.span, Const(at.span, item)) for name, item in value.items()})
