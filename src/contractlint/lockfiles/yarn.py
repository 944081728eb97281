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


class _Block(Struct):
    """One locked package: the requests that lead to it, and the lines indented below them."""

    requests: list[str]
    span: Span
    fields: dict[str, str] = {}
    dependencies: dict[str, str] = {}


def read(source: Source) -> Lockfile:
    found = list(_blocks(source))
    is_classic = all(block.requests != ["__metadata"] for block in found)
    found = [block for block in found if block.requests != ["__metadata"]]
    keys = {_plain(request): block.requests[0] for block in found for request in block.requests}
    by_name: dict[str, set[str]] = {}
    for request, key in keys.items():
        by_name.setdefault(split_name(request)[0], set()).add(key)

    def request_key(name: str, wanted: str) -> str:
        # `resolutions` can replace a range, and then the lockfile holds only the replacement.
        copies = by_name.get(name, set())
        return keys.get(_plain(f"{name}@{wanted}")) or (next(iter(copies)) if len(copies) == 1 else "")

    lockfile = Lockfile(request_key=request_key if is_classic else None)
    for block in found:
        package = _classic(block) if is_classic else _modern(block)
        package.needs = [(name, request_key(name, wanted)) for name, wanted in block.dependencies.items()]
        lockfile.packages[block.requests[0]] = package
    return lockfile


def _plain(request: str) -> str:
    """Drops the default protocol and the note of who asked, which only some versions of Yarn write."""
    return request.partition("::")[0].replace("@npm:", "@", 1)


def _require_fields(block: _Block, *fields: str) -> None:
    for field in fields:
        if field not in block.fields:
            raise malformed(block.span, f"this entry has no `{field}`")


def _classic(block: _Block) -> Package:
    _require_fields(block, "version")
    name, wanted = split_name(block.requests[0])
    if wanted.startswith("npm:") and not re.match(r"npm:[\d^~<>=*]", wanted):
        name = split_name(wanted[4:])[0]
    origin = source_of(block.fields.get("resolved", wanted))
    return Package(
        name, block.fields["version"], block.span, origin, checksum=block.fields.get("integrity", "")
    )


def _modern(block: _Block) -> Package:
    _require_fields(block, "version", "resolution")
    name, origin = split_name(block.fields["resolution"].partition("::")[0])
    # Yarn lists a patched package beside the one it patches, and installs only the former.
    while origin.startswith("patch:"):
        origin = split_name(unquote(origin[6:].partition("#")[0]).partition("::")[0])[1]
    if origin.startswith("workspace:"):
        return Package(name, "", block.span, origin, folder="" if origin == "workspace:." else origin[10:])
    return Package(name, block.fields["version"], block.span, "" if origin.startswith("npm:") else origin)


def _blocks(source: Source) -> Iterator[_Block]:
    block = None
    group = ""
    for line in _LINE.finditer(source.text):
        depth, text = len(line[1]), line[2].rstrip()
        if depth == 0 and text.startswith(": ") and block:
            # YAML writes a very long key after `?`, and the first field after a `:` on the next line.
            depth, text = 2, text[1:].lstrip()
        if depth == 0:
            if block:
                yield block
            block = _start_block(text, source.span(*line.span(2)))
        elif block and depth > 2 and group not in _GROUPS:
            continue
        elif block and (pair := _key_and_value(text)):
            if depth > 2:
                block.dependencies[pair[0]] = pair[1]
            else:
                group = pair[0]
                block.fields[group] = pair[1]
        else:
            raise malformed(source.span(*line.span(2)), "expected a field of a package and its value")
    if block:
        yield block


def _start_block(heading: str, span: Span) -> _Block:
    if not heading.startswith("? ") and not heading.endswith(":"):
        raise malformed(span, "expected the names of a package, ending in `:`")
    names = heading.removeprefix("? ").removesuffix(":").split(",")
    return _Block([name.strip(' "') for name in names], span)


def _key_and_value(text: str) -> tuple[str, str] | None:
    pair = _PAIR.fullmatch(text)
    return (pair[1] or pair[2], pair[3] or pair[4] or "") if pair else None
