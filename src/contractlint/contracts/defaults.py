"""Defaults: those that sides state, the one that `expect` states, and functions that apply one."""

from collections.abc import Iterable, Iterator

from contractlint.contracts.claims import Claim, consensus, in_blame_order, locations
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.core.errors import Unreadable, Unresolved
from contractlint.core.findings import Finding
from contractlint.documents.nodes import Json
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Default
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.probe_values import Landmarks, landmarks, probes
from contractlint.shapes.scalars import kind_of, spell, value_key
from contractlint.shapes.selection import Slot, select

_NONE = ("no default",)
_MAX_OTHER_VALUES = 16


def default_findings(
    sides: list[Side], appliers: list[Side], outer: FieldPath, conflicts: Iterable[Conflict]
) -> Iterator[Finding]:
    by_path: dict[FieldPath, list[Conflict]] = {(): []}
    for conflict in conflicts:
        by_path.setdefault(conflict.difference.path, []).append(conflict)
    for path, found in by_path.items():
        field = format_path((*outer, *path))
        expected = None if path else next((s.declaration.default for s in sides if s.is_expectation), None)
        if expected:
            yield from _computed(sides, field)
        lacking = {each.reader for each in found if each.difference.about == "reader lacks"}
        claims = list(_stated(sides, path, expected, lacking, {conflict.writer for conflict in found}))
        is_error = expected is not None or any(each.difference.about != "reader lacks" for each in found)
        if not is_error and not lacking:
            # Sides that never meet, such as two producers, need not agree.
            claims = [claim for claim in claims if claim.position == consensus(claims)]
        for applier in () if path else appliers:
            try:
                applied = list(_applied(applier, sides, claims, is_expected=expected is not None))
            except (Unreadable, Unresolved) as error:
                yield error.finding(applier.declaration.span, applier.key)
                continue
            is_error |= any(claim.position != _usual_default(claims) for claim in applied)
            claims += applied
        if len({claim.position for claim in claims}) > 1:
            yield _finding(field, claims, is_error=is_error)


def _computed(sides: list[Side], field: str) -> Iterator[Finding]:
    """Defaults that cannot be held to the expected one."""
    for side in sides:
        default = side.stated.default if isinstance(side.stated, Slot) else None
        if default and not default.known:
            subject = f"the default of `{field}`" if field else "the default"
            problem = Unreadable(f"{subject} in {side.name} cannot be evaluated", default.span)
            yield problem.finding(side.declaration.span, side.key)


def _usual_default(claims: list[Claim]) -> object:
    return consensus(
        [claim for claim in claims if claim.position != _NONE and not claim.side.declaration.applier]
    )


def _stated(
    sides: list[Side], path: FieldPath, expected: Default | None, lacking: set[Side], omitting: set[Side]
) -> Iterator[Claim]:
    for side in sides:
        slot = select(side.stated, path)
        if not isinstance(slot, Slot):
            continue
        is_field = slot.optional is not None
        default = expected if side.is_expectation and not path else slot.default if is_field else None
        must_state = expected and is_field and side.declaration.notation.kind in ("schema", "parser")
        if default and default.known:
            yield Claim(side, _Value(default.value), f"defaults to {spell(default.value)}", default.span)
        elif side in omitting and isinstance(written := select(side.writes, path), Slot) and written.omitted:
            value = written.omitted.value
            yield Claim(side, _Value(value), f"leaves it out to say {spell(value)}", written.omitted.span)
        elif default is None and (must_state or side in lacking):
            yield Claim(side, _NONE, "states no default", slot.span)


class _Value:
    """A default, as a position."""

    def __init__(self, value: Json) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Value) and value_key(other.value) == value_key(self.value)

    def __hash__(self) -> int:
        return hash(value_key(self.value))


def _applied(applier: Side, sides: list[Side], stated: list[Claim], *, is_expected: bool) -> Iterator[Claim]:
    declaration = applier.declaration
    assert declaration.applier
    if not any(isinstance(claim.position, _Value) for claim in stated):
        advice = "State it with `expect: {default: ...}`."
        raise Unresolved(f"no declaration states a default for {applier.name} to apply", help=advice)
    default = _usual_default(stated)
    assert isinstance(default, _Value)
    uses = declaration.applier.uses(applier.path, default.value, _other_values(sides, default.value))
    departing = [use for use in uses if use.outcome == "departs"]
    for use in departing:
        likeness = (
            f"like {' and '.join(map(spell, use.acts_like))}"
            if use.acts_like
            else f"unlike {spell(default.value)}"
        )
        yield Claim(applier, (likeness,), f"treats absence {likeness}", use.span)
    if departing:
        return
    if doubt := next((use for use in uses if use.outcome == "undecided"), None):
        raise Unreadable(f"cannot tell how {applier.name} treats absence here", doubt.span)
    if uses:
        yield Claim(applier, default, f"treats absence like {spell(default.value)}", uses[0].span)
    elif is_expected:
        yield Claim(applier, _NONE, "never applies a default", declaration.span)
    else:
        advice = "Name the parameter or local that holds the value with `variable`."
        raise Unresolved(f"{applier.name} never uses `{format_path(applier.path)}`", help=advice)


def _other_values(sides: list[Side], default: Json) -> list[Json]:
    """Values besides the default that every side accepts."""
    slots = [side.stated for side in sides if isinstance(side.stated, Slot)]
    own = Landmarks([default, *(value for slot in slots for value in landmarks(slot.shape).values)])
    own.bounds += [bound for slot in slots for bound in landmarks(slot.shape).bounds]
    if kind_of(default) in ("array", "object"):
        return []
    return [
        probe
        for probe in probes(kind_of(default), own, Landmarks())
        if probe != default and not any(judge(slot.shape, probe).refused for slot in slots)
    ][:_MAX_OTHER_VALUES]


def _finding(field: str, claims: list[Claim], *, is_error: bool) -> Finding:
    usual = _usual_default(claims)
    assert isinstance(usual, _Value)
    # Stating nothing is never the consensus, and a wrong default matters more than a missing one.
    stating = in_blame_order(
        [each for each in claims if each.position == usual or isinstance(each.position, _Value)]
    )
    rest = sorted(
        (each for each in claims if each not in stating),
        key=lambda each: (each.position == _NONE, -each.side.index),
    )
    wrong = [each for each in stating if each.position != usual]
    departing = [*wrong, *rest]
    agreeing = stating[len(wrong) :]
    leader = next((each for each in agreeing if each.side.is_expectation), agreeing[0]).side
    claims = dict.fromkeys(f"{each.side.name} {each.label}" for each in departing)
    subject = f"the default of `{field}`" if field else "the default"
    lacks_only = all(each.position == _NONE for each in departing)
    return Finding(
        code="default-drift",
        severity="error" if is_error else "warning",
        message=f"{subject} is {spell(usual.value)} in {leader.name}, but {', and '.join(claims)}",
        locations=locations([*departing, *agreeing]),
        subject=(field,),
        facts=tuple(sorted({f"{each.side.key} {each.label}" for each in departing})),
        field=field or None,
        help="Give it one default everywhere, or accept the gap with `skip: [default-drift]`.",
        habit=f"{departing[0].side.name} lacks defaults that {leader.name} states" if lacks_only else "",
    )
