"""Keeps results between runs, each with the marks of all that it was worked out from.

Entries are MessagePack, so loading one runs no code. One that is damaged, or was written for another folder
or by other code, is as good as absent. So is a cache that git tracks.
"""

import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct, msgpack

from contractlint.core.version import VERSION
from contractlint.project.disk import CACHE_FOLDER, GIT, UNSURE, Mark, digest
from contractlint.project.folder import Folder
from contractlint.project.reading import FileReader

T = TypeVar("T")
Summarize = Callable[[FileReader, list[str]], Iterable[bytes]]
"""Works out the summaries for some keys of `Inputs.scanned` again."""
MAX_ENTRIES = 32
_MAX_SUMMARIZED_FILES = 100
_DRAFT = ".draft"
_DRAFT_SECONDS = 60
_SELF_IGNORING = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}


class Inputs(Struct, array_like=True):
    folders: dict[str, Mark]
    files: dict[str, Mark]
    revisions: dict[str, str]
    scanned: dict[str, Mark] = {}
    """Files of which only a summary mattered, such as their imports. The digest is that of the summary.

    A key is a path, which a NUL and the name of one particular summary may follow.
    """


class Cached(Struct, Generic[T], array_like=True):
    inputs: Inputs
    value: T


def observed(project: Folder, wanted: Callable[[str], object] | None = None) -> Inputs:
    """All that was asked of the disk so far. `wanted` picks the files, where only some can matter.

    It is all, not only what was asked lately, because services answer later questions from earlier reads.
    """
    seen = project.seen
    folders = seen.folder_marks
    while seen.unmarked:
        path = seen.unmarked.pop()
        folders[path] = (seen.folders[path].stamp, seen.folders[path].digest())
    if wanted:
        return Inputs(folders, {path: mark for path, mark in seen.files.items() if wanted(path)}, {})
    return Inputs(folders, seen.files, seen.revisions, seen.scanned)


def adopt(project: Folder, inputs: Inputs) -> None:
    """Notes that results now rest on these inputs, although this run did not read them."""
    project.seen.folder_marks |= inputs.folders
    project.seen.files |= inputs.files
    project.seen.scanned |= inputs.scanned
    for path in inputs.files:
        project.dependencies.share(path)


def recall(project: Folder, name: str, kind: type[T]) -> Cached[T] | None:
    """The entry, if none of its inputs has changed."""
    entry = load(project, name, Cached[kind])  # type: ignore[valid-type]
    renewed = None if entry is None else renew(project, entry.inputs)
    if renewed is None:
        return None
    if renewed:
        store(project, name, entry)
    return entry


def renew(project: Folder, inputs: Inputs, summarize: Summarize | None = None) -> int | None:
    """None if an input has changed. Else the number that were only touched, which get new stamps."""
    stamp_of = project.disk.stamp
    renewed = 0
    for marks, current_mark in ((inputs.folders, _folder_mark), (inputs.files, file_mark)):
        for path, old in marks.items():
            if stamp_of(path) == old[0] != UNSURE:
                continue
            if (new := current_mark(project, path, old)) is None:
                return None
            marks[path] = new
            renewed += new[0] not in (old[0], UNSURE)
    rescanned = _renew_summaries(project, inputs.scanned, summarize) if inputs.scanned else 0
    if rescanned is None or any(project.commit_of(name) != old for name, old in inputs.revisions.items()):
        return None
    return renewed + rescanned


def _folder_mark(project: Folder, path: str, old: Mark) -> Mark | None:
    listing = project.disk.listing(path)
    return (listing.stamp, old[1]) if listing.digest() == old[1] else None


def file_mark(project: Folder, path: str, old: Mark) -> Mark | None:
    """The present mark of a file whose stamp is in doubt; None if its content is not what it was."""
    if not old[1]:
        return None
    if path.rpartition("/")[2] == GIT:
        new = project.disk.repository_mark(path, old)
    else:
        new = project.disk.stamp(path), digest(project.reader.read_if_there(path))
    return new if new[1] == old[1] else None


def _renew_summaries(project: Folder, marks: dict[str, Mark], summarize: Summarize | None) -> int | None:
    stamp_of = project.disk.stamp
    touched = {
        key: current
        for key, (stamp, _) in marks.items()
        if not (current := stamp_of(key.partition("\0")[0])) == stamp != UNSURE
    }
    if not touched:
        return 0
    if summarize is None or len({key.partition("\0")[0] for key in touched}) > _MAX_SUMMARIZED_FILES:
        return None
    for key, summary in zip(touched, summarize(project.reader, list(touched)), strict=True):
        if digest(summary) != marks[key][1]:
            return None
        marks[key] = touched[key], digest(summary)
    return sum(stamp != UNSURE for stamp in touched.values())


def load(project: Folder, name: str, kind: type[T]) -> T | None:
    if not project.use_cache or not project.disk.may_hold_cache:
        return None
    path = os.path.join(project.root, CACHE_FOLDER, name)
    with suppress(OSError, ValueError, RecursionError, msgspec.MsgspecError):
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:  # A buffer would copy the body once more.
                header, body = file.read(20), file.read()
            if header == _header(project, body):
                return msgpack.decode(body, type=kind)
    return None


def encode(value: object) -> bytes | None:
    """None for text that is not Unicode, numbers past 64 bits and the like; such results are not kept."""
    try:
        return msgpack.encode(value)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.MsgspecError):
        return None


def store(project: Folder, name: str, value: object) -> None:
    """Does nothing where the cache is off or cannot be written."""
    folder = os.path.join(project.root, CACHE_FOLDER)
    if not project.use_cache or not project.disk.may_hold_cache or (body := encode(value)) is None:
        return
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        for own_name, content in _SELF_IGNORING.items():
            if not os.path.exists(path := os.path.join(folder, own_name)):
                _replace(path, content)
        _replace(os.path.join(folder, name), _header(project, body), body)
        _sweep(folder)


def discard(project: Folder, name: str) -> None:
    if project.use_cache and project.disk.may_hold_cache:
        with suppress(OSError):
            os.unlink(os.path.join(project.root, CACHE_FOLDER, name))


def _sweep(folder: str) -> None:
    """Removes all but the newest entries, and the drafts of runs that were killed."""
    files = [(file.stat().st_mtime, file) for file in os.scandir(folder) if file.name not in _SELF_IGNORING]
    for place, (written, file) in enumerate(sorted(files, key=lambda pair: -pair[0])):
        is_abandoned = file.name.endswith(_DRAFT) and written < time.time() - _DRAFT_SECONDS
        if place >= MAX_ENTRIES or is_abandoned:
            os.unlink(file.path)


def _replace(path: str, *parts: bytes) -> None:
    """A run at the same time sees the old file or the new one, never a part."""
    draft = f"{path}.{os.urandom(6).hex()}{_DRAFT}"
    try:
        with open(draft, "xb") as file:
            file.writelines(parts)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def _header(project: Folder, body: bytes) -> bytes:
    return digest(_installation() + os.fsencode(project.root)) + zlib.crc32(body).to_bytes(4)


@cache
def _installation() -> bytes:
    """Changes with Python, with any of our modules, and with any library installed beside msgspec."""
    libraries = os.path.dirname(os.path.dirname(msgspec.__file__))
    facts: list[object] = [VERSION, sys.version]
    package = os.path.dirname(os.path.dirname(__file__))
    # An installer writes every module anew, so there the top ones stand for all. A checkout gets edited.
    is_checkout = os.path.dirname(package) != libraries
    waiting = [package]
    with suppress(OSError):
        facts += sorted(name for name in os.listdir(libraries) if name.endswith(".dist-info"))
        while waiting:
            for entry in os.scandir(waiting.pop()):
                if entry.name.endswith(".py"):
                    status = entry.stat()
                    facts.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
                elif is_checkout and entry.is_dir() and entry.name != "__pycache__":
                    waiting.append(entry.path)
    return digest(repr(facts).encode())
