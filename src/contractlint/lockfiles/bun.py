"""bun.lock."""

import re

import msgspec

from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.lockfiles.model import (
    Lockfile,
    Manifest,
    Package,
    convert,
    entries,
    format_version,
    malformed,
    nearest,
    source_of,
    split_name,
)

_NAME = re.compile(r"(?:@[^/]+/)?[^/]+")


def read(source: Source) -> Lockfile:
    document = parse_json(source)
    format_version(document, "lockfileVersion")
    nodes = entries(document, "packages")

    def needs(key: str, manifest: Manifest) -> list[tuple[str, str]]:
        holders = _NAME.findall(key)
        return [(name, nearest(holders, name, "/", nodes)) for name in manifest.requests]

    lockfile = Lockfile()
    for key, node in nodes.items():
        match node.plain():
            case [str(release), *details] if "@" in release[1:]:
                name, version = split_name(release)
            case _:
                raise malformed(node.span, 'expected a list that starts with "name@version"')
        try:
            manifest = msgspec.convert(
                next((part for part in details if isinstance(part, dict)), {}), Manifest
            )
        except msgspec.ValidationError as error:
            raise malformed(node.span, str(error)) from None
        if ":" in version or "/" in version:
            package = Package(name, "", node.key_span, version)
        else:
            address, *_, checksum = [part for part in details if isinstance(part, str)] * 2 or ["", ""]
            package = Package(name, version, node.key_span, source_of(address), checksum=checksum)
        package.needs = needs(key, manifest)
        lockfile.packages[key] = package
    for folder, node in entries(document, "workspaces").items():
        manifest = convert(node, Manifest)
        key = manifest.name if folder else ""
        lockfile.packages[key] = Package(
            manifest.name, manifest.version, node.key_span, f"./{folder}", needs(key, manifest), folder
        )
    return lockfile
