"""yarn.lock of Yarn 1 and of later Yarns. Both are indented lines, so one quick scan reads them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from contractlint.core.source import Source, Span
from contractlint.lockfiles.model import Lockfile, Package, malformed, source_of, split_name

_LINE = re.compile(r"^( *)([^\s#].*)", re.MULTILINE)
_PAIR = re.compile(r'(?:"([^"]+)"|([^\s":]+))(?::|:? +(?:"(.*)"|([^"].*)))')
_GROUPS = ("dependencies", "optionalDependencies")


class _Entry(Struct):
    requests: list[str]
    span: Span
    fields: dict[str, str] = {}
    dependencies: dict[str, str] = {}


def read(source: Source) -> Lockfile:
    found = list(_entries(source))
    is_classic = all(entry.requests != ["__metadata"] for entry in found)
    found = [entry for entry in found if entry.requests != ["__metadata"]]
    keys = {_plain(request): entry.requests[0] for entry in found for request in entry.requests}
    by_name: dict[str, set[str]] = {}
    for request, key in keys.items():
        by_name.setdefault(split_name(request)[0], set()).add(key)

    def request_key(name: str, wanted: str) -> str:
        # `resolutions` can replace a range, and then the lockfile holds only the replacement.
        copies = by_name.get(name, set())
        return keys.get(_plain(f"{name}@{wanted}")) or (next(iter(copies)) if len(copies) == 1 else "")

    lockfile = Lockfile(request_key=request_key if is_classic else None)
    for entry in found:
        for field in ("version",) if is_classic else ("version", "resolution"):
            if field not in entry.fields:
                raise malformed(entry.span, f"this entry has no `{field}`")
        package = _classic(entry) if is_classic else _modern(entry)
        package.needs = [(name, request_key(name, wanted)) for name, wanted in entry.dependencies.items()]
        lockfile.packages[entry.requests[0]] = package
    return lockfile


def _plain(request: str) -> str:
    """Without the default protocol and the note of who asked, which only some versions write."""
    return request.partition("::")[0].replace("@npm:", "@", 1)


def _classic(entry: _Entry) -> Package:
    name, wanted = split_name(entry.requests[0])
    if wanted.startswith("npm:") and not re.match(r"npm:[\d^~<>=*]", wanted):
        name = split_name(wanted[4:])[0]
    origin = source_of(entry.fields.get("resolved", wanted))
    return Package(
        name, entry.fields["version"], entry.span, origin, checksum=entry.fields.get("integrity", "")
    )


def _modern(entry: _Entry) -> Package:
    name, origin = split_name(entry.fields["resolution"].partition("::")[0])
    # Yarn lists a patched package beside the one it patches, and installs only the former.
    while origin.startswith("patch:"):
        origin = split_name(unquote(origin[6:].partition("#")[0]).partition("::")[0])[1]
    if origin.startswith("workspace:"):
        return Package(name, "", entry.span, origin, folder="" if origin == "workspace:." else origin[10:])
    return Package(name, entry.fields["version"], entry.span, "" if origin.startswith("npm:") else origin)


def _entries(source: Source) -> Iterator[_Entry]:
    entry = None
    group = ""
    for line in _LINE.finditer(source.text):
        depth, text = len(line[1]), line[2].rstrip()
        if depth == 0 and text.startswith(": ") and entry:
            # YAML writes a very long key after `?`, and the first field after a `:` on the next line.
            depth, text = 2, text[1:].lstrip()
        if depth == 0:
            if entry:
                yield entry
            span = source.span(*line.span(2))
            if not text.startswith("? ") and not text.endswith(":"):
                raise malformed(span, "expected the names of a package, ending in `:`")
            requests = [part.strip(' "') for part in text.removeprefix("? ").removesuffix(":").split(",")]
            entry = _Entry(requests, span)
        elif entry and depth > 2 and group not in _GROUPS:
            continue
        elif entry and (pair := _PAIR.fullmatch(text)):
            key, value = pair[1] or pair[2], pair[3] or pair[4] or ""
            if depth > 2:
                entry.dependencies[key] = value
            else:
                group = key
                entry.fields[key] = value
        else:
            raise malformed(source.span(*line.span(2)), "expected a field of a package and its value")
    if entry:
        yield entry
