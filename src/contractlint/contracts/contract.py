"""Compares some sides and gives findings. The rules and the audit all come in here, and need no config.

    sides = [read_side(project, DeclarationOptions(at=at), index=n) for n, at in enumerate(references)]
    findings = compare_sides(sides)

`sides_agree` only says yes or no, and is much cheaper. `Contract` has the steps of `compare_sides` one by
one, for a caller that weighs conflicts, or adds its own, before they are worded.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from contractlint.contracts.conflicts import Conflict, conflicts, settle_roles
from contractlint.contracts.defaults import default_findings
from contractlint.contracts.drift import drift_findings
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.sides import Side, field_name, tell_apart
from contractlint.core.errors import UsageError
from contractlint.core.findings import NOT_CHECKED, Finding
from contractlint.core.source import NOWHERE, Span
from contractlint.shapes.comparison import IsSettled
from contractlint.shapes.differences import unknown_parts
from contractlint.shapes.model import Unchecked
from contractlint.shapes.paths import FieldPath, format_path
from contractlint.shapes.selection import Slot

_QUOTED_LENGTH = 80


def compare_sides(sides: Sequence[Side], ignores: Ignores | None = None) -> list[Finding]:
    """The drift between the sides, and an `unreadable` or `unresolved` for each part that was not checked.

    The findings have no `rule` yet. Their `subject` is the field's path, so a caller that compares several
    sets of sides under one rule must add to it. `ignores.stale()` afterwards lists the unused entries.
    Just before they are shown, `core.causes.merge_by_cause` joins those with one cause, as of a rename.
    """
    contract = Contract(sides, ignores=ignores)
    return contract.findings(contract.conflicts())


def sides_agree(sides: Sequence[Side]) -> bool:
    """Whether `compare_sides` would find nothing. It stops at the first conflict, and words none."""
    return next(Contract(sides).conflicts(nearest_first=True), None) is None


def readable_parts_agree(sides: Sequence[Side], is_settled: IsSettled | None = None) -> bool:
    """Like `sides_agree`, but a part that is not understood does not count against them."""
    found = Contract(sides, is_settled=is_settled).conflicts(nearest_first=True)
    return all(conflict.difference.code in NOT_CHECKED for conflict in found)


class Contract:
    """Sides that must agree. Making one gives the sides distinct names, and settles their roles.

    `field` is the path by which findings call the compared part. `is_settled` may say that a pair of nested
    objects is compared elsewhere, and is to be passed over here.
    """

    def __init__(
        self,
        sides: Sequence[Side],
        *,
        field: FieldPath = (),
        ignores: Ignores | None = None,
        is_settled: IsSettled | None = None,
    ) -> None:
        self.sides = [side for side in sides if not side.declaration.applier]
        self.appliers = [side for side in sides if side.declaration.applier]
        """The functions that apply a default. They have no shape to compare."""
        self.field = field or field_name(self.sides)
        self.ignores = ignores or Ignores()
        self.unchecked: set[Unchecked] = set()
        """The custom code that `conflicts` has passed over so far."""
        self._is_settled = is_settled
        tell_apart(sides)
        settle_roles(self.sides)

    def conflicts(self, *, nearest_first: bool = False) -> Iterator[Conflict]:
        """What one side can write and another does not accept, less what is ignored. They come lazily.

        `nearest_first` is for a caller that may stop early: it lists each difference once, by its shortest
        path, and looks no deeper than it has listed.
        """
        for found in (
            unread_at_top(self.sides),
            conflicts(
                self.sides,
                self.unchecked,
                self._is_settled,
                self.ignores.lists_path,
                nearest_first=nearest_first,
            ),
        ):
            yield from (conflict for conflict in found if not self.ignores.hides(conflict))

    def findings(self, conflicts: Iterable[Conflict]) -> list[Finding]:
        """Words any choice of the conflicts. All those of one code at one field make one finding."""
        doubts: list[Conflict] = []
        defaults: list[Conflict] = []
        drifts: list[Conflict] = []
        for conflict in conflicts:
            code = conflict.difference.code
            group = doubts if code in NOT_CHECKED else defaults if code == "default-drift" else drifts
            group.append(conflict)
        return [
            *_not_checked(doubts, self.field),
            *drift_findings(self.sides, self.field, drifts, self.ignores),
            *default_findings(self.sides, self.appliers, self.field, defaults),
        ]


def unread_at_top(sides: Iterable[Side]) -> Iterator[Conflict]:
    """What is not understood at the very top is reported even if no other side tells it apart."""
    for side in sides:
        slot = side.writes if side.declaration.notation.kind == "values" else side.stated
        if isinstance(slot, Slot) and not side.is_expectation:
            yield from (Conflict(side, side, doubt) for doubt in unknown_parts(slot.shape))


def _not_checked(doubts: Iterable[Conflict], outer: FieldPath) -> Iterator[Finding]:
    """One finding for each place that was not understood, however many paths lead to it."""
    seen: set[Span] = set()
    subjects: Counter[tuple[str, ...]] = Counter()
    for conflict in doubts:
        difference = conflict.difference
        span = difference.written_at
        if span in seen:
            continue
        seen.add(span)
        _refuse_if_in_expect(conflict)
        field = format_path((*outer, *difference.path))
        subject = (span.source.path, field, " ".join(span.text.split())[:_QUOTED_LENGTH])
        subjects[subject] += 1
        yield Finding(
            code=difference.code,
            severity="warning" if difference.about == "custom code" else "error",
            message=f"`{field}` cannot be checked: {difference.note}" if field else difference.note,
            locations=((conflict.writer.declaration.span if span is NOWHERE else span).locate(),),
            subject=(*subject, str(subjects[subject])),
            field=field or None,
            help="Simplify it, or leave the field out with `ignore`." if difference.path else "",
            # An error stays with each rule that it keeps from being checked.
            cause=difference.note if difference.about == "custom code" else "",
        )


def _refuse_if_in_expect(doubt: Conflict) -> None:
    """What cannot be read in `expect` is a mistake in the config."""
    span = doubt.difference.written_at
    for side in (doubt.writer, doubt.reader):
        if side.is_expectation and side.declaration.span.source is span.source:
            raise UsageError(doubt.difference.note, span)
