"""Pairs the namesakes across the sides of a mirror. Its config says that they meet, so a name is enough."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import Aspect, DeclarationOptions
from contractlint.core.errors import InputError, Unreadable
from contractlint.endpoints.scope import Scope
from contractlint.pairing.entries import Entry, by_keys_if_they_fit, overlap, read_entry
from contractlint.pairing.homes import Home
from contractlint.pairing.listing import declarations_in
from contractlint.pairing.names import namesakes
from contractlint.pairing.pairs import Pair, closest, distance
from contractlint.project.checkout import Project
from contractlint.shapes.differences import unknown_parts
from contractlint.shapes.kinds import have_nothing_in_common
from contractlint.shapes.selection import Slot, select

_HALF = 0.5


class Declared(Struct, frozen=True):
    side: int
    path: str
    name: str


def files_by_side(project: Project, globs: dict[int, str], exceptions: list[str]) -> dict[int, list[str]]:
    """A file that several sides name belongs to the narrowest."""
    files = {index: project.service(Scope).files([glob, *exceptions]) for index, glob in globs.items()}
    taken: set[str] = set()
    for index in sorted(files, key=lambda index: len(files[index])):
        files[index] = [path for path in files[index] if path not in taken]
        taken.update(files[index])
    return files


def shared_names(declared: Iterable[Declared]) -> dict[str, list[Declared]]:
    """The namesakes that are on more than one side, by their stem."""
    groups = namesakes(declared, lambda one: one.name)
    return {key: group for key, group in groups.items() if len({one.side for one in group}) > 1}


class Pairing:
    """Of the declarations that share one name."""

    def __init__(self, project: Project, sides: dict[int, DeclarationOptions], group: list[Declared]) -> None:
        self._project = project
        self.side_of: dict[Entry, int] = {}
        self.unread: list[tuple[int, str, InputError]] = []
        """The side and reference of each that could not be read, and why."""
        read = (self._read(one.side, replace(sides[one.side], at=f"{one.path}#{one.name}")) for one in group)
        entries = [entry for entry in read if entry and entry.is_data]
        views = {by_keys_if_they_fit(project, one, entries): self.side_of[one] for one in entries}
        self.side_of |= views
        twos = combinations(sorted(views, key=views.__getitem__), 2)
        self.pairs = _counterparts([Pair(*two) for two in twos if _may_pair(*two)])

    def parts(self, aspects: list[Aspect]) -> list[tuple[str, Pair]]:
        """What a mirror with `only` compares, each with the folded name of its field, if it is one."""
        found = [*self.lists()] if "values" in aspects else []
        return [*found, *self.mistyped()] if "types" in aspects else found

    def records(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.first.fields.keys() & pair.second.fields]

    def lists(self) -> Iterator[tuple[str, Pair]]:
        """The namesakes that list values, and their fields that do so on both sides."""
        for pair in self.pairs:
            first, second = pair.entries
            if first.form == second.form == "values" and max(len(first.members), len(second.members)) > 1:
                yield "", pair
            for name in sorted((first.lists | second.lists) & first.fields.keys() & second.fields.keys()):
                ours, theirs = (self._field(entry, name) for entry in pair.entries)
                if ours and theirs and ours.form == theirs.form == "array":
                    ours, theirs = (self._field(entry, name, "[]") for entry in pair.entries)
                if ours and theirs and ours.form == theirs.form == "values":
                    yield name, Pair(ours, theirs)

    def mistyped(self) -> Iterator[tuple[str, Pair]]:
        """The fields whose two types have no value in common. One that is not understood is `unread`."""
        for pair in self.records():
            wholes = {entry: entry.side(self._project).writes for entry in pair.entries}
            for name in sorted(pair.first.fields.keys() & pair.second.fields):
                one, other = (select(whole, (entry.fields[name],)) for entry, whole in wholes.items())
                if not (isinstance(one, Slot) and isinstance(other, Slot)):
                    continue
                if (
                    have_nothing_in_common(one, other)
                    or unknown_parts(one.shape)
                    or unknown_parts(other.shape)
                ):
                    ours, theirs = (self._field(entry, name) for entry in pair.entries)
                    if ours and theirs and not (ours.has_unknown or theirs.has_unknown):
                        yield name, Pair(ours, theirs)

    def _field(self, entry: Entry, name: str, steps: str = "") -> Entry | None:
        return self._read(self.side_of[entry], replace(entry.options, at=entry.field_at(name) + steps))

    def _read(self, side: int, options: DeclarationOptions) -> Entry | None:
        try:
            entry = read_entry(self._project, options, Home(str(side), ""))
        except InputError as error:
            self.unread.append((side, options.at, error))
            return None
        if entry.form == "unknown":
            span = entry.side(self._project).declaration.span
            self.unread.append((side, options.at, Unreadable("its shape is not understood", span)))
        self.side_of[entry] = side
        return entry


def pairings_between(project: Project, globs: list[str]) -> dict[str, Pairing]:
    """What a mirror of these sides would pair, by stem."""
    sides = {index: DeclarationOptions(at=glob) for index, glob in enumerate(globs)}
    declared = (
        Declared(index, options.path, options.fragment)
        for index, paths in files_by_side(project, dict(enumerate(globs)), []).items()
        for options in declarations_in(project, paths)
    )
    return {key: Pairing(project, sides, group) for key, group in shared_names(declared).items()}


def _counterparts(pairs: list[Pair]) -> list[Pair]:
    """The closest for each two sides and for each name that both spell alike, and every further copy."""
    chosen: set[Pair] = set()
    taken: set[tuple[Home, Home, str]] = set()
    for pair in closest(pairs):
        first, second = pair.entries
        own_name = first.name if first.name == second.name else ""
        if (first.home, second.home, own_name) not in taken or overlap(first, second) >= _HALF:
            chosen.add(pair)
        taken |= {(first.home, second.home, name) for name in ("", first.name, second.name)}
    placed = {(one, other.home) for pair in chosen for one, other in (pair.entries, pair.entries[::-1])}
    for pair in sorted(pairs, key=distance):
        first, second = pair.entries
        claims = {(first, second.home), (second, first.home)}
        is_copy = first.name == second.name or first.form == second.form == "values"
        if is_copy and overlap(first, second) >= _HALF and not claims <= placed:
            chosen.add(pair)
            placed |= claims
    return [pair for pair in pairs if pair in chosen]


def _may_pair(first: Entry, second: Entry) -> bool:
    """`Tags` is mostly made of `Tag`, and a constant `USERS` is no `User`; but `ROLES` does list `Role`."""
    if first.home == second.home:
        return False
    if first.name == second.name:
        return True
    if "values" in (first.form, second.form):
        return first.form == second.form or "values" not in (first.kind, second.kind)
    return _is_plural(first.name) == _is_plural(second.name) or overlap(first, second) >= _HALF


def _is_plural(name: str) -> bool:
    return name.casefold().removesuffix("schema").removesuffix("dto").rstrip("_").endswith("s")
