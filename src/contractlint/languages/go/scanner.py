"""The imports of a Go file. They all precede its declarations, so only its header is looked at."""

import codecs
import re

from contractlint.config.options import ImportKind
from contractlint.core.errors import Unreadable
from contractlint.core.source import Source
from contractlint.languages.scans import Import, Scan

IGNORE_TAG = r"(?m)^//(?:go:build| \+build) ignore\b"
_PARTS = {b"gap": rb"(?:[\s;]++|//[^\n]*+|/\*.*?\*/)*+", b"name": rb"[\w\x80-\xff]++"}
_PACKAGE = re.compile(rb"(%(gap)b)(?:package\b%(gap)b%(name)b|\Z)" % _PARTS, re.S).match
_OPENING = re.compile(rb"%(gap)bimport\b%(gap)b(\()?" % _PARTS, re.S).match
_SPEC = re.compile(rb"""%(gap)b(?:(?:%(name)b|\.)%(gap)b)?["`]([^"`\s]++)["`]""" % _PARTS, re.S).match
_CLOSING = re.compile(rb"%(gap)b\)" % _PARTS, re.S).match
_IS_IGNORED = re.compile(IGNORE_TAG.encode()).search


def scan_go(path: str, data: bytes) -> Scan:
    """The imports of a test, and of a generator that no build includes, are for development only."""
    data = data.removeprefix(codecs.BOM_UTF8)
    clause = _PACKAGE(data)
    if clause is None:
        raise _malformed(path, "it does not start with a `package` clause", 1)
    kind: ImportKind = "dev" if path.endswith("_test.go") or _IS_IGNORED(clause[1]) else "load"
    imports = []
    at, line, counted = clause.end(), 1, 0
    while opening := _OPENING(data, at):
        at, is_group = opening.end(), bool(opening[1])
        while spec := _SPEC(data, at):
            at = spec.end()
            line += data.count(b"\n", counted, at)
            counted = at
            imports.append(Import(spec[1].decode(errors="replace"), line, kind))
            if not is_group:
                break
        end = _CLOSING(data, at) if is_group else spec
        if end is None:
            raise _malformed(path, "an `import` is malformed", data.count(b"\n", 0, at) + 1)
        at = end.end()
    return Scan(imports)


def _malformed(path: str, cause: str, line: int) -> Unreadable:
    return Unreadable(f"{path} cannot be scanned: {cause}", Source(path, "\n" * line).line_span(line))
