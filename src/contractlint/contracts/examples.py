"""`accepts`, `refuses` and `doc`: what the config itself says about the declarations."""

from collections.abc import Iterator

from msgspec import UNSET, Struct
from msgspec.structs import replace

from contractlint.config.options import ContractOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts.claims import Claim, locations
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.core.errors import UsageError, suggestion
from contractlint.core.findings import Finding
from contractlint.documents.nodes import Json
from contractlint.shapes.custom_code import unevaluated_for_example
from contractlint.shapes.declarations import Notation
from contractlint.shapes.differences import Difference, doubt_about
from contractlint.shapes.judging import judge_example
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.scalars import is_fraction, spell
from contractlint.shapes.selection import Slot
from contractlint.shapes.verdicts import Verdict
from contractlint.shapes.witnesses import Hop, build_witness

_UNKNOWN_TEXT = "…"


class _Example(Struct):
    value: Json
    is_valid: bool
    message: str | None = None


def check_examples(
    rule: Rule[ContractOptions], sides: list[Side], outer: FieldPath
) -> Iterator[Finding | Conflict]:
    """A conflict stands for a side that could not be evaluated."""
    failures: list[Claim] = []
    witness = UNSET
    for example in _examples(rule):
        for result in _try_example(example, sides):
            if isinstance(result, Conflict):
                yield result
                continue
            failures.append(result)
            if witness is UNSET:
                witness = build_witness([Hop(step) for step in outer], None, example.value)
    failures += _undocumented(sides)
    if failures:
        yield _finding(format_path(outer), failures, witness)


def _try_example(example: _Example, sides: list[Side]) -> Iterator[Claim | Conflict]:
    """A claim for each side that judges it wrongly. A producer need not be able to write a valid example."""
    slots = {
        side: side.stated
        for side in sides
        if isinstance(side.stated, Slot) and not (example.is_valid and side.role == "producer")
    }
    verdicts = {side: judge_example(slot.shape, example.value) for side, slot in slots.items()}
    for side, verdict in verdicts.items():
        doubts = _doubts(side, example, verdict)
        yield from (Conflict(side, side, doubt) for doubt in doubts)
        if verdict.accepted != example.is_valid and any(doubt.about != "custom code" for doubt in doubts):
            continue
        if verdict.outcome == "undecided":
            yield Conflict(side, side, doubt_about(verdict, slots[side].shape))
        elif failure := _failure(side, example, verdict, list(verdicts.values())):
            yield Claim(side, None, failure, verdict.span)


def _finding(field: str, failures: list[Claim], witness: Json) -> Finding:
    text = "; ".join(f"{claim.side.name} {claim.label}" for claim in failures)
    return Finding(
        code="example-mismatch",
        message=f"for `{field}`, {text}" if field else text,
        locations=locations(
            [replace(claim, label=claim.label.partition(", but `")[0]) for claim in failures]
        ),
        subject=(field,),
        facts=tuple(sorted({f"{claim.side.key} {claim.label.partition(', but')[0]}" for claim in failures})),
        field=field or None,
        witness=witness,
        help="Mend the declaration, or the example if the contract has changed on purpose.",
    )


def _doubts(side: Side, example: _Example, verdict: Verdict) -> list[Difference]:
    """The code on an example's way that was not evaluated. A refinement cannot undo a refusal."""
    doubts = unevaluated_for_example(side.stated, example.value) if isinstance(side.stated, Slot) else ()
    return [doubt for doubt in doubts if not (verdict.refused and doubt.about == "custom code")]


def _examples(rule: Rule[ContractOptions]) -> Iterator[_Example]:
    yield from (_Example(value, True) for value in listed(rule.options.accepts))
    for index, entry in enumerate(listed(rule.options.refuses)):
        if not isinstance(entry, dict) or "value" not in entry:
            yield _Example(entry, False)
            continue
        for key in entry.keys() - {"value", "message"}:
            hint = suggestion(key, ["message"], cutoff=0.4) or "; an object to refuse goes under `value`"
            raise UsageError(f"unknown key `{key}`{hint}", rule.span("refuses", index, key))
        yield _Example(entry["value"], False, str(entry["message"]) if "message" in entry else None)


def _failure(side: Side, example: _Example, verdict: Verdict, everyone: list[Verdict]) -> str | None:
    value, notation = spell(example.value), side.declaration.notation
    if example.is_valid:
        return f"refuses {value}, but `accepts` lists it" if verdict.refused else None
    if not verdict.accepted:
        return _wrong_message(notation, example, verdict)
    if _cannot_express(notation, example.value, everyone):
        return None
    return f"accepts {value}, but `refuses` lists it"


def _cannot_express(notation: Notation, value: Json, verdicts: list[Verdict]) -> bool:
    """Whether other sides refuse the value for a reason that this notation has no way to state."""
    if not notation.has_limits and any(verdict.facet for verdict in verdicts):
        return True
    return is_fraction(value) and not notation.has_integers and any(verdict.refused for verdict in verdicts)


def _wrong_message(notation: Notation, example: _Example, verdict: Verdict) -> str | None:
    said = verdict.message
    has_a_say = notation.has_messages and (said is not None or notation.kind != "validator")
    if example.message is None or not (has_a_say or said) or example.message in (said or ""):
        return None
    actual = "it gives no text of its own" if said is None else f"says {spell(said)}"
    actual = "its text cannot be read" if said == _UNKNOWN_TEXT else actual
    return f"should say {spell(example.message)} for {spell(example.value)}, but {actual}"


def _undocumented(sides: list[Side]) -> Iterator[Claim]:
    for side in sides:
        wanted, slot = side.options.doc, side.stated
        if wanted and " ".join(wanted.split()) not in " ".join(
            (slot.doc if isinstance(slot, Slot) else "").split()
        ):
            yield Claim(side, None, f"lacks {spell(wanted)} in its doc comment", slot.span)
