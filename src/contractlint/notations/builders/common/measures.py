"""Checks that count something other than a length, or that hold each item to a function."""

import operator
from collections.abc import Callable

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.notations.builders import schemas
from contractlint.notations.builders.common import custom_code, steps
from contractlint.notations.builders.meaning.narrowing import Test, rule
from contractlint.notations.builders.messages import error_text_of
from contractlint.notations.builders.natives import Call, Method
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Probe, Validator, Verdict

Measure = Callable[[Probe], int | None]
_HOLDS = {"min": operator.ge, "max": operator.le, "not": operator.ne, "": operator.eq}


def entries(probe: Probe) -> int | None:
    return len(probe) if isinstance(probe, dict) else None


def utf8_bytes(probe: Probe) -> int | None:
    return len(probe.encode(errors="replace")) if isinstance(probe, str) else None


def length(probe: Probe) -> int | None:
    return len(probe) if isinstance(probe, str | list) else None


def counted(measure: Measure, relation: str) -> Method:
    """`relation` is `min`, `max`, `not`, or empty for an exact count."""

    def make(_: schemas.Schema, call: Call) -> list[schemas.Check]:
        bound = call.number(0)

        def refuses(probe: Probe) -> bool:
            count = measure(probe)
            return count is not None and not _HOLDS[relation](count, bound)

        lengths = () if measure is entries else (int(bound),)
        return [rule(Test(call.at, refuses, facet="limit", lengths=lengths), error_text_of(call.given(1)))]

    return steps.check(make)


class _OnItems(Struct, eq=False):
    span: Span
    of_item: Validator
    needs_all: bool

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or not isinstance(probe, list):
            return Verdict("accepted", self.span)
        verdicts = [self.of_item.judge((), item) for item in probe]
        deciding = "refused" if self.needs_all else "accepted"
        for outcome in (deciding, "undecided"):
            if found := next((verdict for verdict in verdicts if verdict.outcome == outcome), None):
                return found
        return Verdict("accepted" if self.needs_all else "refused", self.span)

    def hints(self, path: FieldPath) -> Hints:
        if path:
            return self.of_item.hints(path[1:])
        return Hints(self.span, [[value] for value in self.of_item.hints(()).values])


def on_items(needs_all: bool) -> Method:
    def apply(schema: schemas.Schema, call: Call) -> schemas.Schema:
        of_item = custom_code.custom(call.value(0), "predicate", call.at).validator
        check = schemas.Custom(span=call.at, validator=lambda: _OnItems(call.at, of_item(), needs_all))
        return schemas.checked(schema, check)

    return apply
