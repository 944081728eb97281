"""Hides the syntax that only a newer Python parses, so that every Python gives the same result.

That is f-strings, type parameters, `type` statements and `except A, B`. Each is replaced by older syntax of
the same length, and what it holds is parsed apart.
"""

import re

from msgspec import Struct

from contractlint.languages.python.statements import STRING

_OPENING = r"""\b(?P<prefix>(?i:[ft]r?|r[ft]))(?P<quote>\"\"\"|'''|["'])"""
_SKIPPED = rf"{STRING}|#[^\n]*"
_SIGN = re.compile(r"""[fFtT][rR]?["']|(?:def|class)\s+\w+\s*\[|type[ \t]+\w+[ \t]*[=\[]|except [\w.]+, """)
_NEWER = re.compile(
    rf"{_OPENING}|{_SKIPPED}|\b(?:def|class)\s+\w+\s*(?P<generic>\[)"
    r"|(?:^|(?<=[;:]))[ \t]*(?P<alias>type[ \t]+(?!(?:and|or|in|if|is|else|for|not)\b)\w+[ \t]*)(?=[=\[])"
    r"|\bexcept (?P<first>[\w.]+), (?P<others>[\w.]+(?:, [\w.]+)*)(?=:)",
    re.S | re.M,
)
_IN_CODE = re.compile(rf"{_OPENING}|{_SKIPPED}|[=!<>]=|[][(){{}}!:=]", re.S)
_IN_TEXT = re.compile(r"""\\N\{[\w -]*\}|\\[^{}]|[{}"'\n]""")
_IN_RAW_TEXT = re.compile(r"""\\[^{}]|[{}"'\n]""")
_OPTIONS = re.compile(r"(=\s*)?(?:!([rsa])\s*)?([:}])")
_STARS = re.compile(r"(?:^|(?<=[,=]))\s*\*+")
_EQUALS = re.compile(r"[ \t]*=")


class Hole(Struct, frozen=True):
    """An expression in an f-string."""

    start: int
    end: int
    function: str
    """The builtin that its value goes through, if any."""


class FormattedString(Struct, frozen=True):
    start: int
    end: int
    prefix: str
    parts: tuple[str | Hole, ...]
    """A text is as it is written, with its escapes."""


class Masked:
    """It raises `SyntaxError` for a string or a bracket that does not end."""

    def __init__(self, code: str) -> None:
        self.strings: list[FormattedString] = []
        self.type_parameters: tuple[int, str] | None = None
        """The first list of them, without its brackets and stars, and where it starts."""
        self._code = code
        kept: list[str] = []
        done = offset = 0
        while (offset or _SIGN.search(code)) and (found := _NEWER.search(code, offset)):
            offset = found.end()
            if found.lastgroup:
                start, mask = self._mask(found)
                kept += (code[done:start], mask)
                done = offset = start + len(mask)
        self.code = "".join((*kept, code[done:]))

    def _mask(self, found: re.Match[str]) -> tuple[int, str]:
        """Where the replacement starts, and its text."""
        if found["quote"]:
            self.strings.append(string := self._string(found))
            return string.start, f"u'{' ' * (string.end - string.start - 3)}'"
        if found["generic"]:
            start = found.start("generic")
            return start, " " * (self._after_type_parameters(start) - start)
        if found["alias"]:
            start, end = found.span("alias")
            equals = _EQUALS.match(self._code, self._after_type_parameters(end))
            if equals is None:
                raise SyntaxError
            return start, "_".ljust(equals.end() - start - 1) + ":"
        return found.start(), f"except({found['first']},{found['others']})"

    def _after_type_parameters(self, start: int) -> int:
        if self._code[start] != "[":
            return start
        end = self._next_of("]", start + 1)
        listed = _STARS.sub(lambda stars: stars[0].replace("*", " "), self._code[start + 1 : end])
        self.type_parameters = self.type_parameters or (start + 1, listed)
        return end + 1

    def _next_of(self, signs: str, offset: int) -> int:
        """Where the first of the signs stands outside brackets and strings."""
        depth = 0
        while found := _IN_CODE.search(self._code, offset):
            offset = self._string(found).end if found["quote"] else found.end()
            if len(sign := found[0]) == 1:
                if depth == 0 and sign in signs:
                    return found.start()
                depth += (sign in "([{") - (sign in ")]}")
        raise SyntaxError

    def _string(self, opening: re.Match[str]) -> FormattedString:
        prefix = opening["prefix"].lower()
        parts, end = self._parts(opening.end(), opening["quote"], _IN_RAW_TEXT if "r" in prefix else _IN_TEXT)
        return FormattedString(opening.start(), end, prefix, tuple(filter(None, parts)))

    def _parts(self, start: int, closing: str, marks: re.Pattern[str]) -> tuple[list[str | Hole], int]:
        """Those of a string, or of the format of a hole, which a brace closes. Then where that ends."""
        code, offset = self._code, start
        parts: list[str | Hole] = []
        while found := marks.search(code, offset):
            at, offset = found.span()
            if code.startswith(closing, at):
                return [*parts, code[start:at]], at + len(closing)
            if code.startswith(("{{", "}}"), at) and closing != "}":
                offset += 1
            elif found[0] == "{":
                end = self._next_of("}!:=", offset)
                options = _OPTIONS.match(code, end)
                if options is None or not code[offset:end].strip():
                    break
                is_formatted = options[1] or options[3] == ":"
                function = "format" if is_formatted else "repr" if options[2] in ("r", "a") else ""
                parts += (code[start:at], Hole(offset, end, function))
                start = offset = (
                    self._parts(options.end(), "}", marks)[1] if options[3] == ":" else options.end()
                )
            elif found[0] == "}" or (found[0] == "\n" and closing in "\"'"):
                break
        raise SyntaxError
