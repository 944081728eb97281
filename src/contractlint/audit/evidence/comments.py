"""A comment says that a declaration or a file is kept like another: "keep in sync with api/models.py"."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.audit.effects import Case, Effect
from contractlint.audit.evidence import mirrors
from contractlint.audit.inventory import Inventory
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.comments import find_comments
from contractlint.languages.table import open_module
from contractlint.pairing.catalog import Symbol
from contractlint.pairing.entries import Entry
from contractlint.pairing.names import stem
from contractlint.pairing.pairs import Pair, are_alike, best_view
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

_SIGNS = ("in sync", "irrors ", "irror of", "irrored ", "ust match", "hould match", "atches the", "ame as ")
_PROMISE = re.compile(r"(in sync|(?:must|should) match)|\bmirror(?:s|ed| of)|matches the|same as", re.I)
_PATH = re.compile(r"[\w@-][\w@./-]*\.\w+")
_NAME = re.compile(r"\b[A-Za-z]\w*[A-Z_]\w*|(?<=[`.:#])\w+|(?<=\w )[A-Z]\w+")
_LONGEST_COMMENT = 600


class Promise(Struct):
    """A comment on one declaration, or on a whole file if `name` is empty."""

    name: str
    line: int
    paths: list[str]
    names: list[str]
    is_demand: bool
    """It demands that the two stay alike. Within one party, a mere "mirrors" draws an analogy."""


def find(inventory: Inventory) -> Iterator[Pair]:
    for path in files_holding(inventory.project, inventory.code, *_SIGNS):
        for promise in inventory.per_file("promises", path, list[Promise], _promises):
            endings = tuple(f"/{named.lstrip('./')}" for named in promise.paths)
            files = [other for other in inventory.declared if other != path and f"/{other}".endswith(endings)]
            own = [promise.name] if promise.name else [one.name for one in inventory.declared.get(path, ())]
            for name in own if files or promise.name else ():
                found = _counterpart(inventory, f"{path}#{name}", promise, files)
                if found and (promise.is_demand or found[0].home != found[1].home):
                    yield Pair(*found, f"the comment at {path}:{promise.line} ties them", is_exact=True)


def breaks(case: Case) -> bool:
    """Lists are promised value for value. Code maps a protobuf message to its record, field by field."""
    if case.holder.form != "record":
        return not case.is_recased if case.effect is Effect.VALUE else mirrors.breaks(case)
    return all(entry.notation.name != "protobuf" for entry in case.pair.entries) and mirrors.breaks(case)


def _counterpart(
    inventory: Inventory, at: str, promise: Promise, files: list[str]
) -> tuple[Entry, Entry] | None:
    """The one declaration that the comment can mean. With no file named, it must be another party's."""
    path, _, name = at.partition("#")
    stems = dict.fromkeys(map(stem, [*(promise.names if promise.name else ()), name]))
    named = [symbol for key in stems for symbol in inventory.by_stem.get(key, ())]
    if files:
        named = [symbol for symbol in named if symbol.path in files]
    else:
        language = inventory.home_of(path).language
        named = [
            symbol for symbol in named if symbol.name in promise.names and symbol.home.language != language
        ]
    is_only = len(named) == 1 and bool(promise.name) and promise.is_demand
    fitting = [found for symbol in named if (found := _fitting(inventory, at, symbol, is_only=is_only))]
    return fitting[0] if len(fitting) == 1 else None


def _fitting(inventory: Inventory, at: str, other: Symbol, *, is_only: bool) -> tuple[Entry, Entry] | None:
    if pair := best_view(inventory, at, other.at):
        first, second = pair.first, pair.second
        are_constants = all(one.form == "values" and len(one.members) == 1 for one in (first, second))
        if are_alike(first, second) or (are_constants and is_only and first.sources != second.sources):
            return first, second
    return None


def _promises(project: Project, path: str) -> list[Promise]:
    if is_bundle_at(project, path):
        return []
    module = open_module(project, path)
    source, outline = module.source, module.outline()
    found = []
    for start, end in _paragraphs(project, path):
        text = source.text[start:end]
        if not _PROMISE.search(text) or len(text) > _LONGEST_COMMENT:
            continue
        line, last_line = source.position(start)[0], source.position(end)[0]
        starts = (
            (source.position(entry.extent.start)[0], entry)
            for entry in outline
            if entry.extent.end >= start - 200
        )
        beside = [entry for at, entry in starts if at == line or at == last_line + 1]
        is_header = not any(entry.extent.start < start for entry in outline)
        if beside or is_header:
            name, is_demand = beside[0].name if beside else "", any(_PROMISE.findall(text))
            found.append(Promise(name, line, _PATH.findall(text), _NAME.findall(text), is_demand))
    return found


def _paragraphs(project: Project, path: str) -> list[tuple[int, int]]:
    """Where each run of comments on adjacent lines starts and ends."""
    source = project.linked_source(path)
    found: list[tuple[int, int]] = []
    for comment in find_comments(source, rough=True):
        is_continued = found and source.text[found[-1][1] : comment.start].strip(" \t") == "\n"
        found.append((found.pop()[0] if is_continued else comment.start, comment.end))
    return found
