"""The constants that code stores in a column, through a call that names the table and is given a row."""

import re
from collections.abc import Iterator

from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import call_sites, frames_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Literal, Record, Site, alternatives, items_of
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.notations.databases.rows import Column, Table, listed_strings
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded

_VERBS = "create|insert|upsert|add|save"
_SHARE_OF_COLUMNS = 0.75
"""An object is a row if this many of its keys are columns."""
_FEWEST_COLUMNS = 2


def inserted_constants(
    project: Project, paths: list[str], table: Table, column: Column, table_words: tuple[str, ...]
) -> Iterator[tuple[str, dict[str, Const]]]:
    """For each file that has one of the column's values. `table_words` spell its name in the singular."""
    noun = "_?".join(f"{re.escape(word.removesuffix('y'))}(?:y|ies|e?s)?" for word in table_words)
    # As in `createJob`, `db.insert(jobs).values` and `prisma.job.create`.
    callee = rf"(?:{_VERBS})(?:_?{noun}|\({noun}\)\s*\.values)|\b{noun}(?:\.objects)?\.(?:{_VERBS})(?:Many)?"
    in_text, at_end = re.compile(rf"(?:{callee})\(", re.I), re.compile(rf"(?:{callee})$", re.I)

    def is_insert(call: form.Call) -> bool:
        return at_end.search(call.callee.span.text[-200:]) is not None

    paths = (
        files_holding(project, paths, table_words[-1][:-1], table_words[-1][:-1].title())
        if table_words
        else []
    )
    quoted = [f"{mark}{value}{mark}" for value in listed_strings(column.shape) for mark in "'\""]
    tracer = project.service(Tracer)
    for path in files_holding(project, paths, *quoted):
        if in_text.search(project.source(path).text):
            frames = frames_mentioning(tracer, open_module(project, path), in_text)
            sites = (site for frame in frames for site in call_sites(frame, is_insert))
            constants = (const for site in sites for const in _constants(site, table, column))
            yield path, {str(const.value): const for const in constants}


def _constants(site: Site, table: Table, column: Column) -> Iterator[Const]:
    columns = set(map(folded, table.columns))
    for row in _records(site):
        entries = {folded(name): entry for name, entry in contents_of(row).entries.items()}
        is_row = len(entries.keys() & columns) >= max(_SHARE_OF_COLUMNS * len(entries), _FEWEST_COLUMNS)
        given = entries.get(folded(column.name))
        for value in alternatives(given.value) if given and is_row else ():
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
