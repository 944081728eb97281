"""The constants that code stores in the columns of a table, through an object that it inserts."""

from collections.abc import Callable, Iterator

from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import call_sites, frames_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Literal, Origin, Record, alternatives, items_of
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded

_SHARE_OF_COLUMNS = 0.75
_FEWEST_COLUMNS = 2


def stored_constants(
    project: Project, path: str, column: str, columns: set[str], is_insert: Callable[[form.Call], bool]
) -> Iterator[Const]:
    """An argument is a row if most of its keys are among `columns`, whose names are folded."""
    tracer = project.service(Tracer)
    for frame in frames_mentioning(tracer, open_module(project, path), words([column])):
        for site in call_sites(frame, is_insert):
            for row in _records([*site.positional, site.keywords]):
                entries = {folded(name): entry for name, entry in contents_of(row).entries.items()}
                known = len(entries.keys() & columns)
                if folded(column) in entries and known >= max(
                    _SHARE_OF_COLUMNS * len(entries), _FEWEST_COLUMNS
                ):
                    for value in alternatives(entries[folded(column)].value):
                        if isinstance(value, Literal) and isinstance(value.value, str):
                            yield Const(value.span, value.value)


def _records(arguments: list[Origin]) -> Iterator[Record]:
    """Rows may come alone, in a list, or under `data`."""
    for argument in arguments:
        for given in (*alternatives(argument), *items_of(argument)):
            if isinstance(given, Record):
                yield given
                inner = contents_of(given).entries.get("data")
                yield from (
                    row for row in alternatives(inner.value if inner else None) if isinstance(row, Record)
                )
