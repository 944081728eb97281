"""Which lines a suppression comment is about, and whether such a line is one member's or a whole type's."""

import re
from functools import cached_property

from contractlint.core.findings import Location
from contractlint.core.source import Source
from contractlint.languages.comments import without_comments
from contractlint.suppressions.directives import STRING, Suppression, parse_suppressions

# What is left of a line that holds only comments, a JSX comment, a Rust attribute or a decorator.
_PREAMBLE = re.compile(r"|\{ +\}|#\[.*\]|@[\w.]+(?:\(.*\))?")
_QUOTED = re.compile(rf"{STRING}|'(?:\\.|[^'\\\n])*+'")
_KEY = re.compile(r"""\s*(?:(?:pub(?:\(\w+\))?|public|readonly)\s+)*["']?([\w$-]+)["']?[?!]?\s*:""")


class CommentedFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.suppressions = list(parse_suppressions(source))
        self._by_reach: dict[int, list[Suppression]] = {}
        for suppression in self.suppressions:
            if not suppression.fault:
                self._by_reach.setdefault(self._reaches[suppression.line], []).append(suppression)

    def covering(self, location: Location, code: str) -> list[Suppression]:
        """The comments that stand on the line of a location, or just above it."""
        return self._at(location.line, code) if self._holds(location) else []

    def enclosing(self, location: Location, code: str) -> list[Suppression]:
        """The comments at the head of any block around a location. Blocks are told by indentation."""
        found = []
        line = self._openers.get(location.line) if self._holds(location) else None
        while line:
            found += self._at(line, code)
            line = self._openers.get(line)
        return found

    def holds_one_value(self, location: Location) -> bool:
        """Whether the line is a single member of a list, a union or an enum."""
        line = self._code[location.line - 1]
        inner = _QUOTED.sub("", line).strip().strip("|,;")
        return not re.search(r"[|,;]", inner) and not _is_open(line[: location.column - 1], "[]", "{}")

    def holds_one_field(self, location: Location) -> bool:
        """Not so where the type that has the field opens on the same line."""
        return not _is_open(self._code[location.line - 1][: location.column - 1], "{}")

    def declares(self, location: Location, field: str) -> bool:
        """Whether the line starts with the field's name, in any case."""
        key = _KEY.match(self._code[location.line - 1])
        return key is not None and _folded(key[1]) == _folded(field.rpartition(".")[2])

    def _holds(self, location: Location) -> bool:
        """A location in a past revision has the same path, and other lines."""
        lines = self.source.lines[location.line - 1 : location.line]
        return bool(self._by_reach and lines) and location.source in ("", *lines)

    def _at(self, line: int, code: str) -> list[Suppression]:
        reaching = self._by_reach.get(self._reaches[line], ())
        return [found for found in reaching if found.line <= line and found.code == code]

    @cached_property
    def _code(self) -> list[str]:
        return without_comments(self.source).split("\n")

    @cached_property
    def _reaches(self) -> dict[int, int]:
        """Beside code, a comment is for that line. Alone, it reaches past comments and attributes."""
        reaches: dict[int, int] = {}
        for line, code in reversed(list(enumerate(self._code, 1))):
            leads_on = self.source.lines[line - 1].strip() and _PREAMBLE.fullmatch(code.strip())
            reaches[line] = reaches.get(line + 1, line) if leads_on else line
        return reaches

    @cached_property
    def _openers(self) -> dict[int, int]:
        """For each line, the nearest one above that is indented less."""
        openers = {}
        open_blocks: list[tuple[int, int]] = []
        for line, code in enumerate(self._code, 1):
            if code.strip():
                indent = len(code) - len(code.lstrip())
                while open_blocks and open_blocks[-1][0] >= indent:
                    open_blocks.pop()
                if open_blocks:
                    openers[line] = open_blocks[-1][1]
                open_blocks.append((indent, line))
        return openers


def _is_open(code: str, *pairs: str) -> bool:
    code = _QUOTED.sub("", code)
    return any(code.count(pair[0]) > code.count(pair[1]) for pair in pairs)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
