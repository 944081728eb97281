"""Proposes a mirror where two folders share many namesakes, and most of those agree today."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import readable_parts_agree
from contractlint.contracts.sides import read_side
from contractlint.core.budget import Budget
from contractlint.core.errors import InputError
from contractlint.languages.table import language_of
from contractlint.pairing.homes import Home
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher, literal
from contractlint.proposing.lookalikes import Pair
from contractlint.proposing.proposals import Proposal, rule_name
from contractlint.shapes.comparison import IsSettled

_SideOptions = tuple[dict[str, Any], dict[str, Any]]
"""The options of each of two sides."""

MIN_PAIRS = 3
_MIN_AGREEING_SHARE = 0.6
_MIN_AGREEING_SHARE_OF_A_DOCUMENT = 0.8
"""Types are often only named after what a document declares, as after the tables of a database."""
_MAX_TRIED = 40
_MAX_OBJECTS = 20
_ADJUSTMENTS: tuple[dict[str, Any], ...] = (
    {"rename": "camelCase"},
    {"omits-null": True},
    {"side": "consumer"},
)


def propose_mirrors(project: Project, pairs: list[Pair]) -> list[Proposal]:
    """The one with the most pairs comes first."""
    by_homes: dict[tuple[Home, Home], list[Pair]] = {}
    for pair in pairs:
        by_homes.setdefault(pair.homes, []).append(pair)
    proposals = [
        proposal
        for homes, found in _without_copies(by_homes).items()
        if any(home.language for home in homes)
        and len({pair.stem for pair in found if pair.is_alike}) >= MIN_PAIRS
        for proposal in _mirror(project, homes, found, pairs)
    ]
    return sorted(proposals, key=lambda proposal: -len(proposal.pairs))


def _mirror(
    project: Project, homes: tuple[Home, Home], found: list[Pair], pairs: list[Pair]
) -> Iterator[Proposal]:
    alike = [pair for pair in found if pair.is_alike]
    paired = {reference.partition("#")[0] for pair in pairs for reference in pair.references}
    globs = [
        _glob(project, [pair.references[index].partition("#")[0] for pair in alike], paired)
        for index in (0, 1)
    ]
    strangers = {pair.stem: pair for pair in _within(globs, pairs) if _are_strangers(pair)}
    guarded = [pair for pair in found if pair.is_alike or not _are_strangers(pair)]
    guarded = list(_within(globs, guarded))
    tried = guarded[:: len(guarded) // _MAX_TRIED + 1]
    options, agreeing = _best_options(project, tried)
    share = _MIN_AGREEING_SHARE if all(home.language for home in homes) else _MIN_AGREEING_SHARE_OF_A_DOCUMENT
    if globs[0] == globs[1] or len(strangers) > len(alike) or agreeing < max(2, len(tried) * share):
        return
    stated: dict[str, Any] = {
        "sides": [{"at": glob, **own} if own else glob for glob, own in zip(globs, options, strict=True)]
    }
    stems = {pair.stem for pair in alike}
    if names := sorted(pair.profiles[0].name for stem, pair in strangers.items() if stem not in stems):
        stated["except"] = names
    name = rule_name(_title(homes[0]), "and", _title(homes[1]))
    yield Proposal(
        "mirrors", name, stated, pairs=[pair.references for pair in _within(globs, pairs) if pair.is_alike]
    )


def _within(globs: list[str], pairs: list[Pair]) -> Iterator[Pair]:
    in_first, in_second = (glob_matcher([glob]) for glob in globs)
    for pair in pairs:
        left, right = (reference.partition("#")[0] for reference in pair.references)
        if (in_first(left) and in_second(right)) or (in_first(right) and in_second(left)):
            yield pair


def _are_strangers(pair: Pair) -> bool:
    """They share a name and little else."""
    left, right = pair.profiles
    smaller = min(len(left.members), len(right.members))
    return pair.size * 2 <= smaller and not pair.agrees


def _glob(project: Project, paths: list[str], paired: set[str]) -> str:
    """The folder that holds them all, so that a file which is added beside them is guarded too.

    It leaves out other languages, and the documents in `paired`, which are parties of their own.
    """
    language = language_of(paths[0])
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    if len(set(paths)) == 1 and not (language and folder):
        return literal(paths[0])
    glob = literal(f"{folder}/") + "**" if folder else "*"
    if (
        language
        and folder
        and all(
            language_of(path) is language or not (language_of(path) or path in paired)
            for path in project.files_matching(glob)
        )
    ):
        return glob
    suffixes = sorted({posixpath.splitext(path)[1][1:] for path in paths})
    ending = suffixes[0] if len(suffixes) == 1 else f"{{{','.join(suffixes)}}}"
    return f"{glob}/*.{ending}" if folder else f"*.{ending}"


def _title(home: Home) -> str:
    if not home.language:
        return posixpath.splitext(posixpath.basename(home.folder))[0] or "schema"
    steps = [step for step in home.folder.split("/") if step not in ("", "src")]
    return "-".join(steps[-2:]) or home.folder or home.language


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
    return all(
        pair.homes[index].language == "typescript" != pair.homes[1 - index].language
        and pair.profiles[index].side.declaration.notation.kind in ("type", "values")
        for pair in pairs
    )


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


def _without_copies(by_homes: dict[tuple[Home, Home], list[Pair]]) -> dict[tuple[Home, Home], list[Pair]]:
    """One document is often kept in several formats and folders. The first stands for them all."""
    distinct: dict[object, tuple[Home, Home]] = {}
    for homes, found in by_homes.items():
        code = frozenset(home for home in homes if home.language)
        distinct.setdefault((code, frozenset(pair.stem for pair in found)), homes)
    return {homes: by_homes[homes] for homes in distinct.values()}
