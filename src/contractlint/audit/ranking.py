"""Puts the findings of all groups in one order: each difference once, and each habit as one entry."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from contractlint.audit.assessment import MOST_SLIPS, Assessment, Weighed
from contractlint.audit.habits import Bond
from contractlint.core.findings import Finding

_STYLE_FROM = 3
_REPEAT = 0.93


def rank(assessments: list[Assessment]) -> list[Finding]:
    """It also notes on each group which of its findings a config should go on reporting."""
    group_of = {each.group.name: each.group for each in assessments if each.group}
    is_strict = sum(each.loose for each in assessments) <= MOST_SLIPS
    slips = [slip for each in assessments for slip in each.if_strict] if is_strict else []
    promoted = {slip.finding.id for slip in slips}
    weighed = (one for each in assessments for one in each.weighed)
    found = [*(each for each in weighed if each.finding.id not in promoted), *slips]
    for slip in slips:
        group_of[slip.finding.rule].doubtful -= 1
    for finding in (each.finding for each in found if each.finding.severity == "error"):
        group_of[finding.rule].is_drifting = True
    distinct = _distinct(found)
    entries = []
    for bond, alike in _by_habit(distinct):
        if not (bond is Bond.STYLE and len(alike) >= _STYLE_FROM):
            for finding in (each.finding for each in alike if each.finding.severity == "error"):
                group_of[finding.rule].reported.append((finding.code, finding.field or ""))
        entries.append((alike[0].weight, alike[0].finding if bond is None else _folded(bond, alike)))
    return list(_spread(entries))


def _by_habit(found: list[Weighed]) -> Iterator[tuple[Bond | None, list[Weighed]]]:
    for bond in Bond:
        joined = list(_joined(found, bond))
        yield from ((bond, alike) for alike in joined if len(alike) > 1)
        found = [alike[0] for alike in joined if len(alike) == 1]
    yield from ((None, [each]) for each in found)


def _joined(found: list[Weighed], bond: Bond) -> Iterator[list[Weighed]]:
    """The findings that habits of one bond connect, each set in the order of `found`."""
    keys = [[(h.key, each.finding.severity) for h in each.habits if h.bond is bond] for each in found]
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, own in enumerate(keys):
        for key in own:
            holders[key].append(index)
    taken: set[int] = set()
    for first in range(len(found)):
        reached, pending = [], [first]
        while pending:
            if (index := pending.pop()) not in taken:
                taken.add(index)
                reached.append(index)
                pending += (other for key in keys[index] for other in holders.pop(key, ()))
        if reached:
            yield [found[index] for index in sorted(reached)]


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


def _folded(bond: Bond, alike: list[Weighed]) -> Finding:
    findings = [each.finding for each in alike]
    first = findings[0]
    own = [[habit for habit in each.habits if habit.bond is bond] for each in alike]
    texts = [text for text in dict.fromkeys(habit.text for habits in own for habit in habits) if text]
    is_one_group = all(each.rule == first.rule for each in findings)
    owners = ["" if is_one_group else each.rule for each in findings]
    names = [
        ".".join(filter(None, (owner, each.field))) or each.rule
        for owner, each in zip(owners, findings, strict=True)
    ]
    if bond is Bond.STALE:
        others = ", ".join(dict.fromkeys(names[1:]))
        message = f"{first.message}; {texts[0]} may be out of date, and also differs in {others}"
    elif len(texts) == 1 and all(any(habit.text for habit in habits) for habits in own):
        message = f"{texts[0]}: {', '.join(dict.fromkeys(names))}"
    else:
        message = f"{first.message}; likewise {', '.join(dict.fromkeys(names[1:]))}"
    rest = [
        replace(each.locations[0], label=f"also {owner}{': ' * bool(owner)}{each.message}")
        for owner, each in zip(owners[1:], findings[1:], strict=True)
    ]
    return replace(
        first, message=message, locations=(*first.locations, *rest), facts=tuple(sorted(names)), habit=""
    )
