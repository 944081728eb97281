"""Which files of a folder of migrations run forwards, and in what order."""

import posixpath
import re
from functools import cache
from typing import Any

from contractlint.core.errors import Unresolved
from contractlint.core.source import Source
from contractlint.languages.python.validity import require_valid_python
from contractlint.languages.table import language_of, open_module
from contractlint.notations.databases.catalog import DIALECT_FOLDER, MIGRATION_SUFFIXES
from contractlint.notations.databases.sql.alembic.revisions import (
    dialect_of_revisions,
    in_order,
    is_revision,
    require_parents,
)
from contractlint.notations.databases.sql.parsed_files import ParsedFiles
from contractlint.notations.databases.sql.scripts import dialect_named
from contractlint.notations.databases.sql.tokens import DialectName, Script
from contractlint.notations.table import files_below
from contractlint.project.checkout import Project

_Embedded = tuple[str, int, int, str, bool, str, DialectName | None]
"""A script within a file of code, as plain data."""
_KEPT: Any = list[_Embedded] | None
_VERSION = re.compile(r"(?:[vVbBmM]|migration[-_]?)?([0-9]{1,30}(?:[._-][0-9]{1,30}(?![a-zA-Z0-9]))*)")
_DATE = re.compile(r"20[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9]")
_SIDE_FOLDERS = re.compile(
    r"_*(?:down|undo|revert|rollbacks?|verify|old|archived?|legacy|backups?|tests?|meta|snapshots?)_*", re.I
)
_DOWN_FILE = re.compile(r"(?:^|\.)(?:down|undo|rollback|revert|err)\.|^U[0-9][0-9._]*__")
_DOWN_ENDING = re.compile(r"([-_]+)(?:down|undo|rollback|revert)(?=\.sql$)", re.I)


def scripts_in(project: Project, path: str, parsed: ParsedFiles) -> tuple[list[Script], DialectName | None]:
    """Of one file, or of all the forward migrations in a folder. Alembic's also tell their database."""
    is_file = project.is_file(path)
    code = [path] * path.endswith(".py") if is_file else files_below(project, path, (".py",))
    revisions = [
        file for file in code if is_revision(project.source(file).text) and not _lies_aside(file, path)
    ]
    dialect = dialect_named(path) or dialect_of_revisions(project, revisions) if revisions else None
    if not is_file:
        require_parents(project, revisions)
    scripts: list[Script] = []
    for file in in_order(project, revisions) or ([path] if is_file else forward_files(project, path)):
        source = project.source(file)
        if language_of(file):
            scripts += _scripts_in_code(project, source, parsed, dialect)
        else:
            scripts.append(Script(source.text, source.span(0, len(source.text))))
    return scripts, dialect


def _lies_aside(file: str, folder: str) -> bool:
    return any(map(_SIDE_FOLDERS.fullmatch, posixpath.relpath(file, folder or ".").split("/")[:-1]))


def _scripts_in_code(
    project: Project, source: Source, parsed: ParsedFiles, alembic: DialectName | None
) -> list[Script]:
    """What rests on other files as well is not kept, and is found anew in each run."""

    @cache
    def find() -> tuple[list[Script], bool]:
        from contractlint.notations.databases.sql.embedded import scripts_in_code

        if source.path.endswith(".py"):
            require_valid_python(source)
        if alembic:
            from contractlint.notations.databases.sql.alembic.upgrades import scripts_in_revision

            return scripts_in_revision(project, source.path, alembic)
        scripts, is_self_contained = scripts_in_code(project, source.path)
        if damage := open_module(project, source.path).syntax_error_over(len(source.text)):
            reason = "this is a syntax error, or syntax that is not supported"
            scripts.append(Script(source.text, damage, reason))
        return scripts, is_self_contained

    def as_data() -> list[_Embedded] | None:
        scripts, is_self_contained = find()
        rows = [
            (
                one.text,
                one.span.start,
                one.span.end,
                one.why_unread,
                one.is_filled_in,
                one.context,
                one.dialect,
            )
            for one in scripts
        ]
        return rows if is_self_contained else None

    kept = parsed.result(
        f"Alembic on {alembic}" if alembic else posixpath.splitext(source.path)[1],
        source.text,
        _KEPT,
        as_data,
    )
    if kept is None:
        return find()[0]
    return [Script(row[0], source.span(row[1], row[2]), *row[3:]) for row in kept]


def forward_files(project: Project, folder: str) -> list[str]:
    paths = {
        posixpath.relpath(path, folder or "."): path
        for path in files_below(project, folder, MIGRATION_SUFFIXES)
    }
    names = [name for name in paths if _runs_forwards(name, paths)]
    _require_one_dialect(folder, names)
    plan = _planned_order(project, folder)
    names.sort(key=lambda name: (plan.get(posixpath.basename(name), 0), _order(name)))
    return [paths[name] for name in names]


def is_versioned(name: str) -> bool:
    return _VERSION.match(name) is not None


def _runs_forwards(name: str, known: dict[str, str]) -> bool:
    *folders, file = name.split("/")
    if any(map(_SIDE_FOLDERS.fullmatch, folders)) or _DOWN_FILE.search(file):
        return False
    if language_of(file):
        # Other code in the folder only runs or tests the migrations.
        is_test = re.search(r"[._](?:test|spec|d)\.", file)
        return any(map(is_versioned, (*folders, file))) and not is_test
    # `0007_scale_down.sql` undoes nothing, so such an ending counts only beside the file that it undoes.
    if ending := _DOWN_ENDING.search(name):
        stem, separator = name[: ending.start()], ending[1]
        return f"{stem}.sql" not in known and f"{stem}{separator}up.sql" not in known
    return True


def _require_one_dialect(folder: str, names: list[str]) -> None:
    tops = sorted({name.partition("/")[0] for name in names if "/" in name})
    rivals = [top for top in tops if DIALECT_FOLDER.fullmatch(top)]
    if len(rivals) > 1:
        listed = ", ".join(f"`{posixpath.join(folder, top)}`" for top in rivals)
        raise Unresolved(f"{folder} has migrations for several databases; name one of {listed}")


def _planned_order(project: Project, folder: str) -> dict[str, int]:
    """Sqitch lists its changes in a plan, and their names have no number."""
    for home in (folder, posixpath.dirname(folder)):
        if project.is_file(plan := posixpath.join(home, "sqitch.plan").removeprefix("./")):
            changes = re.findall(r"^\w\S*", project.source(plan).text, re.M)
            return {f"{posixpath.basename(change)}.sql": place for place, change in enumerate(changes)}
    return {}


def _order(name: str) -> tuple[object, ...]:
    """By version, where 10 follows 9. Flyway's repeatable files come last, and any others first."""
    parts = name.split("/")
    found = [match[1] for part in parts if (match := _VERSION.match(part))]
    numbers = [int(number) for version in found for number in re.split(r"[._-]", version)]
    if found and re.match(r"[0-9]{4}[-_][0-9]{2}[-_][0-9]{2}", found[0]):
        # A date with dashes is ordered among those that have none.
        numbers = [int(re.sub(r"[._-]", "", found[0]).ljust(14, "0")[:14]), *numbers]
    elif found and _DATE.match(found[0]):
        # Some stamps stop at the day or the minute.
        numbers[0] = int(str(numbers[0]).ljust(14, "0")[:14])
    words = [word.zfill(20) if word.isdigit() else word for word in re.split(r"([0-9]+)", name)]
    return parts[-1].startswith("R__"), numbers, words
