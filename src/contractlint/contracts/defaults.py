"""Defaults: those that sides state, the one that `expect` states, and functions that apply one."""

from collections.abc import Iterable, Iterator

from contractlint.contracts.claims import Claim, consensus, in_blame_order, locations, names_of
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.disagreement import own_name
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
        # `expect` and the functions that apply a default speak only of the compared field itself.
        expected = None if path else _expected_default(sides)
        field = format_path((*outer, *path))
        if expected:
            yield from _computed(sides, field)
        claims, is_error = _stated_claims(sides, path, expected, found)
        for applier in () if path else appliers:
            try:
                applied = list(_applied(applier, sides, claims, is_expected=expected is not None))
            except (Unreadable, Unresolved) as error:
                yield error.finding(applier.declaration.span, applier.key)
                continue
            is_error |= any(claim.position != _usual_default(claims) for claim in applied)
            claims += applied
        if len({claim.position for claim in claims}) > 1:
            yield _finding((*outer, *path), claims, is_error=is_error)


def _expected_default(sides: list[Side]) -> Default | None:
    return next((side.declaration.default for side in sides if side.is_expectation), None)


def _stated_claims(
    sides: list[Side], path: FieldPath, expected: Default | None, conflicts: list[Conflict]
) -> tuple[list[Claim], bool]:
    """What the sides state, and whether that is an error. A default that is only missing is a warning."""
    lacking = {conflict.reader for conflict in conflicts if conflict.difference.about == "reader lacks"}
    writers = {conflict.writer for conflict in conflicts}
    stated = (_stated(side, path, expected, lacks=side in lacking, writes=side in writers) for side in sides)
    claims = list(filter(None, stated))
    is_error = bool(expected) or any(conflict.difference.about != "reader lacks" for conflict in conflicts)
    if claims and not is_error and not lacking:
        # Sides that never meet, such as two producers, need not agree.
        usual = consensus(claims)
        claims = [claim for claim in claims if claim.position == usual]
    return claims, is_error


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
    side: Side, path: FieldPath, expected: Default | None, *, lacks: bool, writes: bool
) -> Claim | None:
    """`lacks` and `writes` give the side's part in the conflicts on this default."""
    slot = select(side.stated, path)
    if not isinstance(slot, Slot):
        return None
    is_field = slot.optional is not None
    default = slot.default if is_field else None
    if side.is_expectation and not path:
        default = expected
    if default and default.known:
        return Claim(side, _Value(default.value), f"defaults to {spell(default.value)}", default.span)
    written = select(side.writes, path)
    if writes and isinstance(written, Slot) and (omitted := written.omitted):
        return Claim(
            side, _Value(omitted.value), f"leaves it out to say {spell(omitted.value)}", omitted.span
        )
    must_state = lacks or (expected and is_field and side.states_defaults)
    return Claim(side, _NONE, "states no default", slot.span) if must_state and default is None else None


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


def _finding(path: FieldPath, claims: list[Claim], *, is_error: bool) -> Finding:
    usual = _usual_default(claims)
    assert isinstance(usual, _Value)
    departing, agreeing = _split(claims, usual)
    leader = next((claim for claim in agreeing if claim.side.is_expectation), agreeing[0]).side
    departures = dict.fromkeys(f"{claim.side.name} {claim.label}" for claim in departing)
    field = format_path(path)
    subject = f"the default of `{field}`" if field else "the default"
    lacks_only = all(claim.position == _NONE for claim in departing)
    return Finding(
        code="default-drift",
        severity="error" if is_error else "warning",
        message=f"{subject} is {spell(usual.value)} in {names_of([leader])}, but {', and '.join(departures)}",
        locations=locations([*departing, *agreeing]),
        subject=(field,),
        facts=tuple(sorted({f"{claim.side.key} {claim.label}" for claim in departing})),
        field=field or None,
        help="Give it one default everywhere, or accept the gap with `skip: [default-drift]`.",
        mistake_kind=f"{departing[0].side.name} lacks defaults that {leader.name} states"
        if lacks_only
        else "",
        cause=f"{own_name(path)} {departing[0].label} at {departing[0].span!r}",
    )


def _split(claims: list[Claim], usual: _Value) -> tuple[list[Claim], list[Claim]]:
    """Those that depart, and those that agree. A wrong default matters more than a missing one."""
    stating = in_blame_order([claim for claim in claims if isinstance(claim.position, _Value)])
    silent = sorted(
        (claim for claim in claims if not isinstance(claim.position, _Value)),
        key=lambda claim: (claim.position == _NONE, -claim.side.index),
    )
    wrong = [claim for claim in stating if claim.position != usual]
    return [*wrong, *silent], [claim for claim in stating if claim.position == usual]
