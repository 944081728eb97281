"""The SQL that the `upgrade` of one revision runs, through `op` or as text."""

import re
import sys
from collections.abc import Iterable

from contractlint.evaluate.origins.queries import closures, is_from_under, only, spellings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Given, Origin, Result, Site, alternatives
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.notations.databases.sql.alembic.operations import scripts_of
from contractlint.notations.databases.sql.embedded import HOLDS_SQL, Place, Search
from contractlint.notations.databases.sql.tokens import HOLE, DialectName, Script
from contractlint.project.checkout import Project

_RUNNERS = ("execute", "exec_driver_sql", "executescript")
_WRAPPERS = ("text", "DDL", "dedent")
_METHODS = ("bindparams", "execution_options", "strip")
_LIBRARIES = {"alembic", "sqlalchemy", "sqlmodel", "sqlalchemy_utils", "pgvector", *sys.stdlib_module_names}
_LOADS_TEXT = re.compile(r"\.read(?:_text)?\(")
_IMPORTED = re.compile(r"^\s*(?:from|import)\s+(\w*)", re.M)


def scripts_in_revision(project: Project, path: str, dialect: DialectName) -> tuple[list[Script], bool]:
    """Also tells whether they follow from the text of this file alone."""
    tracer, search = project.service(Tracer), _Upgrade(path, dialect)
    # Alembic's template for several databases looks up a function such as `upgrade_main` by its name.
    is_dispatched = "globals()" in project.source(path).text
    for definition in open_module(project, path).outline():
        is_part = is_dispatched and definition.kind == "function" and "upgrade_" in definition.name
        if definition.name == "upgrade" or is_part:
            search.named(definition.name, definition.form, Place(tracer.frame_of(definition)))
    return search.scripts(), _LIBRARIES.issuperset(_IMPORTED.findall(project.source(path).text))


class _Upgrade(Search):
    """A string counts where it is run, since a file may keep its SQL in constants for both directions."""

    _worth_entering = re.compile(rf"\b(?:alembic|sqlalchemy|op\.)|{HOLDS_SQL.pattern}", re.I)

    def __init__(self, path: str, dialect: DialectName) -> None:
        super().__init__(path)
        self._dialect = dialect

    def _call(self, call: form.Call, place: Place) -> Iterable[form.Form]:
        site = place.frame.site(call)
        if callee_name(call) in _RUNNERS and site.positional and not closures(site.callee):
            self._run(site, place)
        elif (scripts := scripts_of(site, self._dialect)) is not None:
            self._found += ((script, place) for script in scripts)
        else:
            # A function that is passed on, as to `run_sync`, is taken to be called.
            for given in (argument for argument in call.arguments if isinstance(argument, form.Name)):
                self._enter(place.frame.trace(given), Given(()), place)
            return super()._call(call, place)
        return ()

    def _string(self, node: form.Form, place: Place) -> bool:
        return False

    def _imported_string(self, node: form.Form, place: Place) -> None:
        return

    def _run(self, site: Site, place: Place) -> None:
        for text in _texts(site.positional[0]):
            starts = (way[0] for way in spellings(text) if way)
            if not any(isinstance(start, Origin) and not _is_query(start) for start in starts):
                self._add(text, site.span, place)
            elif suspects := _suspects(site.span.source.text):
                reason = "the SQL that this runs is put together in a way that is not followed"
                self._found.append((Script(suspects, site.span, reason), place))


def _suspects(text: str) -> str:
    """A statement that is not known may be any that its file spells out, or any at all if that loads one."""
    if _LOADS_TEXT.search(text):
        return f"alter table {HOLE} {HOLE}; alter type {HOLE}"
    upgrade = re.split(r"(?m)^def downgrade\b", text)[0]
    return upgrade if HOLDS_SQL.search(upgrade) else ""


def _texts(statement: Origin) -> Iterable[Origin]:
    for option in alternatives(statement):
        site = option.site if isinstance(option, Result) else None
        name = callee_name(site.form) if site else ""
        owner = getattr(only(site.callee), "owner", None) if site and name in _METHODS else None
        inner = site.argument(0) if site and name in _WRAPPERS else owner
        yield from _texts(inner) if inner else [option]


def _is_query(statement: Origin) -> bool:
    """SQLAlchemy builds it, as with `table.update()`, and it changes only rows."""
    return is_from_under(statement, "sqlalchemy", "sqlmodel") and not is_from_under(
        statement, "sqlalchemy.schema."
    )
