"""Searches a package's code for the uses of a value."""

import re
from contextlib import suppress

from contractlint.audit.entries import Entry, language_of
from contractlint.audit.scope import CODE, is_left_out
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.project.checkout import Project

_MEMBER_NAME = re.compile(r"\s*(\w+)\s*[=:]")


class Usage:
    """A service of the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._code: dict[tuple[str, str], bytes] = {}

    def is_used(self, entry: Entry, declared_at: Span, value: object) -> bool:
        """Whether code compares with it, assigns it, or names its member of the enum."""
        member = _MEMBER_NAME.match(declared_at.locate().source)
        literal = rf"""["']{re.escape(str(value))}["']"""
        uses = [rf"(?:[=!]=|case|return|[?(]) ?{literal}", rf"\w: {literal}[,\n ](?!\|)"]
        uses += [rf"[A-Z]\w+\.{member[1]}\b"] if member and not member[1].islower() else []
        lines = self._lines_with(entry, {str(value), member[1] if member else str(value)})
        return any(re.search(use, line) for line in lines for use in uses)

    def _lines_with(self, entry: Entry, words: set[str]) -> list[str]:
        code = self._code_of(entry.package, entry.language)
        found = (each.start() for word in words for each in re.finditer(re.escape(word.encode()), code))
        return [code[max(0, at - 60) : at + 80].decode(errors="replace") for at in found]

    def _code_of(self, package: str, language: str) -> bytes:
        if (package, language) not in self._code:
            parts = []
            for path in self._project.files_matching(f"{package}/**" if package else "**"):
                if path.endswith(CODE) and language_of(path) == language and not is_left_out(path):
                    with suppress(InputError):
                        parts.append(self._project.read_bytes(path))
            self._code[package, language] = b"\n".join(parts)
        return self._code[package, language]
