"""Routes in Markdown tables: a column of paths beside one of methods, or one column of `METHOD /path`."""

import re
from collections.abc import Callable, Iterator

from contractlint.notations.markdown import find_section, tables_in
from contractlint.notations.markdown_tables import Cell, Table, fold
from contractlint.notations.references import Reference
from contractlint.notations.routes.model import ANY_METHOD, METHODS, Entry, Route
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown

_METHOD = rf"(?:{'|'.join(METHODS)}|ALL|ANY)\b"
_METHOD_LIST = re.compile(rf"{_METHOD}(?:(?:[\s,/|&]|or\b|and\b)++{_METHOD})*+", re.IGNORECASE)
_PATH = re.compile(r"(?<![^\s,])(?:https?://[^/\s]++)?(/(?:[^\s,{]|\{[^}]*+\})*+)")
_PATH_HEADER = re.compile(r"\b(?:route|path|endpoint|ur[il]|request|operation)s?\b")
_METHOD_HEADER = re.compile(r"\b(?:method|verb)s?\b")


def routes(project: Project, reference: Reference) -> Iterator[Entry]:
    for table in tables_in(find_section(project, reference.path, reference.fragment)):
        yield from _rows(table)


def _rows(table: Table) -> Iterator[Entry]:
    """A table with no column of paths is about something else."""
    columns = table.sample()
    headers = [fold(cell.text) for cell in table.header]
    with_method = [index for index, cells in enumerate(columns) if _most(cells, _starts_route)]
    paths = with_method or [index for index, cells in enumerate(columns) if _most(cells, _PATH.match)]
    methods = [index for index, cells in enumerate(columns) if _most(cells, _METHOD_LIST.fullmatch)]
    named_paths = [index for index, header in enumerate(headers) if _PATH_HEADER.search(header)]
    named_methods = [index for index, header in enumerate(headers) if _METHOD_HEADER.search(header)]
    if named_paths and named_methods and named_paths != named_methods:
        paths, methods = paths or named_paths, methods or named_methods
    if not paths or not (methods or with_method):
        return
    path_column = next((index for index in paths if index in named_paths), paths[0])
    method_column = (
        path_column if with_method else next((i for i in methods if i in named_methods), methods[0])
    )
    above: Cell | None = None
    for method_cell, path_cell in table.columns(method_column, path_column):
        # An empty path repeats the one above; a row with only one of the two, and no route, is a subheading.
        above = path_cell if path_cell.text or with_method else above
        stated = _METHOD_LIST.match(method_cell.text)
        found = _PATH.findall(above.text[stated.end() if stated and with_method else 0 :]) if above else []
        if stated and found and above:
            for method in re.findall(_METHOD, stated[0].upper()):
                yield from (Route(method.replace("ANY", ANY_METHOD), path, above.span) for path in found)
        elif (
            stated or (found and path_cell.text) or (not with_method and method_cell.text and path_cell.text)
        ):
            cell, wanted = (path_cell, "a path that starts with `/`") if stated else (method_cell, "a method")
            yield Unknown(cell.span, f"this row of routes needs {wanted}, and has `{cell.text}`")


def _starts_route(text: str) -> bool:
    stated = _METHOD_LIST.match(text)
    return bool(stated and _PATH.match(text[stated.end() :].lstrip()))


def _most(texts: list[str], test: Callable[[str], object]) -> bool:
    filled = [text for text in texts if text]
    return bool(filled) and 2 * sum(1 for text in filled if test(text)) >= len(filled)
