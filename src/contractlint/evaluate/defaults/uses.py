"""`as: default`: compares what each expression gives with a field absent and with each of its values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from contractlint.documents.nodes import Json
from contractlint.evaluate.defaults.relevance import Relevance
from contractlint.evaluate.defaults.skipping import Place
from contractlint.evaluate.defaults.tracing import NOTHING, OTHER, UNDECIDED, Observation, TracedRun
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.probing.subjects import Subject
from contractlint.evaluate.running.machine import OutOfSteps
from contractlint.ir.form import Call, Function
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import DefaultUse, Marker

_Use: TypeAlias = tuple[DefaultUse, bool]
"""A use, and whether it only shows what has happened to the field further up."""


class FunctionDefaults:
    def __init__(self, subject: Subject, steps: int) -> None:
        self._subject = subject
        self._steps = steps

    def uses(self, path: FieldPath, default: Json, others: Sequence[Json]) -> list[DefaultUse]:
        values = [default, *(other for other in others if other is not None)]
        whole = self._subject.closure.span
        try:
            # That there is no use at all is said only after following everything.
            return self._uses(path, values, Relevance()) or self._uses(path, values, Relevance(whole))
        except (OutOfSteps, RecursionError) as error:
            return [DefaultUse(getattr(error, "span", whole), "undecided")]

    def _uses(self, path: FieldPath, values: list[Json], relevance: Relevance) -> list[DefaultUse]:
        """Starts again whenever a run has shown that other calls should be followed."""
        probes, memo = [*values, Marker.ABSENT], SharedMemo(self._steps)
        runs: list[TracedRun] = []
        while len(runs) < len(probes):
            learnt = relevance.learnt
            runs.append(TracedRun(self._subject, path, probes[len(runs)], memo, relevance))
            runs[-1].trace()
            if relevance.learnt > learnt:
                memo, runs = SharedMemo(memo.budget.left), []
        return _Comparison(runs[-1], runs[:-1], values).uses()


class _Comparison:
    """The outermost expression that tells values apart is the use, as in `x === undefined || x`."""

    def __init__(self, absent: TracedRun, present: list[TracedRun], values: list[Json]) -> None:
        self._absent = absent
        self._present = present
        self._values = values
        self._inner: dict[Place, dict[Place, None]] = defaultdict(dict)
        for run in present:
            for place in run.seen:
                for depth in range(len(place)):
                    self._inner[place[:depth]][place[: depth + 1]] = None

    def uses(self) -> list[DefaultUse]:
        found: dict[object, DefaultUse] = {}
        for use, is_downstream in self._within(()):
            # A wrong default shows again wherever the value goes; it is reported where it comes in.
            if not (is_downstream and any(earlier.outcome == "departs" for earlier in found.values())):
                found.setdefault((use.span, use.outcome), use)
        return list(found.values())

    def _within(self, place: Place) -> Iterator[_Use]:
        for inner in list(self._inner[place]):
            yield from self._at(inner)

    def _at(self, place: Place) -> Iterable[_Use]:
        """The uses in one expression: the expression itself, or else those inside it."""
        given = [run.seen[place] for run in self._present if place in run.seen]
        usual, absent = self._present[0].seen.get(place), self._absent.seen.get(place)
        if any(UNDECIDED in seen.results for seen in given):
            return [(DefaultUse(given[0].span, "undecided"), False)]
        if usual is None or not any(seen.reads for seen in given) or _is_no_use(given, absent):
            return self._within(place)
        if any(seen.is_bare or seen.results != usual.results for seen in given):
            return self._compared(place, usual, absent) if absent else self._unreached(usual)
        return () if _is_guard(place, given, usual) else self._within(place)

    def _compared(self, place: Place, usual: Observation, absent: Observation) -> list[_Use]:
        """Compares what an expression gives without the field with what it gives for the declared default."""
        if absent.results == usual.results:
            inner = list(self._within(place)) if _is_call(place) and len(usual.results) > 1 else []
            return inner or [(DefaultUse(absent.span, "agrees"), False)]
        inner = [found for found in self._within(place) if found[0].outcome == "departs"]
        acts_like = tuple(
            value
            for value, run in zip(self._values, self._present, strict=True)
            if place in run.seen and run.seen[place].results == absent.results
        )
        return inner or [(DefaultUse(absent.span, "departs", acts_like), not absent.reads)]

    def _unreached(self, usual: Observation) -> Iterator[_Use]:
        """An `if` that absence passes by does nothing for it."""
        idle = self._present[0].idle.get(usual.span)
        if idle is not None and not usual.is_bare:
            is_idle = all(isinstance(result, tuple) and result[1] == idle for result in usual.results)
            yield DefaultUse(usual.span, "agrees" if is_idle else "undecided"), False


def _is_call(place: Place) -> bool:
    return isinstance(place[-1], Call | Function)


def _is_guard(place: Place, given: list[Observation], usual: Observation) -> bool:
    """Whether an expression that is the same for all values only checks the field, and is no use of it."""
    return len(place) > 1 and len(given) > 1 and (len(usual.results) == 1 or _is_call(place))


def _is_no_use(given: list[Observation], absent: Observation | None) -> bool:
    """Its results cannot be compared, or it only hands the value on."""
    everything = [*given, *filter(None, [absent])]
    if any(seen.acts or OTHER in seen.results for seen in everything):
        return True
    return any(seen.is_bare for seen in given) and (absent is None or NOTHING in absent.results)
