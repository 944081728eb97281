"""Puts the findings of all groups in one order: each difference once, and each habit as one entry."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.audit.assessment import Assessment, Habit, Weighed
from contractlint.findings import Finding

_FOLD_FROM = 3
_REPEAT = 0.93


def rank(assessments: list[Assessment]) -> list[Finding]:
    """It also notes on each group which of its findings a config should go on reporting."""
    group_of = {each.group.name: each.group for each in assessments if each.group}
    distinct = _distinct([weighed for each in assessments for weighed in each.weighed])
    sharing = Counter((habit, each.finding.severity) for each in distinct for habit in each.habits)
    by_habit: dict[tuple[Habit | None, object], list[Weighed]] = {}
    for each in distinct:
        finding = each.finding
        common = (
            habit
            for habit in each.habits
            if sharing[habit, finding.severity]
            >= (2 if habit.group and finding.code == "field-drift" else _FOLD_FROM)
        )
        habit = next(common, None)
        by_habit.setdefault((habit, finding.severity if habit else id(each)), []).append(each)
        if finding.severity == "error" and not (habit and habit.is_style):
            group_of[finding.rule].reported.append((finding.code, finding.field or ""))
    entries = [
        (alike[0].weight, _folded(habit, alike) if habit and len(alike) > 1 else alike[0].finding)
        for (habit, _), alike in by_habit.items()
    ]
    return list(_spread(entries))


def _spread(entries: list[tuple[float, Finding]]) -> Iterator[Finding]:
    """Heaviest first, but each further finding of a group counts for less, so that none fills the screen."""
    earlier: Counter[str] = Counter()
    ranked = []
    for weight, finding in sorted(entries, key=lambda entry: (-round(entry[0], 2), entry[1].rule)):
        ranked.append((finding.severity, -round(weight, 2) * _REPEAT ** earlier[finding.rule], finding))
        earlier[finding.rule] += 1
    return (finding for *_, finding in sorted(ranked, key=lambda entry: entry[:2]))


def _distinct(found: list[Weighed]) -> list[Weighed]:
    """A difference belongs to the group that is nearest to it."""
    seen: set[str] = set()
    kept = []
    for each in sorted(found, key=lambda w: (w.finding.severity, w.depth, -len(w.causes), -w.weight)):
        if len(each.causes & seen) * 2 < len(each.causes):
            kept.append(each)
        seen |= each.causes
    return sorted(kept, key=lambda each: -each.weight)


def _folded(habit: Habit, alike: list[Weighed]) -> Finding:
    first, cause = alike[0].finding, habit.text
    owners = ["" if habit.group else each.finding.rule for each in alike]
    names = [
        ".".join(filter(None, (owner, each.finding.field))) for owner, each in zip(owners, alike, strict=True)
    ]
    shown = set(first.locations)
    others = [
        replace(location, label=f"also {name}")
        for each, name in zip(alike, names, strict=True)
        if (location := next((place for place in each.finding.locations if place not in shown), None))
    ]
    return replace(
        first,
        message=f"{cause}: {', '.join(names)}",
        locations=(*first.locations, *others),
        subject=(cause, first.severity),
        facts=tuple(sorted(names)),
        habit="",
    )
