"""uv.lock and poetry.lock."""

import re
from collections import defaultdict
from typing import Any

from msgspec import Struct

from contractlint.core.source import Source
from contractlint.documents.toml_nodes import parse_toml
from contractlint.lockfiles.model import Lockfile, Package, convert, tables


class _UvRequest(Struct):
    """It gives a version and a source only where the lockfile has several copies."""

    name: str
    version: str = ""
    source: dict[str, str] = {}


class _UvEntry(_UvRequest, rename="kebab"):
    dependencies: list[_UvRequest] = []
    optional_dependencies: dict[str, list[_UvRequest]] = {}
    dev_dependencies: dict[str, list[_UvRequest]] = {}


class _PoetryEntry(Struct):
    name: str
    version: str
    source: dict[str, str] = {}
    dependencies: dict[str, Any] = {}


def read_uv(source: Source) -> Lockfile:
    found = [(convert(node, _UvEntry), node) for node in tables(parse_toml(source), "package")]
    copies = defaultdict(list)
    for index, (entry, _) in enumerate(found):
        copies[entry.name].append((str(index), entry))
    lockfile = Lockfile(fold=_fold)
    for index, (entry, node) in enumerate(found):
        groups = [entry.dependencies, *entry.optional_dependencies.values(), *entry.dev_dependencies.values()]
        needs = [
            (request.name, key)
            for group in groups
            for request in group
            for key, copy in copies[request.name]
            if request.version in ("", copy.version) and request.source in ({}, copy.source)
        ]
        folder = entry.source.get("editable") or entry.source.get("virtual")
        origin = " ".join(entry.source.values())
        span = node.entries["name"].span
        lockfile.packages[str(index)] = Package(entry.name, entry.version, span, origin, needs, folder)
    return lockfile


def read_poetry(source: Source) -> Lockfile:
    """Poetry does not record which copy a dependent gets, so a dependent counts for each."""
    found = [(convert(node, _PoetryEntry), node) for node in tables(parse_toml(source), "package")]
    copies = defaultdict(list)
    for index, (entry, _) in enumerate(found):
        copies[_fold(entry.name)].append(str(index))
    lockfile = Lockfile(fold=_fold)
    for index, (entry, node) in enumerate(found):
        origin = "#".join(filter(None, map(entry.source.get, ("url", "resolved_reference", "subdirectory"))))
        needs = [(name, key) for name in entry.dependencies for key in copies[_fold(name)]]
        span = node.entries["name"].span
        lockfile.packages[str(index)] = Package(entry.name, entry.version, span, origin, needs)
    return lockfile


def _fold(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
