"""Declarations that agreed before a change, and now differ in a way that can break.

That they agreed is evidence enough that they belong together, so a shared name will do to pair them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from contractlint.config.options import CallOptions, DeclarationOptions
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.contract import Contract, compare_sides, readable_parts_agree
from contractlint.contracts.sides import Side
from contractlint.core.errors import InputError
from contractlint.core.findings import NOT_CHECKED, Finding
from contractlint.core.source import Span
from contractlint.endpoints.contents import field_spans
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.survey import Survey
from contractlint.notations.table import has_reader
from contractlint.pairing.entries import Entry, are_derived, by_keys_if_they_fit, read_entry
from contractlint.pairing.homes import package_home
from contractlint.pairing.listing import declarations_in
from contractlint.pairing.names import MAX_NAMESAKES, name_words, stem
from contractlint.pairing.pairs import Pair, may_be_copies
from contractlint.project.search import files_holding
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot, select
from contractlint.since.base import Base

AGREED_BEFORE = "They agreed before this change."
_Pair = tuple[DeclarationOptions, DeclarationOptions]


class Regressions:
    def __init__(self, base: Base) -> None:
        self._base, self._project = base, base.present
        self._files = list(filter(has_reader, self._project.service(Scope).files(["**"])))
        self._edited = set(base.changes.edited).intersection(self._files)

    def find(self, groups: Iterable[list[DeclarationOptions]]) -> Iterator[Finding]:
        """`groups` are the declarations that an audit has paired, at either commit."""
        pairs = [
            (one, other)
            for group in groups
            for one in group
            if one.path in self._edited and self._has_changed(one)
            for other in group
            if other != one
        ]
        seen = set()
        for one, other in (*pairs, *self._namesakes()):
            if (key := frozenset((one.at, other.at))) not in seen:
                seen.add(key)
                with suppress(InputError, RecursionError):
                    yield from self._between(one, other)

    def was_there(self, finding: Finding, group: list[DeclarationOptions]) -> bool:
        """Whether the declarations that a finding is about differed in that way before the change."""
        paths = {place.path for place in finding.locations}
        named = [options for options in group if options.path in paths]
        formers = [self._read(options, in_base=True) for options in named]
        if len(formers) < 2 or None in formers:
            return False
        sides = [found.side(self._base.project, index) for index, found in enumerate(formers) if found]
        try:
            olds = compare_sides(sides)
        except (InputError, RecursionError):
            return False
        members = {member.name for member in finding.drifted}
        return any(
            (old.code, old.field) == (finding.code, finding.field)
            and members <= {member.name for member in old.drifted}
            for old in olds
        )

    def _namesakes(self) -> Iterator[_Pair]:
        for one in declarations_in(self._project, sorted(self._edited)):
            if self._has_changed(one) and len(others := self._named_like(one.fragment)) <= MAX_NAMESAKES:
                yield from ((one, other) for other in others if self._may_be_copies(one, other))

    def _named_like(self, name: str) -> list[DeclarationOptions]:
        paths = self._files
        for word in name_words(name):
            # The first letter has either case, and the last may change in the plural.
            core = word[1:-1] if len(word) > 4 else word[1:]
            paths = files_holding(self._project, paths, core, core.upper())
        return [
            other for other in declarations_in(self._project, paths) if stem(other.fragment) == stem(name)
        ]

    def _may_be_copies(self, one: DeclarationOptions, other: DeclarationOptions) -> bool:
        first, second = self._read(one), self._read(other)
        if first is None or second is None or one == other:
            return False
        return may_be_copies(self._project, first, second)

    def _read(self, options: DeclarationOptions, *, in_base: bool = False) -> Entry | None:
        project = self._base.project if in_base else self._project
        options = self._base.as_then(options) if in_base else options
        try:
            found = read_entry(project, options, package_home(project, options.path))
        except (InputError, RecursionError):
            return None
        return found if found.is_data else None

    def _has_changed(self, options: DeclarationOptions) -> bool:
        before, after = self._read(options, in_base=True), self._read(options)
        if before is None or after is None:
            return False
        sides = [before.side(self._base.project), after.side(self._project, 1)]
        try:
            return not readable_parts_agree([replace(side, role=None) for side in sides])
        except (InputError, RecursionError):
            return False

    def _between(self, one: DeclarationOptions, other: DeclarationOptions) -> list[Finding]:
        old, old_other = self._read(one, in_base=True), self._read(other, in_base=True)
        new, new_other = self._read(one), self._read(other)
        if not (old and old_other and new and new_other) or Pair(old, old_other).size < 2:
            return []
        formers = [old.side(self._base.project), old_other.side(self._base.project, 1)]
        if are_derived(old, old_other) or are_derived(new, new_other):
            return []
        if (known := _tolerated_faults(formers, Pair(old, old_other))) is None:
            return []
        new = by_keys_if_they_fit(self._project, new, [new_other])
        # The side that comes last is the one that a finding blames, and here it is the one that changed.
        contract = Contract([new_other.side(self._project), new.side(self._project, 1)])
        conflicts = [conflict for conflict in contract.conflicts() if _fault(conflict) not in known]
        breaking = [conflict for conflict in conflicts if self._can_break(conflict, formers[0])]
        # The other half of a rename is harmless by itself, yet it is needed to call it one.
        holders = {found.difference.path[:-1] for found in breaking if found.difference.code == "field-drift"}
        halves = [
            found
            for found in conflicts
            if found.difference.code == "field-drift" and found.difference.path[:-1] in holders
        ]
        return [
            replace(
                finding,
                rule="-".join(name_words(new.name)) or new.name,
                help=f"{AGREED_BEFORE} {finding.help}".strip(),
            )
            for finding in contract.findings(found for found in conflicts if found in (*breaking, *halves))
        ]

    def _can_break(self, conflict: Conflict, former: Side) -> bool:
        """A field that is new on one side breaks nothing, unless that side demands it of what it receives."""
        difference = conflict.difference
        if difference.by_refinement:
            return False  # A document, a type or a generated model cannot state what a function asks for.
        if difference.code != "field-drift":
            return difference.code not in NOT_CHECKED
        before = select(former.meant, difference.path)
        if isinstance(before, Slot) and before.declared:
            return True
        if difference.about == "reader lacks":
            return False
        demanded = select(conflict.reader.reads, difference.path)
        # A type that refuses other keys is checked at run time, as an input of GraphQL is.
        holder = select(conflict.reader.reads, difference.path[:-1])
        records = normalize(holder.shape).shapes(Object) if isinstance(holder, Slot) else []
        is_enforced = conflict.reader.declaration.notation.kind != "type" or any(
            one.strict for one in records
        )
        is_required = isinstance(demanded, Slot) and not demanded.optional
        return is_enforced and is_required and difference.read_at not in self._only_sent

    @cached_property
    def _only_sent(self) -> set[Span]:
        """The fields that servers send and never receive."""
        exchanges = [endpoint.exchange for endpoint in Survey(self._project, CallOptions()).endpoints]
        sent = {span for one in exchanges if one.response for span in field_spans(one.response.writes)}
        return sent - {span for one in exchanges if one.body for span in field_spans(one.body.reads)}


def _tolerated_faults(sides: list[Side], pair: Pair) -> set[tuple[object, ...]] | None:
    """Those in spite of which the two count as agreeing. None if they do not agree.

    Every field of a protobuf message may be absent, which its twin with the same fields seldom says.
    """
    if readable_parts_agree(sides):
        return set()
    if not pair.agrees or all(entry.notation.name != "protobuf" for entry in pair.entries):
        return None
    faults = set(map(_fault, Contract(sides).conflicts()))
    return faults if all(code in ("required-drift", *NOT_CHECKED) for code, _ in faults) else None


def _fault(conflict: Conflict) -> tuple[object, ...]:
    return conflict.difference.code, conflict.difference.path
