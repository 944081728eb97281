"""The headings and tables of a Markdown file."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.languages.comments import without_comments
from contractlint.project.checkout import Project

_CODE = r"(?<!`)(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
_INLINE = re.compile(
    rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|{_CODE}|\[\^\w+\]"
    r"|!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*+\])*+)\](?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
    r"|<(?P<address>[a-z]+://[^>\s]++)>|(?P<tag></?(?:a|b|i|em|strong|code|kbd|span|br|sup|sub)\b[^<>]*+>)"
    r"|(?<![\w/*])(?P<mark>\*{1,3}|_{1,3}|~~)(?P<stressed>[^\s*_~](?:.{0,500}?\S)??)(?P=mark)(?![\w*])|&#?\w+;"
)
_CODE_SPANS = re.compile(rf"\\.|{_CODE}")
_PIPE = re.compile(r"\\.|(?P<pipe>\|)")
_PIPE_OUTSIDE_CODE = re.compile(rf"\\.|{_CODE}|(?P<pipe>\|)")
_FRONT_MATTER = re.compile(r"---\n(?=[\w#]).*?\n---$", re.DOTALL | re.MULTILINE)
_LINE = re.compile(r"^[ \t>]*+((?:.*\S)?)", re.MULTILINE)
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_HEADING = re.compile(r"(#{1,6})[ \t]++(.*?)(?:[ \t]+#+|[ \t]*\{#[\w-]+\})?")
_UNDERLINE = re.compile(r"=+|-{2,}")
_DELIMITER = re.compile(r"(?=.*\|)\|?(?:\s*+:?-++:?\s*+(?:\||$))++")
_NO_VALUE = ("", "-", "\N{EN DASH}", "\N{EM DASH}")


class Cell(Struct, frozen=True):
    span: Span
    spelling: str

    @property
    def text(self) -> str:
        return plain_text(self.spelling)

    @property
    def values(self) -> list[tuple[str, Span]]:
        """Each code span, since the words around those are remarks; without any, the whole text."""
        source, start = self.span.source, self.span.start
        spans = [
            (plain_text(found[0]), source.span(start + found.start("code"), start + found.end("code")))
            for found in _CODE_SPANS.finditer(self.spelling)
            if found["code"]
        ]
        return spans or ([] if self.text in _NO_VALUE else [(self.text, self.span)])


class Table:
    def __init__(self, lines: list[Cell]) -> None:
        self.span = lines[0].span
        self.header = _cells(lines[0], _PIPE)
        self._lines = lines

    def require_header(self) -> None:
        rule = self._lines[min(1, len(self._lines) - 1)]
        if not _DELIMITER.fullmatch(rule.spelling):
            raise Unreadable("this table lacks a row such as `| --- | --- |` under its header", rule.span)
        self._require_width(rule, len(_cells(rule, _PIPE)), len(self.header))

    def columns(self, *indexes: int) -> Iterator[list[Cell]]:
        """These cells of each row. A row may leave out cells at its end, if they are not asked for."""
        self.require_header()
        for line in self._lines[2:]:
            cells = _cells(line, _PIPE)
            if len(cells) > len(self.header):
                cells = _cells(line, _PIPE_OUTSIDE_CODE)
            self._require_width(line, len(cells), max(indexes) + 1)
            yield [cells[index] for index in indexes]

    def sample(self) -> list[list[str]]:
        """The texts of each column, whether or not the table is well formed."""
        rows = [_cells(line, _PIPE) for line in self._lines[1:] if not _DELIMITER.fullmatch(line.spelling)]
        return [[row[index].text for row in rows if index < len(row)] for index in range(len(self.header))]

    def _require_width(self, line: Cell, width: int, least: int) -> None:
        if not least <= width <= len(self.header):
            message = (
                f"this row has {width} cell{'s' * (width != 1)}, and the table's header {len(self.header)}"
            )
            raise Unreadable(message, line.span, r"Inside a cell, write `|` as `\|`.")


class Section(Struct):
    title: str
    anchor: str
    """As in a link to it: `routes`, and `routes-1` for the next of that title."""
    level: int
    span: Span
    own_tables: list[Table] = []
    tables: list[Table] = []
    """Those under deeper headings too."""


def load_sections(project: Project, path: str) -> list[Section]:
    """The whole file, then each heading's part of it."""
    loaded = project.service(_loaded)
    if path not in loaded:
        loaded[path] = _sections(project.source(path))
    return loaded[path]


def plain_text(spelling: str) -> str:
    """Without the marks of code spans, links, emphasis and escapes."""
    return _INLINE.sub(_unwrap, spelling).strip()


def fold(title: str) -> str:
    return " ".join(title.replace("`", "").casefold().split())


def _loaded(_: Project) -> dict[str, list[Section]]:
    return {}


def _unwrap(found: re.Match[str]) -> str:
    if found["code"]:
        return found["code"].replace("\\|", "|").strip()
    if inner := found["label"] or found["stressed"]:
        return plain_text(inner)
    if found[0].startswith("&"):
        return html.unescape(found[0])
    return found["escaped"] or found["address"] or " " * found[0].startswith("<br")


def _cells(line: Cell, separators: re.Pattern[str]) -> list[Cell]:
    text = line.spelling
    pipes = [found.start() for found in separators.finditer(text) if found["pipe"]]
    cells = []
    for before, after in zip([-1, *pipes], [*pipes, len(text)], strict=True):
        if after > 0 and before < len(text) - 1:
            inside = text[before + 1 : after]
            start = line.span.start + after - len(inside.lstrip())
            cells.append(Cell(line.span.source.span(start, start + len(inside.strip())), inside.strip()))
    return cells


def _prose_lines(source: Source) -> list[Cell]:
    """Each line without its margin; those of code blocks and front matter are empty."""
    text = without_comments(source)
    front = _FRONT_MATTER.match(text)
    lines = []
    fence = ""
    for line in _LINE.finditer(text, front.end() if front else 0):
        marker = _FENCE.match(line[1])
        lines.append(Cell(source.span(*line.span(1)), "" if fence or marker else line[1]))
        if marker and not fence:
            fence = marker[0]
        elif marker and marker[0] == line[1] and marker[0].startswith(fence):
            fence = ""
    return [*lines, Cell(source.span(len(text)), "")]


def _sections(source: Source) -> list[Section]:
    sections = [Section(source.path, "", 0, source.span(0, len(source.text)))]
    enclosing = sections[:]
    anchors: Counter[str] = Counter()
    lines = _prose_lines(source)
    index = 0
    while index < len(lines) - 1:
        line, following = lines[index], lines[index + 1].spelling
        index += 1
        if heading := _HEADING.fullmatch(" ".join(line.spelling.split())):
            level, title = len(heading[1]), plain_text(heading[2])
        elif line.spelling.startswith("|") or ("|" in line.spelling and _DELIMITER.fullmatch(following)):
            first = index - 1
            while "|" in lines[index].spelling and not lines[index].spelling.startswith(("# ", "##")):
                index += 1
            enclosing[-1].own_tables.append(table := Table(lines[first:index]))
            for section in enclosing:
                section.tables.append(table)
            continue
        elif line.spelling[:2] not in ("", "- ", "* ") and _UNDERLINE.fullmatch(following):
            level, title = 1 + following.startswith("-"), line.text
        else:
            continue
        while enclosing[-1].level >= level:
            ended = enclosing.pop()
            ended.span = source.span(ended.span.start, line.span.start)
        slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{anchors[slug]}" if anchors[slug] else slug
        anchors[slug] += 1
        sections.append(Section(title, anchor, level, source.span(line.span.start, len(source.text))))
        enclosing.append(sections[-1])
    return sections
