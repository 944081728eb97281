"""Runs a validator to its verdicts, and notes all that they depend on beside the input.

A test of a flag narrows the environments in which a path is taken. So does an effect that outlives the run:
it may be how the function reports a problem, so the path holds only where the effect is harmless.
"""

import re
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.environments import where
from contractlint.evaluate.facts import STRING, Fact, kinds
from contractlint.evaluate.paths import Path, alternatives
from contractlint.evaluate.probing.memo import SharedMemo
from contractlint.evaluate.probing.results import Style, conclude, is_input, states_verdict
from contractlint.evaluate.probing.runs import ProbeRun
from contractlint.evaluate.probing.subjects import SINK, Subject
from contractlint.evaluate.running import containers
from contractlint.evaluate.running.effects import is_named_check
from contractlint.evaluate.running.merging import PathEnd
from contractlint.evaluate.taint import fingerprint_of, holds_probe
from contractlint.evaluate.values import Record, Sequence, Site, Unknown, Value, string_of
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Probe

_ADDITION = re.compile(r"([\w$]+)\s*\.(?:push|append|add)$")
_CLIENT_ERRORS = (400, 422)


class VerdictRun(ProbeRun):
    """A run that ends each path as accepting or refusing."""

    def __init__(
        self,
        subject: Subject,
        path: FieldPath,
        probe: Probe,
        memo: SharedMemo,
        style: Style,
        size: int | None = None,
    ) -> None:
        super().__init__(subject, path, probe, memo, size)
        self.style = style
        self.refuses_by_throwing = style in ("thrower", "parser", "silent")
        if style == "silent":
            self.watches_input, self.summaries = True, {}
        self.tracks_unset_locals = self.dialect.is_python
        self._recorded = Sequence(self.span, ())
        self.sinks.append(self._recorded)

    def ends(self) -> list[PathEnd]:
        """Every way out, labelled `accepted`, `refused` or `throw`."""
        self.run_to_each_return(self._concluded)
        ends = [end for end in self.exits if end.path.has_input]
        if self.count_doubt:
            ends = [replace(end, path=end.path.doubting(self.count_doubt)) for end in ends]
        return _without_other_problems(ends) if self.style == "finder" else ends

    def _concluded(self, result: Value) -> Value:
        for sink in self.sinks:
            self.branch(sink, self.span, partial(self.leave, "refused", sink), lambda: result, kinds("array"))
        return conclude(self, self.style, result)

    def supposing(self, path: Path, subject: Unknown, fact: Fact, holds: bool) -> Path:
        if subject.origin != "code" or subject.of_input or not path.has_input:
            return path
        return path.within(where(self.memo.question((fingerprint_of(subject), fact), subject), holds))

    def note_effect(self, span: Span, *given: Value) -> None:
        if not self.path.has_input:
            return
        doubt = Unknown(span, f"what comes of {excerpt(span)} cannot be followed", origin="probe")
        self.effect_count += 1
        if holds_probe(*given):
            self.cast_doubt(doubt)
        self.path = self.path.within(
            where(self.memo.question((span, *map(fingerprint_of, given)), doubt), True)
        )

    def may_check(self, site: Site) -> bool:
        """A handler goes on to use what it has accepted, so only its calls that say so are checks."""
        return self.style != "handler" or is_named_check(site)

    def assign_member(self, owner: Value, key: Value, value: Value, span: Span) -> Value:
        is_status = getattr(key, "value", "") in ("status", "statusCode", "status_code")
        if is_status and isinstance(owner, Unknown) and getattr(value, "value", 0) in _CLIENT_ERRORS:
            self.leave("refused", value)
        if self._may_be_report(owner, key, value):
            self.note_effect(span, value)
        return super().assign_member(owner, key, value, span)

    def _may_be_report(self, owner: Value, key: Value, value: Value) -> bool:
        """Whether an assignment may be how the function tells its caller of a problem, through the input."""
        if not (is_input(owner) or (isinstance(owner, Unknown) and owner.origin == "input")):
            return False
        entry = owner.entries.get(string_of(key)) if isinstance(owner, Record) else None
        if entry and any(map(is_input, alternatives(entry.value))):
            return False  # It replaces the value that is judged, as a default or a conversion does.
        return self.watches_input or states_verdict(key, value)

    def records_problem(self, receiver: Value, method: Span, site: Site) -> bool:
        if isinstance(receiver, Sequence):
            is_outside = receiver.created < self.journal.start.time
        else:
            is_outside = isinstance(receiver, Unknown) and receiver.origin != "probe"
        added = _ADDITION.search(method.text) if is_outside and site.arguments else None
        if not added:
            return False
        if SINK.fullmatch(added[1]):
            containers.append(self, self._recorded, *site.arguments)
            return True
        if self._may_be_report(receiver, self.nothing(method), site[0]):
            self.note_effect(site.span, *site.arguments)
        return False


def _without_other_problems(ends: list[PathEnd]) -> list[PathEnd]:
    """What is returned before the probe is tested, as `error.message`, is a problem with another field."""
    at = next((index for index, end in enumerate(ends) if end.label == "refused" and _is_tested(end)), 0)
    return [end for end in ends[:at] if _is_tested(end) or not _is_unknown_text(end.value)] + ends[at:]


def _is_tested(end: PathEnd) -> bool:
    return bool(end.path.cause or end.path.doubt)


def _is_unknown_text(value: Value) -> bool:
    if not isinstance(value, Unknown) or value.origin == "probe":
        return False
    return value.fact == STRING or value.callee is None
