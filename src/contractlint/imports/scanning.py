"""Hands each file to the scanner of its language. Workers run this, so it needs no `Project`."""

from collections.abc import Sequence

from msgspec import msgpack

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import SUPPRESSION_MARK
from contractlint.languages.scans import Scan
from contractlint.languages.table import import_language_of, load
from contractlint.project.reading import FileReader


def scan_files(reader: FileReader, paths: Sequence[str]) -> list[bytes]:
    """Each file's `Scan`, encoded: the form in which it crosses a pipe fastest, and in which it is cached."""
    encode = msgpack.Encoder().encode
    mark = SUPPRESSION_MARK.encode()
    scans = []
    for path in paths:
        try:
            data = reader.read(path)
            found = scan(path, data)
            found.is_marked = mark in data
            scans.append(encode(found))
        except InputError as error:
            line = error.span.locate().line if error.span else 1
            message = error.message if path in error.message else f"{path} cannot be scanned: {error.message}"
            scans.append(encode(Scan([], error=message, error_line=line)))
    return scans


def scan(path: str, data: bytes) -> Scan:
    """A manifest has an empty scan, as its linker reads it."""
    if b"\0" in data[:2]:  # In UTF-16 no import would be found, and none missed.
        raise Unreadable(f"{path} is not UTF-8 text")
    language = import_language_of(path)
    if language is None or not language.scanner or path.rpartition("/")[2] == language.manifest:
        return Scan([])
    found: Scan = load(language.scanner)(path, data)
    return found
