"""Proposes a mirror where two places share many namesakes, or lists of values, and most agree today."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from contractlint.config.options import Aspect, DeclarationOptions
from contractlint.contracts.contract import readable_parts_agree, sides_agree
from contractlint.contracts.sides import read_side
from contractlint.core.budget import Budget
from contractlint.core.errors import InputError
from contractlint.languages.table import language_of
from contractlint.pairing.catalog import Catalog
from contractlint.pairing.entries import Entry, are_derived
from contractlint.pairing.homes import Home, package_home
from contractlint.pairing.mirrors import by_places, mirrors_of
from contractlint.pairing.names import stem
from contractlint.pairing.pairs import Pair, are_alike, may_be_copies
from contractlint.pairing.sides import pairings_between
from contractlint.project.checkout import Project
from contractlint.project.globs import literal
from contractlint.proposing.guarded import Guarded
from contractlint.proposing.proposals import Proposal, rule_name
from contractlint.shapes.comparison import IsSettled

_SideOptions = tuple[dict[str, Any], dict[str, Any]]
"""The options of each of two sides."""

_MIN_PAIRS, _MIN_LISTS, _MIN_RECORDS = 3, 2, 5
_MIN_AGREEING_SHARE = 0.6
_MIN_AGREEING_SHARE_OF_A_DOCUMENT = 0.8
"""Types are often only named after what a document declares, as after the tables of a database."""
_MAX_TOP_FOLDERS = 4
_MAX_TRIED = 40
_MAX_OBJECTS = 20
_ADJUSTMENTS: tuple[dict[str, Any], ...] = (
    {"rename": "camelCase"},
    {"omits-null": True},
    {"side": "consumer"},
)


class Mirrors:
    """Each proposal is made only if the rules so far, those before it among them, leave enough unguarded."""

    def __init__(self, catalog: Catalog, pairs: list[Pair], guarded: Guarded) -> None:
        self._project, self._guarded = catalog.project, guarded
        self._paired = {entry.path for pair in pairs for entry in pair.entries}
        places: list[Callable[[Entry], Home]] = [self._party, lambda entry: entry.home]
        levels = [by_places(pairs, place) for place in places]
        apart = [[found for (one, other), found in level.items() if one != other] for level in levels]
        narrow = [
            found
            for found in catalog.service(mirrors_of)
            if may_be_copies(catalog.project, *found[0].entries)
        ]
        self._candidates = [
            found
            for level in (*apart, narrow)
            for found in sorted(_without_copies(level), key=len, reverse=True)
        ]
        """The pairs of each two packages, then of each two folders, and then of narrower places."""

    def of_namesakes(self) -> Iterator[Proposal]:
        for found in self._candidates:
            alike = list(filter(_is_alike, found))
            if self._count_unguarded(alike) >= _MIN_PAIRS and (globs := self._globs(alike)):
                yield from self._of_namesakes(alike, globs)

    def of_parts(self) -> Iterator[Proposal]:
        """Where records differ too much for a whole mirror, their values and types may still agree."""
        for found in self._candidates:
            alike = [pair for pair in found if _is_alike(pair) and pair.is_in_code]
            lists = [one for one in alike if one.first.form == "values" or one.first.lists & one.second.lists]
            records = [pair for pair in alike if pair.first.form == "record"]
            has_lists = self._count_unguarded(lists, "values") >= _MIN_LISTS
            has_records = self._count_unguarded(records, "types") >= _MIN_RECORDS
            if (has_lists or has_records) and (globs := self._globs(alike)):
                # A proposal that adds nothing would be made again by each `--update`.
                wanted = ["values"] * has_lists + ["types"] * has_records
                proposals = self._of_parts(alike, globs)
                yield from (one for one in proposals if not set(wanted).isdisjoint(one.options["only"]))

    def _of_namesakes(self, alike: list[Pair], globs: list[str]) -> Iterator[Proposal]:
        paired = {key: found.pairs for key, found in pairings_between(self._project, globs).items()}
        strangers = [key for key, pairs in paired.items() if pairs and all(map(self._are_strangers, pairs))]
        kept = [pair for key in paired if key not in strangers for pair in paired[key]]
        # A type agrees with what it is derived from, which tells nothing of the rest.
        kept = [pair for pair in kept if not are_derived(*pair.entries)]
        tried = kept[:: len(kept) // _MAX_TRIED + 1]
        options, agreeing = _best_options(self._project, tried)
        share = _MIN_AGREEING_SHARE if alike[0].is_in_code else _MIN_AGREEING_SHARE_OF_A_DOCUMENT
        if len(strangers) <= len(alike) and agreeing >= max(2, len(tried) * share):
            sides = [{"at": glob, **own} if own else glob for glob, own in zip(globs, options, strict=True)]
            yield _proposal(_name(alike), {"sides": sides}, [paired[key][0].first.name for key in strangers])

    def _of_parts(self, alike: list[Pair], globs: list[str]) -> Iterator[Proposal]:
        strangers, records = [], []
        lists: dict[object, bool] = {}
        # A list that many fields use counts once.
        for pairing in pairings_between(self._project, globs).values():
            own = [pair for _, pair in pairing.lists()]
            is_mistyped = any(pairing.mistyped())
            if (own and not any(map(_mostly_share_values, own))) or (
                is_mistyped and not any(map(_is_alike, pairing.pairs))
            ):
                strangers.append(pairing.pairs[0].first.name)
            else:
                lists |= {(pair.first.sources, pair.second.sources): _have_equal_values(pair) for pair in own}
                records += [not is_mistyped] if pairing.records() else []
        # Where no list is paired yet, the first that is written is guarded.
        aspects = ["values"] if sum(lists.values()) * 2 >= len(lists) else []
        if sum(records) >= max(_MIN_RECORDS, len(records) * _MIN_AGREEING_SHARE):
            aspects.append("types")
        if "types" in aspects or (aspects and sum(lists.values()) >= _MIN_LISTS):
            yield _proposal(rule_name(_name(alike), *aspects), {"sides": globs, "only": aspects}, strangers)

    def _count_unguarded(self, pairs: list[Pair], aspect: Aspect | None = None) -> int:
        unguarded = (pair for pair in pairs if not self._guarded.meet_in_mirrors(*pair.references, aspect))
        return len({stem(pair.first.name) for pair in unguarded})

    def _party(self, entry: Entry) -> Home:
        return package_home(self._project, entry.path) if entry.home.language else entry.home

    def _globs(self, pairs: list[Pair]) -> list[str]:
        """Empty where no glob tells the two sides apart."""
        sides = zip(*(pair.entries for pair in pairs), strict=True)
        globs = [_glob(self._project, [entry.path for entry in side], self._paired) for side in sides]
        return globs if globs[0] != globs[1] else []

    def _are_strangers(self, pair: Pair) -> bool:
        """They share a name and little else."""
        if pair.size * 2 > min(len(entry.members) for entry in pair.entries):
            return False
        return not sides_agree([entry.side(self._project, index) for index, entry in enumerate(pair.entries)])


def _is_alike(pair: Pair) -> bool:
    return pair.size > 1 and are_alike(*pair.entries)


def _have_equal_values(pair: Pair) -> bool:
    return set(pair.first.members.values()) == set(pair.second.members.values())


def _mostly_share_values(pair: Pair) -> bool:
    """Values that are all in another case are converted on their way."""
    ours, theirs = (set(entry.members.values()) for entry in pair.entries)
    return len(ours & theirs) * 2 > min(len(ours), len(theirs))


def _proposal(name: str, options: dict[str, Any], strangers: list[str]) -> Proposal:
    return Proposal("mirrors", name, options | ({"except": sorted(strangers)} if strangers else {}))


def _glob(project: Project, paths: list[str], paired: set[str]) -> str:
    """The folder that holds them all, so that a file which is added beside them is guarded too.

    It leaves out other languages, and the documents in `paired`, which are parties of their own.
    """
    language = language_of(paths[0])
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    if len(set(paths)) == 1 and not (language and folder):
        return literal(paths[0])
    files = f"*.{_choice({posixpath.splitext(path)[1][1:] for path in paths})}"
    if not any("/" in path for path in paths):
        return files
    tops = {literal(path.partition("/")[0]) for path in paths}
    if len(tops) > _MAX_TOP_FOLDERS or not all("/" in path for path in paths):
        return f"**/{files}"
    glob = f"{literal(folder) or _choice(tops)}/**"
    has_others = any(
        language_of(path) is not language and (language_of(path) or path in paired)
        for path in project.files_matching(glob)
    )
    return glob if language and not has_others else f"{glob}/{files}"


def _choice(names: set[str]) -> str:
    return min(names) if len(names) == 1 else f"{{{','.join(sorted(names))}}}"


def _name(pairs: list[Pair]) -> str:
    first, second = (
        _title({entry.home for entry in side}) for side in zip(*(pair.entries for pair in pairs), strict=True)
    )
    return rule_name(first, "and", second)


def _title(homes: set[Home]) -> str:
    folder, language = posixpath.commonpath([home.folder for home in homes]), min(homes).language
    if not language:
        return posixpath.splitext(posixpath.basename(folder))[0] or "schema"
    steps = [step for step in folder.split("/") if step not in ("", "src")]
    return "-".join(steps[-2:]) or folder or language


def _best_options(project: Project, pairs: list[Pair]) -> tuple[_SideOptions, int]:
    """The options under which most pairs agree, and how many do. One must make a difference to be kept."""
    options: _SideOptions = ({}, {})
    agreeing = _count_agreeing(project, pairs, options)
    for adjustment in _ADJUSTMENTS:
        for index in (0, 1):
            if "side" in adjustment and not _is_a_client(pairs, index):
                continue
            trial = (options[0], options[1] | adjustment) if index else (options[0] | adjustment, options[1])
            needed = agreeing + max(2, len(pairs) // 5)
            if needed <= len(pairs) and (count := _count_agreeing(project, pairs, trial)) >= needed:
                options, agreeing = trial, count
                break
    return options, agreeing


def _is_a_client(pairs: list[Pair], index: int) -> bool:
    """Its types check nothing at run time, and describe what code in another language sends."""
    ours, theirs = ([pair.entries[side] for pair in pairs] for side in (index, 1 - index))
    return all(_is_typescript(entry) and entry.kind in ("type", "values") for entry in ours) and not any(
        map(_is_typescript, theirs)
    )


def _is_typescript(entry: Entry) -> bool:
    language = language_of(entry.path)
    return language is not None and language.name == "typescript"


def _count_agreeing(project: Project, pairs: list[Pair], options: _SideOptions) -> int:
    count = 0
    for pair in pairs:
        with suppress(InputError, RecursionError):
            sides = [
                read_side(project, msgspec.convert({"at": at, **own}, DeclarationOptions), index=index)
                for index, (at, own) in enumerate(zip(pair.references, options, strict=True))
            ]
            count += readable_parts_agree(sides, _after_a_few_objects())
    return count


def _after_a_few_objects() -> IsSettled:
    """Rows that refer to each other would have each pair walk the whole database."""
    budget = Budget(_MAX_OBJECTS, "")
    return lambda *_: not budget.try_spend(1)


def _without_copies(candidates: list[list[Pair]]) -> list[list[Pair]]:
    """One document is often kept in several formats and folders. The first stands for them all."""
    distinct: dict[object, list[Pair]] = {}
    for found in candidates:
        code = frozenset(entry.at for pair in found for entry in pair.entries if entry.home.language)
        distinct.setdefault(code, found)
    return list(distinct.values())
