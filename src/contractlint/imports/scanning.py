"""Hands each file to the scanner of its language. Workers run this, so it needs no `Project`."""

import codecs
from collections.abc import Callable, Sequence
from functools import cache

from msgspec import msgpack

from contractlint.core.errors import InputError, Unreadable
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import PYTHON_SUFFIXES
from contractlint.project.checkout import decode, read_file
from contractlint.suppressions import SUPPRESSION_MARK


def scan_files(prefix: str, paths: Sequence[str]) -> list[bytes]:
    """Each file's `Scan`, encoded: the form in which it crosses a pipe fastest, and in which it is cached."""
    encode = msgpack.Encoder().encode
    mark = SUPPRESSION_MARK.encode()
    scans = []
    for path in paths:
        try:
            data = read_file(prefix, path)
            found = scan(path, data)
            found.is_marked = mark in data
            scans.append(encode(found))
        except InputError as error:
            line = error.span.locate().line if error.span else 1
            message = error.message if path in error.message else f"{path} cannot be scanned: {error.message}"
            scans.append(encode(Scan([], error=message, error_line=line)))
    return scans


def scan(path: str, data: bytes) -> Scan:
    _require_text(path, data)
    return _scanner(path.endswith(PYTHON_SUFFIXES))(path, data)


@cache
def _scanner(is_python: bool) -> Callable[[str, bytes], Scan]:
    """A scanner takes milliseconds to compile its patterns, so only the one that is needed is imported."""
    if is_python:
        from contractlint.languages.python.scanner import scan_python

        return lambda path, data: scan_python(
            path, data.decode() if data.isascii() and b"\r" not in data else decode(path, data).text
        )
    from contractlint.languages.typescript.scanner.imports import scan_javascript

    return lambda path, data: scan_javascript(path, script_bytes(data))


def script_bytes(data: bytes) -> bytes:
    """With no BOM, and `\\n` line ends."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8)


def _require_text(path: str, data: bytes) -> None:
    """In another encoding, no import would be found and none missed."""
    if b"\0" in data[:2]:
        raise Unreadable(f"{path} is not UTF-8 text")
    if not data.isascii() and not path.endswith(PYTHON_SUFFIXES):
        try:
            data.decode()
        except UnicodeDecodeError:
            decode(path, data)  # It says where.
