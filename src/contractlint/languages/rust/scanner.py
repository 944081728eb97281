"""The paths of a Rust file: those of `use`, and those in code, attributes and macros.

They are found among the tokens, since a parser sees no paths inside a macro's arguments.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from contractlint.config.options import ImportKind
from contractlint.core.source import Source
from contractlint.languages.comments import without_comments
from contractlint.languages.rust.comments import SYNTAX
from contractlint.languages.scans import Import, Scan
from contractlint.languages.targets import MAX_PARTS
from contractlint.project.reading import decode

_USE = r"\b(?:use|extern\s++crate)\s++(?P<tree>(?:[\w\s$#,*{}]|::)++)"
_VISIBILITY = r"\bpub\s*+\(in\b[\w\s:]*+"
_PATH = r"(?<![\w$#])(?<![\w>]::)(?P<path>(?:\$crate|(?:r\#)?[a-z_]\w*+)(?:::(?:r\#)?\w++)++)"
_MENTION = re.compile(f"{_USE}|{_VISIBILITY}|{_PATH}")
_TREE_TOKEN = re.compile(r"\bas\s++(?:r#)?(\w++)|(?:r#|\$)?(\w++|[*{},])")
_BRACE = re.compile(r"(\bmod\s++[\w#]++\s*+)?\{|\}")
_FOR_TESTS = re.compile(r"#(!?)\[(?:cfg\(\s*+(?:all\(\s*+)?test\b|(?:\w++::)?test\b)[^\]#]*+\]")
_ITEM = re.compile(r"(?:\s*+#\[[^\]#]*+\])*+\s*+(?:pub(?:\([^)]*+\))?\s++)?(\w++\s++\w)?")
_BRACKET = re.compile(r"[{}\[\]]|;")


class _Path(Struct):
    offset: int
    names: tuple[str, ...]
    alias: str = ""
    """The name that a `use` gives it."""


def scan_rust(path: str, data: bytes) -> Scan:
    """The paths of one line that differ only in their last name are one import."""
    code = _Code(decode(path, data))
    grouped: dict[tuple[int, tuple[str, ...], ImportKind], dict[str, None]] = {}
    line, counted = 1, 0
    for found in code.paths():
        line += code.text.count("\n", counted, found.offset)
        counted = found.offset
        names = code.from_file(found)
        kind: ImportKind = "dev" if code.is_for_tests(found.offset) else "use"
        grouped.setdefault((line, names[:-1] or names, kind), {})[names[-1] if names[1:] else ""] = None
    return Scan(
        [
            Import("::".join(start), line, kind, " ".join(filter(None, ends)))
            for (line, start, kind), ends in grouped.items()
        ]
    )


class _Code:
    def __init__(self, source: Source) -> None:
        self.text = SYNTAX.lexer.sub(_blank_literal, without_comments(source))

    def paths(self) -> Iterator[_Path]:
        """In the order of the text, each spelled without the aliases that the file gives to modules."""
        found: list[_Path] = []
        for mention in _MENTION.finditer(self.text):
            if mention["tree"]:
                found += _leaves(mention["tree"], mention.start("tree"))
            elif spelled := mention["path"]:
                found.append(_Path(mention.start(), tuple(spelled.lstrip("$").replace("r#", "").split("::"))))
        aliases = {path.alias: path for path in found if path.alias and path.alias != path.names[0]}
        for path in (path for path in found if len(path.names) <= MAX_PARTS):
            aliased = aliases.get(path.names[0])
            if aliased is None:
                yield path
            # A plain member of what is imported adds nothing, but a module below it may.
            elif path.alias or (len(path.names) > 2 and path.names[1].islower()):
                yield _Path(path.offset, aliased.names + path.names[1:])

    def from_file(self, path: _Path) -> tuple[str, ...]:
        """Inside an inline module, the first `super` leads no further than the file's own module."""
        names = path.names
        if names[0] != "super":
            return names
        depth = _depth_at(self._inline_modules, path.offset)
        while depth and names[:1] == ("super",):
            names, depth = names[1:], depth - 1
        return names if names[:1] == ("super",) else ("self", *names)

    def is_for_tests(self, offset: int) -> bool:
        return _depth_at(self._tests, offset) > 0

    @cached_property
    def _inline_modules(self) -> tuple[list[int], list[int]]:
        starts, ends, is_module = [], [], []
        for brace in _BRACE.finditer(self.text):
            if brace[0] != "}":
                is_module.append(bool(brace[1]))
                starts += [brace.start()] if brace[1] else []
            elif is_module and is_module.pop():
                ends.append(brace.end())
        return starts, ends

    @cached_property
    def _tests(self) -> tuple[list[int], list[int]]:
        starts: list[int] = []
        ends = [0]
        while found := _FOR_TESTS.search(self.text, ends[-1]):
            starts.append(found.start())
            item = _ITEM.match(self.text, found.end())
            assert item
            if found[1]:
                ends.append(self._end_of_item(found.end(), depth=1))
            elif item[1]:
                ends.append(self._end_of_item(item.start(1)))
            else:  # A field, a variant or an expression.
                ends.append(self.text.find("\n", item.end()) + 1 or len(self.text))
        return starts, ends[1:]

    def _end_of_item(self, start: int, depth: int = 0) -> int:
        for found in _BRACKET.finditer(self.text, start):
            depth += (found[0] in "{[") - (found[0] in "}]")
            if depth <= 0 and found[0] in "};":
                return found.end()
        return len(self.text)


def _depth_at(stretches: tuple[list[int], list[int]], offset: int) -> int:
    """How many of some stretches, given as their sorted starts and ends, lie around an offset."""
    return bisect_right(stretches[0], offset) - bisect_right(stretches[1], offset)


def _blank_literal(literal: re.Match[str]) -> str:
    return '""' + "\n" * literal[0].count("\n")


def _leaves(tree: str, offset: int) -> Iterator[_Path]:
    """`a::{b, c::{self, d as e}}` gives `a::b`, `a::c` and `a::c::d`."""
    prefixes: list[tuple[str, ...]] = [()]
    names: tuple[str, ...] = ()
    start, alias = 0, ""
    for token in _TREE_TOKEN.finditer(f"{tree},"):
        if token[1]:
            alias = token[1]
        elif token[2] == "{":
            prefixes.append((prefixes[-1] + names)[: MAX_PARTS + 1])
            names = ()
        elif token[2] in ",}":
            if names:
                whole = prefixes[-1] + names
                whole = whole[:-1] if whole[1:] and whole[-1] == "self" else whole
                yield _Path(offset + start, whole, alias or whole[-1])
            if token[2] == "}" and prefixes[1:]:
                prefixes.pop()
            names, alias = (), ""
        elif len(names) <= MAX_PARTS:
            start = start if names else token.start()
            names += (token[2],)
