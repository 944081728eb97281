"""Applies suppression comments. One hides the member that it stands on, or else the members that it names."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from msgspec import UNSET, Struct
from msgspec.structs import replace

from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding, Location, Member
from contractlint.core.source import Source
from contractlint.suppressions.coverage import Coverage
from contractlint.suppressions.directives import Suppression, spell_item, unquoted
from contractlint.suppressions.reach import CommentedFile

_FORM = "Write it as `contractlint: ignore[CODE] reason`."


class _Candidate(Struct):
    """A member of a finding that a comment is near enough to be meant for."""

    finding: int
    member: str
    is_value: bool
    is_on_member: bool

    @property
    def short_name(self) -> str:
        """One field of a type has several paths, where the type is used in several places."""
        return self.member if self.is_value else self.member.rpartition(".")[2]

    def is_named(self, name: str) -> bool:
        member, name = unquoted(self.member), unquoted(name)
        return member == name or (not self.is_value and member.endswith(f".{name}"))


class Suppressions:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._files = {source.path: CommentedFile(source) for source in sources}
        self._candidates: dict[Suppression, list[_Candidate]] = defaultdict(list)
        self._used: set[Suppression] = set()

    def covers(self, location: Location, code: str) -> bool:
        """Whether a comment hides a finding there that is about no value or field, such as an import."""
        return any(not suppression.names for suppression in self._covering(location, code))

    def apply(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings without the members that comments hide. One that is wholly hidden is dropped."""
        for index, finding in enumerate(findings):
            if finding.voids_rule:
                self._refuse_any(finding)
            for member in _members(finding):
                self._note_candidates(index, finding, member)
        hidden: dict[int, set[str]] = defaultdict(set)
        for suppression, candidates in self._candidates.items():
            for candidate in _hidden_by(suppression, candidates):
                self._used.add(suppression)
                hidden[candidate.finding].add(candidate.member)
        left = [_without_members(finding, hidden[index]) for index, finding in enumerate(findings)]
        # The two halves of a rename are shown as one finding, so one comment hides both.
        gone = {_appearance(finding) for finding, rest in zip(findings, left, strict=True) if not rest}
        return [
            finding for finding in left if finding and not (finding.cause and _appearance(finding) in gone)
        ]

    def stale(self, coverage: Coverage) -> Iterator[Finding]:
        for path, file in sorted(self._files.items()):
            seen: Counter[str] = Counter()
            for suppression in file.suppressions:
                if why := self._why_stale(suppression, coverage):
                    seen[suppression.code] += 1
                    yield Finding(
                        code="stale-exception",
                        rule="suppression",
                        message=why[0],
                        locations=(suppression.span.locate(),),
                        subject=(path, suppression.code, str(seen[suppression.code])),
                        help=why[1],
                    )

    def _covering(self, location: Location, code: str) -> list[Suppression]:
        file = self._files.get(location.path)
        return file.covering(location, code) if file else []

    def _refuse_any(self, finding: Finding) -> None:
        for location in finding.locations:
            for suppression in self._covering(location, finding.code):
                raise UsageError(
                    f"a comment cannot hide this, as `{finding.rule}` would pass on what it never checked: "
                    f"{finding.message}. Mend it, or take it out of the config",
                    suppression.span,
                )

    def _note_candidates(self, index: int, finding: Finding, member: Member) -> None:
        is_value = bool(finding.drifted) and finding.code == "value-drift"
        for location in (*member.locations, *finding.locations):
            if (file := self._files.get(location.path)) is None:
                continue
            for suppression in file.covering(location, finding.code):
                is_on_member = _is_on_member(file, location, finding, member)
                self._candidates[suppression].append(_Candidate(index, member.name, is_value, is_on_member))
            for suppression in file.enclosing(location, finding.code) if member.name else ():
                self._candidates[suppression].append(_Candidate(index, member.name, is_value, False))

    def _why_stale(self, suppression: Suppression, coverage: Coverage) -> tuple[str, str] | None:
        """A message and its help, or None if the comment is needed."""
        code, candidates = suppression.code, self._candidates.get(suppression, [])
        if suppression.fault:
            return f"this comment hides nothing: {suppression.fault}", _FORM
        names = list(dict.fromkeys(candidate.member for candidate in candidates if candidate.member))
        if names and not suppression.names and suppression not in self._used:
            return (
                "this comment must name what it is for, or it would also hide what drifts later: "
                f"write `ignore[{spell_item(code, names)}]`",
                "Keep its reason, and leave out any name that does not drift on purpose.",
            )
        if not coverage.saw_code(code):
            return None
        if unused := [
            name
            for name in suppression.names
            if not any(candidate.is_named(name) for candidate in candidates)
        ]:
            message = f"this comment names what has no `{code}` here: {', '.join(unused)}"
            return message, "Take that out of it, or delete the comment if nothing is left."
        if suppression not in self._used:
            message = f"this comment hides nothing: there is no `{code}` here"
            return message, "Delete it, or move it onto or just above a line of the finding."
        return None


def _appearance(finding: Finding) -> Hashable:
    return finding.rule, finding.code, finding.message, finding.locations


def _members(finding: Finding) -> tuple[Member, ...]:
    """A finding that is about no value or field has one member, without a name."""
    return finding.drifted or (Member(finding.field or "", finding.locations),)


def _is_on_member(file: CommentedFile, location: Location, finding: Finding, member: Member) -> bool:
    if not member.name or (finding.field and file.declares(location, finding.field)):
        return True
    if location not in member.locations:
        return False
    return file.holds_one_value(location) if finding.code == "value-drift" else file.holds_one_field(location)


def _hidden_by(suppression: Suppression, candidates: list[_Candidate]) -> list[_Candidate]:
    if suppression.names:
        return [
            candidate
            for candidate in candidates
            if candidate.member and any(map(candidate.is_named, suppression.names))
        ]
    # Where a line has several members that drift, nothing tells which of them the comment was written for.
    own = [candidate for candidate in candidates if candidate.is_on_member]
    return own if len({candidate.short_name for candidate in own if candidate.member}) <= 1 else []


def _without_members(finding: Finding, hidden: set[str]) -> Finding | None:
    if not hidden:
        return finding
    left = [member for member in _members(finding) if member.name not in hidden]
    if not left:
        return None
    names = ", ".join(member.name for member in left)
    return replace(
        finding,
        message=f"{finding.message}; no comment hides {names}",
        witness=next((member.witness for member in left if member.witness is not UNSET), finding.witness),
        mistake_kind="",
        cause="",
    )
