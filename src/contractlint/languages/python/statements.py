"""Splits Python source into statements without parsing it, so that only the needed ones are parsed."""

import re

from msgspec import Struct

STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|'
    r"'''(?:[^'\\]++|\\.|'(?!''))*+'''|"
    r'"(?:[^"\\\n]++|\\.)*+"|'
    r"'(?:[^'\\\n]++|\\.)*+'"
)
_MARK = re.compile(rf"""(?:[^'"#\\()\[\]{{}}\n;:]++|{STRING}|#[^\n]*+|\\.?|['"]|:=)*+(.|\Z)""", re.S)
_BLANK = re.compile(r"(?:[ \t\f]*+(?:#[^\n]*+)?(?:\n|\Z))*+\f*+([ \t]*+)")
_NEVER_IN_BRACKETS = re.compile(r"[ \t]*+(?:(?:async +)?def |class |import |from [\w.]+ import )")
_COMPOUND = re.compile(r"(?:async[ \t]+)?(class|def|if|elif|else|try|except|finally|with|for|while)\b")
_CODE_LINE = re.compile(r"\n([ \t]*+)[^\s#)\]}]")


class Statement(Struct, eq=False, array_like=True):
    start: int
    end: int
    """The end of its own line; for a compound statement, just after the colon."""
    indent: int
    keyword: str = ""
    """Set for a compound statement."""
    depth: int = 0
    """How deeply its brackets nest."""
    body: "list[Statement]" = []
    decorators: "list[Statement]" = []

    @property
    def whole_start(self) -> int:
        return self.decorators[0].start if self.decorators else self.start

    @property
    def whole_end(self) -> int:
        last = self
        while last.body:
            last = last.body[-1]
        return last.end


def split_statements(text: str) -> list[Statement]:
    """The top-level statements, with the others nested in them by indentation."""
    top = Statement(0, 0, -1)
    open_blocks = [top]
    decorators: list[Statement] = []
    for statement in _lines(text):
        if text[statement.start] == "@":
            decorators.append(statement)
            continue
        if decorators:
            statement.decorators, decorators = decorators, []
        while open_blocks[-1].indent >= statement.indent:
            open_blocks.pop()
        open_blocks[-1].body.append(statement)
        # A line that opens a block in a way not known here, such as `match`, still owns what is under it.
        if statement.keyword or text[statement.end - 1] == ":":
            open_blocks.append(statement)
    return top.body


def _lines(text: str) -> list[Statement]:
    lines: list[Statement] = []
    unclosed: set[int] = set()
    offset = indent = 0
    while offset < len(text):
        blank = _BLANK.match(text, offset)
        assert blank
        if offset == 0 or text[offset - 1] == "\n" or "\n" in blank[0]:
            indent = len(blank[1].expandtabs())
        if blank.end() == len(text):
            break
        line, offset = _line(text, blank.end(), indent, unclosed)
        if line.end > line.start:
            lines.append(line)
        if line.keyword:
            indent += 1
    return lines


def _line(text: str, start: int, indent: int, unclosed: set[int]) -> tuple[Statement, int]:
    """One logical line, and where the next starts. `unclosed` remembers brackets that never close."""
    compound = _COMPOUND.match(text, start)
    keyword = compound[1] if compound else ""
    brackets: list[int] = []
    depth = 0
    for mark in _MARK.finditer(text, start):
        sign, at = mark[1], mark.start(1)
        if sign and sign in "([{":
            brackets.append(at)
            depth = max(depth, len(brackets))
            if at in unclosed:
                break
        elif brackets:
            if _cannot_be_in_brackets(text, sign, at):
                break
            if sign in ")]}":
                if text[brackets[-1]] + sign not in ("()", "[]", "{}"):
                    break
                brackets.pop()
        elif sign == ":":
            if keyword or _ends_line(text, at + 1):
                return Statement(start, at + 1, indent, keyword, depth), at + 1
        elif sign in "\n;":
            return Statement(start, at, indent, keyword, depth), at + 1
    unclosed.update(brackets)
    end = _end_by_indentation(text, start, indent)
    return Statement(start, end, indent, keyword, depth), end + 1


def _end_by_indentation(text: str, start: int, indent: int) -> int:
    """Where a line with a bracket that never closes is taken to end."""
    ends = (line.start() for line in _CODE_LINE.finditer(text, start) if len(line[1].expandtabs()) <= indent)
    return next(ends, len(text))


def _cannot_be_in_brackets(text: str, sign: str, at: int) -> bool:
    return not sign or (sign == "\n" and _NEVER_IN_BRACKETS.match(text, at + 1) is not None)


def _ends_line(text: str, offset: int) -> bool:
    blank = _BLANK.match(text, offset)
    return blank is not None and "\n" in blank[0]
