"""Imports that are no statement or plain call: types in JSDoc, `import.meta.glob`, and a worker's URL."""

import re
from collections.abc import Iterator

from contractlint.config.options import ImportKind
from contractlint.languages.scans import Import
from contractlint.languages.typescript.scanner.lexer import COMMENT

# Few files have any of these, so the patterns are compiled only when they are needed.
_LITERAL = rb"""["'`]([^"'`\\\n{]*+(?:(?<!\$)\{[^"'`\\\n{]*+)*+)["'`]"""
_GAP = rb"(?:\s++|%b)*+" % COMMENT
_GLOB = (
    rb"import\.meta\.glob(Eager)?(?:<[^()]{0,500}+)?\(%(gap)b(?:(?P<patterns>%(literal)b|\[(?:%(gap)b%(literal)b%(gap)b,?)++"
    rb"%(gap)b\])%(gap)b(?P<options>[,)](?:(?<=,)[^()]*+)?))?" % {b"gap": _GAP, b"literal": _LITERAL}
)
_WORKER = rb"\bnew\s++(?:\w++\.)?(?:Shared)?Worker\(%bnew\s++URL\(\s*+%b\s*+,\s*+\Z" % (_GAP, _LITERAL)
_TYPE_TAG = rb"(?<![\w`])@(?:(import)\s[^@\"'`;]*?\bfrom[\s*]++%b|(?!example|see|link)\w++\s*+\{)" % _LITERAL
_IN_TYPE = rb"[{}]|\bimport\(\s*+%b" % _LITERAL


def meta_import(data: bytes, at: int) -> Import | None:
    """What the `import.meta` at an offset loads, with no line yet. A computed one has no specifier."""
    if data.startswith(b"import.meta.glob", at):
        call = re.compile(_GLOB).match(data, at)
        return _glob(call) if call else None
    before = data[max(0, at - 400) : at]
    worker = re.search(_WORKER, before) if b"Worker(" in before else None
    if worker is None or b":" in worker[1] or worker[1].startswith(b"/"):
        return None
    url = worker[1].decode(errors="replace")
    # Bundlers also take a package's name or an alias here.
    return Import(url if url.startswith((".", "@", "~", "#")) or "/" in url else f"./{url}", 0, "lazy")


def _glob(call: re.Match[bytes]) -> Import:
    options = call["options"] or b""
    literals = re.findall(rb"%b|%b" % (COMMENT, _LITERAL), call["patterns"] or b"")
    patterns = [literal.decode(errors="replace") for literal in literals if literal]
    if not patterns or re.search(rb"\bbase\b", options) or re.search(r"[!?*+@]\(|\[\w-\w", "".join(patterns)):
        return Import("", 0)
    is_eager = call[1] or re.search(rb"\beager\s*+:\s*+true", options)
    runs_code = not re.search(rb"""["'?](?:raw|url)["']""", options)
    kind: ImportKind = "load" if is_eager and runs_code else "lazy"
    return Import(patterns[0], 0, kind, "\n".join(patterns))


def documented_imports(data: bytes, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The offset and the specifier of each import in the tags of one JSDoc comment."""
    at = start
    while tag := re.compile(_TYPE_TAG).search(data, at, end):
        at, depth = tag.end(), 1
        if tag[1]:
            yield tag.start(), tag[2].decode(errors="replace")
            continue
        for found in re.compile(_IN_TYPE).finditer(data, at, end):
            at = found.end()
            if found[1]:
                yield found.start(), found[1].decode(errors="replace")
            elif not (depth := depth + (1 if found[0] == b"{" else -1)):
                break
