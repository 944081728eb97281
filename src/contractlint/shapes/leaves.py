"""Compares two shapes at one place, without looking inside their objects and arrays."""

import math
from collections.abc import Iterator
from itertools import chain, starmap

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.findings import Code
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, doubt_about
from contractlint.shapes.judging import judge
from contractlint.shapes.limits import is_drift, odd_texts
from contractlint.shapes.model import Anything, Array, Const, Foreign, Probed, Shape, String, Tuple, Unknown
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.probe_values import MAX_PROBE_LENGTH, landmarks, probes
from contractlint.shapes.scalars import JSON_KINDS, Kind, is_fraction, kind_of, shape_kind, value_key
from contractlint.shapes.verdicts import Probe, Verdict
from contractlint.shapes.witnesses import sample

_FILES = {"Blob", "File"}
"""What OpenAPI spells as a string of the format `binary`."""


class _Trial(Struct):
    """A probe that the writer allows, with the verdict of each side."""

    probe: Probe
    written: Verdict
    read: Verdict


class Leaves:
    """Tries on the reader every probe that the writer can write."""

    def __init__(self, writer: Shape, reader: Shape, writing: Notation, reading: Notation) -> None:
        self._writer, self._reader = writer, reader
        self._writing, self._reading = writing, reading
        self._written, self._read = normalize(writer), normalize(reader)
        self._own, self._other = landmarks(writer), landmarks(reader)
        self._doubts: list[Verdict] = []
        self._trials = {kind: trials for kind in JSON_KINDS if (trials := self._try(kind))}

    def passes(self, kind: Kind) -> bool:
        """Whether the writer writes some of this kind and the reader takes it, so that the inside matters."""
        return any(_may_accept(trial.read) for trial in self._trials.get(kind, ()))

    def differences(self) -> list[Difference]:
        found = list(chain.from_iterable(starmap(self._classify, self._trials.items())))
        if self._writes_anything():
            wrong_type = [
                difference
                for difference in found
                if difference.code == "type-drift" and not is_fraction(difference.probe)
            ]
            found = [replace(wrong_type[0], about="anything")] if wrong_type else found
        return [*found, *self._oversized(), *self._foreign(), *self._unreadable()]

    def _try(self, kind: Kind) -> list[_Trial]:
        if not self._is_compared(kind):
            return []
        trials = []
        for probe in self._candidates(kind):
            verdict = judge(self._writer, probe, coerce=False)
            if kind in ("object", "array") and not verdict.accepted and _may_accept(verdict):
                # Code that cannot be evaluated on the whole does not keep the parts from being compared.
                self._doubts.append(verdict)
                verdict = replace(verdict, outcome="accepted")
            if verdict.accepted:
                written, verdict = verdict, judge(self._reader, probe)
                trials.append(_Trial(probe, written, verdict))
            if verdict.outcome == "undecided" and not self._abstains_anyway(probe):
                self._doubts.append(verdict)
        return trials + self._odd_trial(trials) if kind == "string" and self._written.open else trials

    def _is_compared(self, kind: Kind) -> bool:
        if kind not in self._written.kinds and None not in self._written.kinds:
            return False
        if kind == "string" and any(shape.name in _FILES for shape in self._read.foreign):
            return not _is_binary(self._written)
        return kind != "null" or self._reading.kind != "values"

    def _candidates(self, kind: Kind) -> list[Probe]:
        written = self._written
        if not any(shape_kind(option.shape) in (kind, None) for option in written.open):
            return _listed_values(written, kind)
        candidates = probes(kind, self._own, self._other)
        if kind == "number" and not self._writing.has_integers and not written.shapes(Anything):
            return [probe for probe in candidates if not is_fraction(probe) or probe in written.literals]
        if kind == "array" and any(array.unique for array in self._read.shapes(Array)):
            candidates += [2 * sample(array.items) for array in written.shapes(Array)]
        return candidates

    def _abstains_anyway(self, probe: Probe) -> bool:
        """Whether a coercion mends a value does not matter if refusing it would be no drift."""
        if not self._read.coercions or value_key(probe) in self._written.literals:
            return False
        plain = judge(self._reader, probe, coerce=False)
        is_limit = plain.refused and plain.facet is not None
        return is_limit and not is_drift(probe, plain, self._writer, self._reader, self._writing)

    def _odd_trial(self, trials: list[_Trial]) -> list[_Trial]:
        """The usual probes may all happen to fit the reader's pattern."""
        if not self._other.states_form or any(trial.read.refused for trial in trials) or self._own.formats:
            return []
        for text in odd_texts(self._writer):
            written = judge(self._writer, text, coerce=False)
            if written.accepted and (read := judge(self._reader, text)).facet == "pattern":
                return [_Trial(text, written, read)]
        return []

    def _writes_anything(self) -> bool:
        return all(kind in self._trials for kind in JSON_KINDS if kind != "null")

    def _classify(self, kind: Kind, trials: list[_Trial]) -> Iterator[Difference]:
        refused = [trial for trial in trials if trial.read.refused]
        if not refused:
            return
        stated = set(map(value_key, (*self._own.values, *self._other.values)))
        is_open = _is_open(kind, trials, stated)
        admitted = self._admitted(kind)
        told: set[Code] = set()
        for trial in refused:
            code = self._code(kind, trial, is_open, admitted, stated)
            if code is None:
                continue
            if not (is_open and _stands_for_kind(kind, code, value_key(trial.probe) in stated)):
                yield self._difference(code, trial, is_exact=True)
            elif code not in told:
                told.add(code)
                yield self._difference(code, trial, is_exact=code == "type-drift" and bool(admitted))

    def _difference(self, code: Code, trial: _Trial, *, is_exact: bool) -> Difference:
        at_use = code in ("type-drift", "nullable-drift") and not self._written.shapes(Probed)
        return Difference(
            code=code,
            written_at=self._writer.span if at_use else trial.written.span,
            read_at=trial.read.span,
            probe=trial.probe,
            shape=self._writer,
            by_refinement=trial.read.in_refinement,
            about="probe" if is_exact else "any of its kind",
        )

    def _admitted(self, kind: Kind) -> list[Probe]:
        """The probes of a kind that the reader takes, or refuses only for a limit."""
        verdicts = ((p, judge(self._reader, p, coerce=False)) for p in probes(kind, self._other, self._own))
        return [probe for probe, verdict in verdicts if verdict.accepted or verdict.facet]

    def _code(
        self, kind: Kind, trial: _Trial, is_open: bool, admitted: list[Probe], stated: set[Probe]
    ) -> Code | None:
        """None where a side abstains."""
        if kind == "null":
            return "nullable-drift"
        if trial.read.facet:
            if not is_open:
                return "value-drift"
            counts = is_drift(trial.probe, trial.read, self._writer, self._reader, self._writing)
            return "limit-drift" if counts else None
        if not admitted:
            return "value-drift" if not is_open and _lists_values(self._read) else "type-drift"
        takes_integers = is_fraction(trial.probe) and any(
            value_key(probe) not in stated for probe in admitted
        )
        return "type-drift" if takes_integers or kind == "array" else "value-drift"

    def _oversized(self) -> Iterator[Difference]:
        """A length beyond that of any probe is compared as a number, and has no witness."""
        if max(self._other.lengths, default=0) < MAX_PROBE_LENGTH:
            return
        for kind, unit in (("string", "characters"), ("array", "items")):
            takers = [option.shape for option in self._read.open if shape_kind(option.shape) in (kind, None)]
            widest = max(takers, key=_longest, default=None)
            if not widest or not self._writing.has_limits or (most := _longest(widest)) < MAX_PROBE_LENGTH:
                continue
            for option in self._written.open:
                is_plain = not option.checks and not (
                    isinstance(option.shape, String) and option.shape.patterns
                )
                reach = _longest(option.shape)
                if shape_kind(option.shape) == kind and reach > most and (is_plain or reach < math.inf):
                    note = f"{kind} of more than {most:,} {unit}"
                    yield Difference(
                        code="limit-drift", written_at=option.shape.span, read_at=widest.span, note=note
                    )

    def _foreign(self) -> Iterator[Difference]:
        taken = {shape.name for shape in self._read.foreign} | (_FILES if _is_binary(self._read) else set())
        if not any(self._read.shapes(kind) for kind in (Unknown, Probed)):
            for shape in self._written.shapes(Foreign):
                if shape.name not in taken:
                    yield Difference(
                        code="type-drift", written_at=shape.span, read_at=self._reader.span, note=shape.name
                    )

    def _unreadable(self) -> Iterator[Difference]:
        for doubt in {doubt.span: doubt for doubt in self._doubts}.values():
            yield doubt_about(doubt, self._writer, self._reader)


def _listed_values(normal: Normal, kind: Kind) -> list[Probe]:
    literals = (options[0].shape for options in normal.literals.values())
    return [shape.value for shape in literals if isinstance(shape, Const) and kind_of(shape.value) == kind]


def _is_open(kind: Kind, trials: list[_Trial], stated: set[Probe]) -> bool:
    """Whether the writer allows the kind as such, and not only some values that it lists."""
    if kind == "boolean" and len(trials) == 2:
        return True
    return kind != "null" and any(value_key(trial.probe) not in stated for trial in trials)


def _stands_for_kind(kind: Kind, code: Code, is_stated: bool) -> bool:
    """Whether a refused probe is just one example, so that more like it would say nothing new."""
    return code == "type-drift" or (code == "value-drift" and kind != "boolean" and not is_stated)


def _may_accept(verdict: Verdict) -> bool:
    return verdict.accepted or (verdict.in_refinement and not verdict.refused)


def _is_binary(normal: Normal) -> bool:
    return {shape.format for shape in normal.shapes(String)} == {"binary"}


def _longest(shape: Shape) -> float:
    match shape:
        case String(max_length=int(most)) | Array(max_items=int(most)):
            return most
        case Tuple(items=items, rest=None):
            return len(items)
    return math.inf


def _lists_values(normal: Normal) -> bool:
    return not normal.open and bool(normal.kinds - {"null", "boolean"})
