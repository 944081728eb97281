"""What a database holds, against what code stores in it: a model, an enum, or the constants of an insert."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import CONTAINED, Inventory
from contractlint.audit.pairs import MOST_IN_COMMON
from contractlint.audit.usage import Usage
from contractlint.config.options import DeclarationOptions, Role
from contractlint.contracts.contract import compare_sides
from contractlint.contracts.namesakes import name_words, stem
from contractlint.contracts.sides import Side, read_side
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.evaluate.origins.search import callee_name
from contractlint.ir import form
from contractlint.notations.databases.catalog import sql_schemas, tables_at
from contractlint.notations.databases.rows import Column, Table
from contractlint.notations.databases.writes import stored_constants
from contractlint.notations.table import ORMS
from contractlint.notations.values import value_list
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const, Shape
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot

_INSERTS = frozenset({"create", "insert", "upsert", "add", "save"})
_MOST_MISSING = 0.05
"""Where the migrations lack more of the models' columns, the database is kept up in some other way."""
_Judged = Iterator[tuple[Finding, Effect]]


class Stored(Struct):
    """A table, and the file or folder that declares it."""

    path: str
    fragment: str
    table: Table


def find(inventory: Inventory) -> _Judged:
    schemas = sql_schemas(inventory.project, inventory.product)
    stored = [found for path in schemas for found in _tables(inventory, path)]
    if not stored:
        return
    judge = _Judge(inventory, schemas)
    signs = (sign for orm in ORMS if orm.module != "django" for sign in orm.signs)
    paths = [path for path in inventory.files if path.endswith(".prisma")]
    paths += files_holding(inventory.project, inventory.code, *signs)
    models = {model.table: model for path in paths for model in _tables(inventory, path)}
    for schema in schemas:
        own = [found for found in stored if found.path == schema]
        yield from judge.models(schema, _matched(list(models.values()), own, schemas))
        for found in own:
            for column in found.table.columns.values():
                if len(_values(column.shape)) > 1:
                    with suppress(*CONTAINED):
                        yield from judge.enums(found, column)
                        yield from judge.inserts(found, column)


class _Judge:
    def __init__(self, inventory: Inventory, schemas: list[str]) -> None:
        self._inventory, self._project = inventory, inventory.project
        inside = tuple(f"{path}/" for path in schemas)
        candidates = [*inventory.code, *(path for path in inventory.product if path.endswith(".sql"))]
        outside = [path for path in candidates if not f"{path}/".startswith(inside)]
        self._other_sql = files_holding(self._project, outside, "ALTER T", "alter table", "CREATE TABLE")
        self._reported: set[tuple[str, str]] = set()
        self._guarded: set[frozenset[Span]] = set()

    def models(self, schema: str, pairs: list[tuple[Stored, Stored]]) -> _Judged:
        """A model asks for a column, or writes a value, that its migrations never add."""
        lacking: list[tuple[Stored, Stored, list[Const]]] = []
        for model, found in pairs:
            columns = {folded(name): column for name, column in found.table.stored_columns().items()}
            wanted = model.table.stored_columns()
            absent = [
                Const(column.span, name) for name, column in wanted.items() if folded(name) not in columns
            ]
            lacking += [(model, found, absent)] if absent and not found.table.gap else []
            for name, column in wanted.items():
                if twin := columns.get(folded(name)):
                    values = _values(column.stored_shape or column.shape)
                    yield from self._refused(f"{model.fragment}.{column.name}", values, found, twin)
                    if values and values.keys() == _values(column.shape).keys() and _values(twin.shape):
                        self._guard(f"{model.path}#{model.fragment}.{column.name}", found, twin)
        total = sum(len(model.table.columns) for model, _ in pairs)
        is_kept_up = sum(len(absent) for *_, absent in lacking) <= max(_MOST_MISSING * total, 1)
        for model, found, absent in lacking:
            is_sure = is_kept_up and not any(
                self._is_added_elsewhere(str(name.value).rpartition(".")[2]) for name in absent
            )
            present = [Const(found.table.span, name) for name in found.table.stored_columns()]
            sides = {model.fragment: absent, f"{schema}#{found.fragment}": present}
            yield from _compared(model.fragment, sides, Effect.FIELD, is_sure=is_sure)
        if pairs and is_kept_up:
            self._guard_columns(schema, pairs)

    def enums(self, found: Stored, column: Column) -> _Judged:
        """The enum is named after the column, or is the type of that field in the table's namesake."""
        allowed, inventory = _values(column.shape), self._inventory
        table, own = name_words(found.table.name), "".join(name_words(column.name))
        stems = {
            "".join(table) + own,
            "".join(table[-1:]) + own,
            own,
            f"{own}type",
            stem(column.shape.span.text),
        }
        symbols = [symbol for name in sorted(stems) for symbol in inventory.by_stem.get(name, ())]
        entries = [
            entry for symbol in symbols if (entry := inventory.entry(symbol.at)) and entry.form == "values"
        ]
        references = [(entry.at, entry) for entry in entries]
        for symbol in inventory.by_stem.get("".join(table), ()):
            entry = inventory.entry(symbol.at)
            if entry and entry.form == "record" and (field := entry.members.get(folded(column.name))):
                references.append((f"{entry.at}.{field}", entry))
        # A client reaches the database only through its server, which may convert what it is sent.
        package = inventory.home_of(f"{found.path}/any.py").package
        candidates = {}
        for at, entry in references:
            if (
                entry.home.language
                and entry.home.package == package
                and inventory.service(Usage).is_used(entry)
            ):
                slot = read_side(self._project, DeclarationOptions(at=at)).meant
                values = _values(slot.shape) if isinstance(slot, Slot) else {}
                if len(values.keys() & allowed) >= max(MOST_IN_COMMON * max(len(values), len(allowed)), 2):
                    candidates[at] = values
        if candidates:
            at = min(candidates, key=lambda at: len(candidates[at].keys() ^ allowed))
            yield from self._refused(at.partition("#")[2], candidates[at], found, column)
            self._guard(at, found, column)

    def inserts(self, found: Stored, column: Column) -> _Judged:
        """A call that names the table is given a row, and only some of its constants are allowed."""
        table = name_words(found.table.name)

        def is_insert(call: form.Call) -> bool:
            callee = name_words(re.sub(r"\W+", "_", call.callee.span.text[-200:]))
            verbs = name_words(callee_name(call)) if callee_name(call) != "values" else callee
            return "".join(table) in "".join(callee) and not _INSERTS.isdisjoint(verbs)

        allowed = _values(column.shape)
        paths = files_holding(self._project, self._inventory.code, table[-1], table[-1].title())
        paths = files_holding(
            self._project, paths, *(f"{mark}{value}{mark}" for value in allowed for mark in "'\"")
        )
        columns, verb = (
            set(map(folded, found.table.columns)),
            re.compile(
                rf"(?i)(?:{'|'.join(_INSERTS)})\W?{table[0]}|{table[-1]}s?\W*(?:create|insert|upsert)"
            ),
        )
        for path in (path for path in paths if verb.search(self._project.source(path).text)):
            constants = stored_constants(self._project, path, column.name, columns, is_insert)
            values = {str(constant.value): constant for constant in constants}
            if not values.keys().isdisjoint(allowed):
                yield from self._refused(f"the insert in {posixpath.basename(path)}", values, found, column)

    def _refused(self, writer: str, values: dict[str, Const], found: Stored, column: Column) -> _Judged:
        allowed, name = _values(column.shape), f"{found.fragment}.{column.name}"
        refused = [
            const
            for value, const in values.items()
            if value not in allowed and (name, value) not in self._reported
        ]
        self._inventory.counts["columns"] += bool(allowed and values)
        if allowed and refused:
            self._reported |= {(name, str(const.value)) for const in refused}
            is_sure = not any(self._is_added_elsewhere(f"'{const.value}'") for const in refused)
            sides = {writer: refused, f"the column {name}": list(allowed.values())}
            yield from _compared(name, sides, Effect.VALUE, is_sure=is_sure)

    def _is_added_elsewhere(self, text: str) -> bool:
        """Code that runs at start-up may change the schema too."""
        statement = re.compile(rf"(?:alter|create)\s+(?:table|type)\b[^;`]*{re.escape(text)}", re.I)
        return any(statement.search(self._project.source(path).text) for path in self._other_sql)

    def _guard(self, at: str, found: Stored, column: Column) -> None:
        name = f"{found.fragment}.{column.name}"
        stored = DeclarationOptions(at=f"{found.path}#{name}", side="consumer")
        # Many columns may have one enum type.
        if (places := frozenset(value.span for value in _values(column.shape).values())) not in self._guarded:
            self._guarded.add(places)
            self._inventory.contracts.append((name, [DeclarationOptions(at=at, side="producer"), stored]))

    def _guard_columns(self, schema: str, pairs: list[tuple[Stored, Stored]]) -> None:
        paths = sorted({model.path for model, _ in pairs})
        glob = posixpath.join(posixpath.commonpath(paths), f"**/*{posixpath.splitext(paths[0])[1]}")
        models = DeclarationOptions(at=glob if paths[1:] else paths[0], as_="columns", side="producer")
        stored = DeclarationOptions(at=schema, as_="columns", side="consumer")
        sides = [
            read_side(self._project, options, index=index) for index, options in enumerate((models, stored))
        ]
        if not compare_sides(sides):
            self._inventory.contracts.append(("models-match-migrations", [models, stored]))


def _tables(inventory: Inventory, path: str) -> list[Stored]:
    try:
        return [Stored(path, *named) for named in tables_at(inventory.project, path).items()]
    except CONTAINED:
        inventory.counts["unreadable"] += 1
        return []


def _matched(models: list[Stored], stored: list[Stored], schemas: list[str]) -> list[tuple[Stored, Stored]]:
    """A model belongs to the nearest migrations. Of one for each dialect, the most alike counts."""
    by_name = {folded(found.table.name): found for found in stored}
    best: dict[Table, tuple[float, Stored, Stored]] = {}
    for model in models:
        found = by_name.get(folded(model.table.stored_name))
        nearness = {schema: len(posixpath.commonpath([schema, model.path])) for schema in schemas}
        if found and nearness[found.path] == max(nearness.values()):
            ours, theirs = (set(map(folded, one.table.stored_columns())) for one in (model, found))
            share = len(ours & theirs) / len(ours | theirs) if ours else 0
            if share >= best.get(found.table, (MOST_IN_COMMON,))[0]:
                best[found.table] = share, model, found
    return [(model, found) for _, model, found in best.values()]


def _values(shape: Shape) -> dict[str, Const]:
    """Empty unless it lists its strings."""
    normal = normalize(shape)
    return (
        {} if normal.open else {one.value: one for one in normal.shapes(Const) if isinstance(one.value, str)}
    )


def _compared(rule: str, lists: dict[str, list[Const]], effect: Effect, *, is_sure: bool) -> _Judged:
    """The first list is written, and the second is what the database takes."""
    sides = []
    for index, (name, values) in enumerate(lists.items()):
        declaration = value_list(name, values[0].span, values)
        slot, options = Slot(declaration.reads, declaration.span), DeclarationOptions(at=name)
        role: Role = "consumer" if index else "producer"
        sides.append(Side(name, options, declaration, slot, slot, role=role, index=index))
    for finding in compare_sides(sides):
        yield replace(finding, rule=rule, severity="error" if is_sure else "warning"), effect
