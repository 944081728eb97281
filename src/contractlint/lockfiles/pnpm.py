"""pnpm-lock.yaml, versions 5, 6 and 9."""

import posixpath
import re

from contractlint.core.source import Source, Span
from contractlint.documents.nodes import Node
from contractlint.documents.yaml_nodes import parse_yaml, parse_yaml_stream
from contractlint.lockfiles.model import Lockfile, Package, entries, format_version, malformed, split_name

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies")
_VERSION_5_KEY = re.compile(r"^/((?:@[^/]+/)?[^/@]+)/(?=\d)")
_PEERS = re.compile(r"\(.*|(?<=\d)_.*")
_ALIAS = re.compile(r"@?[^@:]+@")


def read(source: Source) -> Lockfile:
    # A document that locks the package manager itself may come first.
    document = (parse_yaml_stream(source) or [parse_yaml(source)])[-1]
    format_version(document, "lockfileVersion")
    lockfile = Lockfile()
    for key, node in entries(document, "packages").items():
        name, version = split_name(_key(key))
        is_registry = version[:1].isdigit() and ":" not in version
        lockfile.packages.setdefault(
            _key(key),
            Package(
                _text(node, "name") or name,
                _text(node, "version") or (version if is_registry else ""),
                node.key_span,
                "" if is_registry else version or key,
            ),
        )
    for section in ("packages", "snapshots"):
        for key, node in entries(document, section).items():
            if package := lockfile.packages.get(_key(key)):
                package.needs += _needs(lockfile, node, "")
    importers = entries(document, "importers") or {".": document}
    for folder, node in importers.items():
        _own(lockfile, "", folder, node.key_span)
    for folder, node in importers.items():
        _own(lockfile, "", folder, node.key_span).needs = _needs(lockfile, node, folder)
    return lockfile


def read_direct(source: Source) -> Lockfile:
    """Only what the project's own packages use, which comes first and is a small part of the file."""
    end = source.text.rfind("\npackages:\n")
    return read(Source(source.path, source.text[:end]) if end > 0 else source)


def _key(text: str) -> str:
    """`name@version`, whatever the format's spelling and whichever peers this copy was given."""
    name, rest = split_name(_VERSION_5_KEY.sub(r"\1@", text).removeprefix("/"))
    rest = _PEERS.sub("", rest) if rest[:1].isdigit() else rest.partition("(")[0]
    return f"{name}@{rest}" if rest else name


def _text(node: Node, *keys: str) -> str:
    found = node.find(*keys)
    if found and isinstance(found.content, list | dict):
        raise malformed(found.span, "expected a name or a version")
    return str(found.content) if found else ""


def _own(lockfile: Lockfile, name: str, folder: str, span: Span) -> Package:
    """A workspace package. The lockfile knows its name only from those that link to it."""
    folder = posixpath.normpath(folder)
    blank = Package("", "", span, f"./{folder}", folder="" if folder == "." else folder)
    package = lockfile.packages.setdefault(f"link:{folder}", blank)
    package.name = package.name or name
    return package


def _needs(lockfile: Lockfile, node: Node, folder: str) -> list[tuple[str, str]]:
    needs = []
    for group in _GROUPS:
        for name, need in entries(node, group).items():
            target = _text(need.find("version") or need)
            if target.startswith("link:"):
                linked = posixpath.normpath(posixpath.join(folder, target[5:]))
                _own(lockfile, name, linked, need.key_span)
                needs.append((name, f"link:{linked}"))
                continue
            is_key = target.startswith("/") or _ALIAS.match(_PEERS.sub("", target))
            key = _key(target if is_key or _key(target) in lockfile.packages else f"{name}@{target}")
            if key not in lockfile.packages:
                lockfile.packages[key] = Package(*split_name(key), need.key_span)
            needs.append((name, key))
    return needs
