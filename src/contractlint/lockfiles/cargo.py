"""Cargo.lock, versions 1 to 4."""

from collections import defaultdict

from msgspec import Struct

from contractlint.core.source import Source
from contractlint.documents.toml_nodes import parse_toml
from contractlint.lockfiles.model import Lockfile, Package, convert, tables


class _LockedCrate(Struct):
    name: str
    version: str
    source: str = ""
    dependencies: list[str] = []


def read(source: Source) -> Lockfile:
    document = parse_toml(source)
    found = [(convert(node, _LockedCrate), node) for node in tables(document, "package")]
    # A dependency is spelled only as fully as it takes to tell the copies apart.
    spellings: dict[str, list[str]] = defaultdict(list)
    for entry, _ in sorted(found, key=lambda pair: bool(pair[0].source)):
        release = f"{entry.name} {entry.version}"
        for spelling in (entry.name, release, _key(entry), f"{release} ({entry.source.partition('#')[0]})"):
            spellings[spelling].append(_key(entry))
    lockfile = Lockfile()
    for entry, node in found:
        lockfile.packages[_key(entry)] = Package(
            entry.name,
            entry.version,
            node.entries["name"].span,
            entry.source or "a local path",
            [(text.partition(" ")[0], key) for text in entry.dependencies for key in spellings[text][:1]],
            None if entry.source else "",
        )
    return lockfile


def _key(entry: _LockedCrate) -> str:
    return f"{entry.name} {entry.version} ({entry.source})"
