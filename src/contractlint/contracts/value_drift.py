"""Words the drift in what a field may hold: its values, type, null, absence and limits."""

from collections.abc import Hashable

from msgspec import UNSET, Struct

from contractlint.contracts.claims import Claim, clause, consensus, in_blame_order
from contractlint.contracts.disagreement import Account, Disagreement, own_name
from contractlint.contracts.sides import Side
from contractlint.core.findings import Member
from contractlint.core.source import Span
from contractlint.shapes.descriptions import describe_refused, describe_written
from contractlint.shapes.differences import Difference
from contractlint.shapes.judging import judge
from contractlint.shapes.scalars import value_key
from contractlint.shapes.selection import Missing, Slot, select
from contractlint.shapes.verdicts import Marker


class _Disputed(Struct):
    """One value, and where each side that has a say accepts or refuses it."""

    difference: Difference
    accepted: dict[Side, Span] = {}
    refused: dict[Side, Span] = {}

    def span_for(self, side: Side) -> Span | None:
        return self.accepted.get(side) or self.refused.get(side)


def account_of_values(disagreement: Disagreement) -> Account:
    disputed = _disputed_values(disagreement)
    shown = _one_for_each_split(disputed) if disagreement.code == "limit-drift" else disputed
    voters = [side for side in disagreement.sides if any(value.span_for(side) for value in shown)]
    claims = [_claim(disagreement, side, shown) for side in voters]
    usual = consensus(claims)
    leader = next(claim.side for claim in claims if claim.position == usual)
    for claim in claims:
        claim.span = _departure(claim.side, leader, shown) or claim.span
    mistake_kind, advice = _mistake_kind(disagreement)
    return Account(
        message=_message(disagreement, shown, leader),
        claims=in_blame_order(claims),
        facts={
            f"{side.key} refuses {describe_refused(value.difference)}"
            for value in disputed
            for side in value.refused
        },
        offenders={
            f"{conflict.writer.key} accepts {describe_refused(conflict.difference)}"
            for conflict in disagreement.conflicts
        },
        members=_members(disagreement, disputed),
        cause=_cause(disagreement, shown),
        mistake_kind=mistake_kind,
        help=advice,
    )


def _disputed_values(disagreement: Disagreement) -> list[_Disputed]:
    values: dict[Hashable, _Disputed] = {}
    for conflict in disagreement.conflicts:
        difference = conflict.difference
        value = values.setdefault((value_key(difference.probe), difference.note), _Disputed(difference))
        if conflict.writer not in value.refused:
            value.accepted.setdefault(conflict.writer, difference.written_at)
        value.accepted.pop(conflict.reader, None)
        value.refused[conflict.reader] = difference.read_at
    for value in values.values():
        for side in disagreement.sides:
            if not value.span_for(side) and (span := _accepted_at(side, value.difference)):
                value.accepted[side] = span
    return list(values.values())


def _accepted_at(side: Side, difference: Difference) -> Span | None:
    """A side in no conflict either accepts the value too, or abstains."""
    slot = select(side.meant, difference.path)
    if isinstance(slot, Missing) or difference.probe is UNSET:
        return None
    if difference.probe is Marker.ABSENT:
        return slot.span if slot.optional else None
    if difference.code == "limit-drift" and not side.declaration.notation.has_limits:
        return None
    if side.is_expectation and side.writes is not side.reads:
        return None
    verdict = judge(slot.shape, difference.probe)
    return verdict.span if verdict.accepted else None


def _one_for_each_split(values: list[_Disputed]) -> list[_Disputed]:
    """Many values lie between two bounds; one of them makes the point."""
    by_split: dict[frozenset[Side], _Disputed] = {}
    for value in values:
        by_split.setdefault(frozenset(value.accepted), value)
    return list(by_split.values())


def _is_among_lists(disagreement: Disagreement) -> bool:
    return all(side.declaration.notation.kind == "values" for side in disagreement.sides)


def _claim(disagreement: Disagreement, side: Side, values: list[_Disputed]) -> Claim:
    """Its position is the set of the values that the side accepts."""
    refused = [describe_refused(value.difference) for value in values if side in value.refused]
    accepted = [_as_written(value, side) for value in values if side in value.accepted]
    if values[0].difference.probe is Marker.ABSENT:
        label = "requires it" if refused else "lets it be absent"
    else:
        verbs = ("lacks", "lists") if _is_among_lists(disagreement) else ("refuses", "accepts")
        phrases = zip(verbs, (refused, accepted), strict=True)
        label = "; ".join(f"{verb} {', '.join(texts)}" for verb, texts in phrases if texts)
    position = frozenset(index for index, value in enumerate(values) if side in value.accepted)
    return Claim(side, position, label, next(span for value in values if (span := value.span_for(side))))


def _as_written(value: _Disputed, side: Side) -> str:
    """A list of columns has them in lower case, and a reader looks for the name that the code has."""
    described, spelled = describe_written(value.difference), value.accepted[side].text.strip("\"'`")
    is_recased = spelled != spelled.lower() and described.endswith(f'.{spelled.lower()}"')
    return f"{described} as `{spelled}`" if is_recased else described


def _departure(side: Side, leader: Side, values: list[_Disputed]) -> Span | None:
    """The place to mend is where the side departs, and a value that it adds is the most exact one."""
    added = [value.accepted[side] for value in values if side in value.accepted and leader in value.refused]
    lacked = [value.refused[side] for value in values if side in value.refused and leader in value.accepted]
    return next(iter(added + lacked), None)


def _message(disagreement: Disagreement, values: list[_Disputed], leader: Side) -> str:
    """One sentence for each way in which the sides split. Those that differ from `leader` come first."""
    splits: dict[tuple[frozenset[Side], frozenset[Side]], list[_Disputed]] = {}
    for value in values:
        splits.setdefault((frozenset(value.accepted), frozenset(value.refused)), []).append(value)
    return "; ".join(_sentence(disagreement, alike, leader) for alike in splits.values())


def _sentence(disagreement: Disagreement, values: list[_Disputed], leader: Side) -> str:
    accepting, refusing = list(values[0].accepted), list(values[0].refused)
    blames_refusal = leader not in refusing or not accepting
    describe = describe_refused if blames_refusal else describe_written
    subject = ", ".join(describe(value.difference) for value in values)
    subject += f" for `{disagreement.field}`" if disagreement.field else ""
    # Only a side that writes can send the value. One that only reads, and `expect`, merely allow it.
    can_send = all(side.role != "consumer" and not side.is_expectation for side in accepting)
    accepts, refuses = "can send" if can_send else "allows", "refuses"
    if values[0].difference.probe is Marker.ABSENT:
        subject = f"`{disagreement.field}`" if disagreement.field else "the value"
        accepts, refuses = "can leave out", "requires"
    elif _is_among_lists(disagreement):
        accepts, refuses = "lists", "lacks"
    if not accepting:
        return f"{clause(refusing, refuses)} {subject} in some members of a union"
    if blames_refusal:
        return f"{clause(refusing, refuses)} {subject}, which {clause(accepting, accepts)}"
    return f"{clause(accepting, accepts)} {subject}, which {clause(refusing, refuses)}"


def _members(disagreement: Disagreement, values: list[_Disputed]) -> list[Member]:
    if disagreement.code != "value-drift":
        return []
    return [
        Member(
            describe_written(value.difference),
            tuple(span.locate() for span in value.accepted.values()),
            value.difference.witness(*disagreement.outer),
        )
        for value in values
    ]


def _cause(disagreement: Disagreement, values: list[_Disputed]) -> str:
    """Fields of any name may share an enum. Other drift may pass through one helper by chance."""
    name = "" if disagreement.code == "value-drift" else own_name((*disagreement.outer, *disagreement.path))
    return " ".join((name, *sorted(describe_refused(value.difference) for value in values)))


def _mistake_kind(disagreement: Disagreement) -> tuple[str, str]:
    """What this has in common with the same finding on other fields, and the option that accepts it."""
    first = disagreement.conflicts[0]
    writer, reader = first.writer.name, first.reader.name
    slot = disagreement.slots[first.reader]
    if disagreement.code == "nullable-drift" and isinstance(slot, Slot) and slot.optional:
        advice = f"If {writer} is encoded without its null fields, give it `omits-null: true`."
        return f"{writer} can write null where {reader} only allows absence", advice
    if disagreement.code == "required-drift":
        return f"{reader} requires fields that {writer} lets be absent", ""
    if disagreement.code == "limit-drift":
        return f"{reader} has tighter limits than {writer}", ""
    return "", ""
