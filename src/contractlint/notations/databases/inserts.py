"""`as: inserts`: the constants that code stores in a column, through calls that name the table."""

import re
from collections.abc import Iterator

from contractlint.core.errors import Unresolved
from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import call_sites, frames_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Literal, Record, Site, alternatives, items_of
from contractlint.ir import form
from contractlint.languages.table import language_of, open_module
from contractlint.notations.databases.rows import Column, Table, listed_strings
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import require_file
from contractlint.notations.values import value_list
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded

_SHARE_OF_COLUMNS = 0.75
_VERBS = "create|insert|upsert|add|save"
_LONGEST_CALLEE = 200


def read(project: Project, reference: Reference) -> Found:
    require_file(project, reference.path)
    table, _, column = reference.fragment.rpartition(".")
    if not table or not language_of(reference.path):
        raise Unresolved("`as: inserts` takes a file of code and a column, as in `seed.ts#jobs.state`")
    rows = inserted_rows(project, reference.path, table)
    values = [constant for row in rows for constant in constants_in(row, column)]
    if not values:
        raise Unresolved(f"{reference.path} inserts no constant into `{reference.fragment}`")
    return Found(value_list(f"what {reference.path} inserts", values[0].span, values))


def _noun_pattern(table: str) -> str:
    """Matches the table's name in lower case, in the singular or the plural."""
    words = re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", table.rpartition(".")[2])
    return "_?".join(re.sub(r"(?:ies|e?s|y)$", "", word).lower() + "(?:y|ies|e?s?)" for word in words)


def _insert_pattern(table: str) -> re.Pattern[str]:
    """Matches the start of `createJob(`, `insert(jobs).values(` and `job.create(`."""
    noun = _noun_pattern(table)
    named_after = rf"(?:{_VERBS})(?:_?{noun}|\({noun}\)\s*\.values)"
    return re.compile(rf"(?:{named_after}|\b{noun}(?:\.objects)?\.(?:{_VERBS})(?:Many)?)\(", re.I)


def inserted_constants(
    project: Project, code: list[str], table: Table, column: Column
) -> Iterator[tuple[str, dict[str, Const]]]:
    """For each file that has one of a column's values, those in its rows. Most keys of a row are columns."""
    columns = set(map(folded, table.columns))
    quoted = (f"{mark}{value}{mark}" for value in listed_strings(column.shape) for mark in "'\"")
    for path in files_holding(project, files_holding(project, code, column.name), *quoted):
        values: dict[str, Const] = {}
        for row in inserted_rows(project, path, table.name):
            keys = set(map(folded, contents_of(row).entries))
            if len(keys & columns) >= max(_SHARE_OF_COLUMNS * len(keys), 2):
                values |= {str(constant.value): constant for constant in constants_in(row, column.name)}
        yield path, values


def inserted_rows(project: Project, path: str, table: str) -> Iterator[Record]:
    pattern, source = _insert_pattern(table), project.source(path)
    # Each column of the table asks.
    if not compute_once_on(source, pattern.pattern, lambda: _has_insert(source.text.lower(), table), bool):
        return

    def is_insert(call: form.Call) -> bool:
        callee = f"{call.callee.span.text[-_LONGEST_CALLEE:]}("
        return any(found.end() == len(callee) for found in pattern.finditer(callee))

    for frame in frames_mentioning(project.service(Tracer), open_module(project, path), pattern):
        for site in call_sites(frame, is_insert):
            yield from _records(site)


def _has_insert(text: str, table: str) -> bool:
    """The whole pattern is slow to search with, so it is tried only where a call may name the table."""
    pattern = _insert_pattern(table)
    nouns = re.finditer(rf"{_noun_pattern(table)}(?=\(|\)\s*\.|\.(?:objects|{_VERBS}))", text)
    return any(
        pattern.search(text, noun.start() - len("insert("), noun.end() + _LONGEST_CALLEE) for noun in nouns
    )


def constants_in(row: Record, column: str) -> Iterator[Const]:
    """What is known only at run time is left out."""
    for name, entry in contents_of(row).entries.items():
        for value in alternatives(entry.value) if folded(name) == folded(column) else ():
            if isinstance(value, Literal) and isinstance(value.value, str):
                yield Const(value.span, value.value)


def _records(site: Site) -> Iterator[Record]:
    """Rows may come alone, in a list, under `data`, or as keyword arguments."""
    for argument in (*site.positional, site.keywords):
        for given in (*alternatives(argument), *items_of(argument)):
            if isinstance(given, Record):
                yield given
                inner = contents_of(given).entries.get("data")
                rows = alternatives(inner.value) if inner else []
                yield from (row for row in rows if isinstance(row, Record))
