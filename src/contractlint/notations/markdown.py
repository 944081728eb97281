"""Markdown: `README.md#Routes.Method` is a column of the table under a heading."""

import re

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.notations.markdown_tables import Cell, Section, Table, fold, load_sections
from contractlint.notations.references import Found, Reference
from contractlint.notations.text_lists import text_list
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const


def read(project: Project, reference: Reference) -> Found:
    if reference.as_ == "default":
        raise Unreadable(f"`as: default` needs a function, and {reference.path} is Markdown")
    section, column = _split(project, reference)
    tables = tables_in(section)
    wanted = [(table, index) for table in tables if (index := _column(table, column)) is not None]
    # Tables under deeper headings count only if the section has none of its own with that column.
    wanted = [pair for pair in wanted if pair[0] in section.own_tables] or wanted
    if not wanted:
        for table in tables:
            table.require_header()
        names = list(dict.fromkeys(cell.text for table in tables for cell in table.header))
        hint = suggestion(column, names) or f"; its columns are {', '.join(names)}"
        problem = f"has no column `{column}`" if column else "needs a column, as in `#Heading.Column`"
        raise Unresolved(f"the table under `{section.title}` {problem}{hint}", tables[0].span)
    cells: list[Cell] = [row[0] for table, index in wanted for row in table.columns(index)]
    values = [Const(span, _unquoted(value)) for cell in cells for value, span in cell.values]
    header = wanted[0][0].header[wanted[0][1]]
    if not values:
        raise Unresolved(f"the column `{header.text}` under `{section.title}` is empty", header.span)
    return Found(text_list(f"{section.title}.{header.text}", header.span, values))


def symbols(project: Project, path: str) -> list[str]:
    return [
        f"{section.anchor}.{cell.text}"
        for section in load_sections(project, path)[1:]
        for table in section.own_tables[:1]
        for cell in table.header
        if cell.text
    ]


def symbol_span(project: Project, reference: Reference) -> Span:
    return find_section(project, reference.path, reference.fragment).span


def find_section(project: Project, path: str, name: str) -> Section:
    """By its heading or its link anchor; with no name, the whole file."""
    sections = load_sections(project, path)
    found = _named(sections, name)
    if not found:
        hint = suggestion(name, (section.title for section in sections[1:]), cutoff=0.5)
        raise Unresolved(f"{path} has no heading `{name}`{hint}")
    with_tables = [section for section in found if section.tables] or found
    if len(with_tables) > 1 and name != with_tables[0].anchor:
        anchors = ", ".join(f"`{section.anchor}`" for section in with_tables)
        message = f"{path} has {len(with_tables)} headings `{name}`; name one by its anchor: {anchors}"
        raise Unresolved(message, with_tables[1].span)
    return with_tables[0]


def tables_in(section: Section) -> list[Table]:
    if not section.tables:
        raise Unresolved(f"there is no table under `{section.title}`", section.span)
    return section.tables


def _named(sections: list[Section], name: str) -> list[Section]:
    if not name:
        return sections[:1]
    by_anchor = [section for section in sections[1:] if section.anchor == name]
    return by_anchor or [section for section in sections[1:] if fold(section.title) == fold(name)]


def _split(project: Project, reference: Reference) -> tuple[Section, str]:
    """A heading and a column may both hold dots, so the longest heading that exists wins."""
    fragment = reference.fragment
    sections = load_sections(project, reference.path)
    dots = [found.start() for found in re.finditer(r"\.", fragment)][::-1]
    ends = (end for end in (len(fragment), *dots) if _named(sections, fragment[:end].strip('"')))
    end = next(ends, dots[0] if dots else len(fragment))
    return find_section(project, reference.path, fragment[:end].strip('"')), fragment[end + 1 :].strip('"')


def _column(table: Table, name: str) -> int | None:
    if not name:
        return 0 if len(table.header) == 1 else None
    return next((index for index, cell in enumerate(table.header) if fold(cell.text) == fold(name)), None)


def _unquoted(value: str) -> str:
    """`"user"` is how a document spells the string user."""
    quoted = re.fullmatch(r"""(["'])([^"']*)\1""", value)
    return quoted[2] if quoted else value
