"""package-lock.json and npm-shrinkwrap.json, versions 1 to 3."""

import re
from collections import Counter

from msgspec import Struct

from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.documents.nodes import Node
from contractlint.lockfiles.model import (
    Lockfile,
    Manifest,
    Package,
    convert,
    entries,
    format_version,
    nearest,
    source_of,
    split_name,
)

_MODULES = "node_modules/"


class _LockedPackage(Manifest, kw_only=True):
    resolved: str | bool = ""
    integrity: str = ""
    link: bool = False


class _NestedEntry(Struct):
    version: str = ""
    resolved: str | bool = ""
    integrity: str = ""
    requires: dict[str, str] = {}


def read(source: Source) -> Lockfile:
    document = parse_json(source, comments=False)
    if format_version(document, "lockfileVersion") < 2:
        lockfile = Lockfile(request_key=lambda name, _: name)
        _add_nested(lockfile, document, [])
    else:
        lockfile = _read_flat(entries(document, "packages"))
    # Bundled packages, and all under `omit-lockfile-registry-resolved`, state no address.
    sources = Counter(package.source for package in lockfile.packages.values())
    usual = next((origin for origin, _ in sources.most_common() if _is_registry(origin)), "")
    for package in lockfile.packages.values():
        package.source = package.source or usual
    return lockfile


def _is_registry(origin: str) -> bool:
    return origin.startswith("http") and not re.search(r"#|\.(tgz|gz|git)$|/tar\.gz/", origin)


def _read_flat(nodes: dict[str, Node]) -> Lockfile:
    found = {key: convert(node, _LockedPackage) for key, node in nodes.items()}
    links = {key: str(entry.resolved) for key, entry in found.items() if entry.link}

    def installed(folder: str, name: str) -> str:
        while (key := f"{folder}/{_MODULES}{name}".lstrip("/")) not in found and folder:
            folder = folder.rpartition("/")[0]
        return links.get(key, key)

    lockfile = Lockfile()
    for key, entry in found.items():
        if entry.link:
            continue
        is_own = _MODULES not in key
        lockfile.packages[key] = Package(
            entry.name or key.rpartition("/" if is_own else _MODULES)[2],
            entry.version,
            nodes[key].key_span,
            f"./{key}" if is_own else source_of(str(entry.resolved or "")),
            [(name, installed(key, name)) for name in entry.requests],
            key if is_own else None,
            entry.integrity,
        )
    return lockfile


def _add_nested(lockfile: Lockfile, holder: Node, holders: list[str]) -> None:
    """Version 1 nests its entries as the folders are nested."""
    packages = lockfile.packages
    level = [
        (name, node, convert(node, _NestedEntry)) for name, node in entries(holder, "dependencies").items()
    ]
    for name, node, entry in level:
        real, version = (
            split_name(entry.version[4:]) if entry.version.startswith("npm:") else (name, entry.version)
        )
        origin = source_of(str(entry.resolved or ""))
        if ":" in version:
            version, origin = "", version
        folder = origin[5:] if origin.startswith("file:") else None
        packages[">".join([*holders, name])] = Package(
            real, version, node.key_span, origin, [], folder, entry.integrity
        )
    for name, node, entry in level:
        inside = [*holders, name]
        _add_nested(lockfile, node, inside)
        packages[">".join(inside)].needs = [
            (need, nearest(inside, need, ">", packages)) for need in entry.requires
        ]
