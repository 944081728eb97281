"""Hands each file to the scanner of its language. Workers run this, so it needs no `Project`."""

import codecs
from collections.abc import Callable, Sequence
from functools import cache

from msgspec import msgpack

from contractlint.errors import InputError
from contractlint.excuses import SUPPRESSION_MARK
from contractlint.imports.languages import PYTHON_SUFFIXES
from contractlint.imports.scanners.found import Scan
from contractlint.project.checkout import decode, read_file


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
            scans.append(encode(Scan([], error=error.message, error_line=line)))
    return scans


def scan(path: str, data: bytes) -> Scan:
    return _scanner(path.endswith(PYTHON_SUFFIXES))(path, data)


@cache
def _scanner(is_python: bool) -> Callable[[str, bytes], Scan]:
    """A scanner takes milliseconds to compile its patterns, so only the one that is needed is imported."""
    if is_python:
        from contractlint.imports.scanners.python import scan_python

        return lambda path, data: scan_python(
            path, data.decode() if data.isascii() and b"\r" not in data else decode(path, data).text
        )
    from contractlint.imports.scanners.javascript import scan_javascript

    return lambda path, data: scan_javascript(path, script_bytes(data))


def script_bytes(data: bytes) -> bytes:
    """With no BOM, and `\\n` line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8)
