"""What a database holds, against what code stores in it: a model, an enum, or the constants of an insert."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.audit.usage import Usage
from contractlint.config.options import DeclarationOptions, Reading, Role
from contractlint.contracts.contract import compare_sides, sides_agree
from contractlint.contracts.sides import Side, read_side
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.records import contents_of
from contractlint.notations.databases.catalog import (
    Located,
    django_apps,
    match_models,
    may_define,
    model_files,
    sql_schemas,
    tables_at,
)
from contractlint.notations.databases.inserts import constants_in, inserted_rows
from contractlint.notations.databases.rows import Column, listed_strings, unknown_in
from contractlint.notations.values import value_list
from contractlint.pairing.catalog import CONTAINED
from contractlint.pairing.entries import Entry
from contractlint.pairing.names import name_words, stem
from contractlint.pairing.pairs import MOST_IN_COMMON
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot

_SHARE_OF_COLUMNS = 0.75
_MOST_MISSING = 0.05
"""Where the migrations lack more of the models' columns, the database is kept up in some other way."""
_Judged: TypeAlias = Iterator[tuple[Finding, Effect]]


def find(inventory: Inventory) -> _Judged:
    yield from _against_sql(inventory)
    yield from _against_django(inventory)


def _against_django(inventory: Inventory) -> _Judged:
    """The database does not enforce Django's choices, so only the models are held to them."""
    pairs = {}
    for folder, paths in django_apps(inventory.project, inventory.product).items():
        models = [model for path in paths for model in _tables(inventory, path)]
        pairs[folder] = _django_namesakes(models, _tables(inventory, folder)) if models else []
    total = _count_columns([pair for found in pairs.values() for pair in found])
    judge = _DjangoJudge(inventory, list(pairs)) if total else None
    for folder, found in pairs.items():
        with suppress(*CONTAINED):
            yield from judge.models(folder, found, total) if judge else ()


def _django_namesakes(models: list[Located], tables: list[Located]) -> list[tuple[Located, Located]]:
    """Of two classes of one name, it is not known which the app loads."""
    pairs = []
    for stored in tables:
        names = (stored.table.name, stored.table.stored_name)
        match [model for model in models if (model.table.name, model.table.stored_name) == names]:
            case [model]:
                pairs.append((model, stored))
    return pairs


def _count_columns(pairs: list[tuple[Located, Located]]) -> int:
    return sum(len(model.table.columns) for model, _ in pairs)


def _against_sql(inventory: Inventory) -> _Judged:
    paths = sql_schemas(inventory.project, inventory.product)
    schemas = {path: tables for path in paths if (tables := _tables(inventory, path))}
    if not schemas:
        return
    judge = _Judge(inventory, list(schemas))
    models = [
        model
        for path in model_files(inventory.project, inventory.files)
        for model in _tables(inventory, path)
    ]
    for path, tables in schemas.items():
        with suppress(*CONTAINED):
            pairs = match_models(models, tables, list(schemas))
            yield from judge.models(path, pairs, _count_columns(pairs))
        for stored in tables:
            for column in stored.table.columns.values():
                if len(listed_strings(column.shape)) > 1:
                    with suppress(*CONTAINED):
                        yield from judge.enums(stored, column)
                        yield from judge.inserts(stored, column)


class _Judge:
    _holder = "the column"

    def __init__(self, inventory: Inventory, schemas: list[str]) -> None:
        self._inventory, self._project = inventory, inventory.project
        inside = tuple(f"{path}/" for path in schemas)
        candidates = [*inventory.code, *(path for path in inventory.product if path.endswith(".sql"))]
        outside = [path for path in candidates if not f"{path}/".startswith(inside)]
        self._other_sql = files_holding(self._project, outside, "ALTER T", "alter table", "CREATE TABLE")
        self._reported: set[tuple[str, str]] = set()
        self._modelled: set[Column] = set()
        """The columns whose values a model lists, so that no other enum is stored in them."""
        self._guarded: set[frozenset[Span]] = set()

    def models(self, schema: str, pairs: list[tuple[Located, Located]], total: int) -> _Judged:
        """A model asks for a column, or writes a value, that its migrations never add.

        `total` counts the columns of all the models whose database is kept up in the same way.
        """
        lacking: dict[tuple[Located, Located], list[Const]] = {}
        for model, stored in pairs:
            twins = {folded(name): column for name, column in stored.table.stored_columns().items()}
            for name, column in model.table.stored_columns().items():
                if twin := twins.get(folded(name)):
                    yield from self._values_of_model(model, column, stored, twin)
                elif not stored.table.gap and self._needs_migration(model, column):
                    lacking.setdefault((model, stored), []).append(Const(column.span, name))
        is_kept_up = sum(map(len, lacking.values())) <= max(_MOST_MISSING * total, 1)
        for (model, stored), absent in lacking.items():
            names = (str(name.value).rpartition(".")[2] for name in absent)
            is_sure = is_kept_up and not (any(map(self._is_added_elsewhere, names)) or self._is_pushed())
            present = [Const(stored.table.span, name) for name in stored.table.stored_columns()]
            lists = {model.fragment: absent, f"{schema}#{stored.fragment}": present}
            yield from _compared(model.fragment, lists, Effect.FIELD, is_sure=is_sure)
        if pairs:
            self._guard_columns(schema, sorted({model.path for model, _ in pairs}))

    def enums(self, stored: Located, column: Column) -> _Judged:
        """Of the enums that may be meant, the one that is most like the column is stored in it."""
        allowed, candidates = listed_strings(column.shape).keys(), {}
        for at, entry in self._namesakes(stored, column) if column not in self._modelled else ():
            if self._is_on_server(entry, stored) and self._inventory.service(Usage).is_used(entry):
                slot = read_side(self._project, DeclarationOptions(at=at)).meant
                values = listed_strings(slot.shape) if isinstance(slot, Slot) else {}
                if len(values.keys() & allowed) >= max(MOST_IN_COMMON * max(len(values), len(allowed)), 2):
                    candidates[at] = values
        if candidates:
            at = min(candidates, key=lambda at: len(candidates[at].keys() ^ allowed))
            yield from self._refused(at.partition("#")[2], candidates[at], stored, column)
            self._guard(at, stored, column)

    def inserts(self, stored: Located, column: Column) -> _Judged:
        """Most keys of a row are columns. If the column takes none of its constants, they are converted."""
        project, allowed = self._project, listed_strings(column.shape)
        columns = set(map(folded, stored.table.columns))
        quoted = (f"{mark}{value}{mark}" for value in allowed for mark in "'\"")
        for path in files_holding(
            project, files_holding(project, self._inventory.code, column.name), *quoted
        ):
            values: dict[str, Const] = {}
            for row in inserted_rows(project, path, stored.table.name):
                keys = set(map(folded, contents_of(row).entries))
                if len(keys & columns) >= max(_SHARE_OF_COLUMNS * len(keys), 2):
                    values |= {str(constant.value): constant for constant in constants_in(row, column.name)}
            if not values.keys().isdisjoint(allowed):
                yield from self._refused(f"the insert in {posixpath.basename(path)}", values, stored, column)
                # A lone constant is not a list that can fall behind.
                if len(values) > 2:
                    self._guard(f"{path}#{stored.fragment}.{column.name}", stored, column, "inserts")

    def _namesakes(self, stored: Located, column: Column) -> Iterator[tuple[str, Entry]]:
        """The enums that are named after a column or its type, and that field of the table's namesakes."""
        table, own = name_words(stored.table.name), stem(column.name)
        record, type_name = "".join(table), stem(column.shape.span.text)
        stems = {record, record + own, "".join(table[-1:]) + own, own, f"{own}type", type_name}
        for name in sorted(stems):
            for symbol in self._inventory.by_stem.get(name, ()):
                entry = self._inventory.entry(symbol.at)
                if entry and entry.form == "values":
                    yield entry.at, entry
                elif entry and entry.form == "record" and name == record:
                    known = entry.members.keys() & set(map(folded, stored.table.columns))
                    if folded(column.name) in known and len(known) >= MOST_IN_COMMON * len(entry.members):
                        yield f"{entry.at}.{entry.members[folded(column.name)]}", entry

    def _is_on_server(self, entry: Entry, stored: Located) -> bool:
        """A view, or a script in another package, is a client, whose server may convert what it is sent."""
        if entry.home.language != "typescript":
            return bool(entry.home.language)
        package_of = self._project.service(Scope).package_of
        return entry.path.endswith(("ts", "js")) and package_of(entry.path) == package_of(f"{stored.path}/.")

    def _values_of_model(self, model: Located, column: Column, stored: Located, twin: Column) -> _Judged:
        name, values = f"{model.fragment}.{column.name}", self._values_of(column)
        if not values:
            return
        self._modelled.add(twin)
        yield from self._refused(name, values, stored, twin)
        is_named = model.table.columns.get(column.name) is column and not model.table.has_validator
        if is_named and values.keys() - {""} == listed_strings(column.shape).keys() - {""}:
            self._guard(f"{model.path}#{name}", stored, twin)

    def _refused(self, writer: str, values: dict[str, Const], stored: Located, column: Column) -> _Judged:
        allowed, name = listed_strings(column.shape), f"{stored.fragment}.{column.name}"
        refused = [value for value in values if value not in allowed and (name, value) not in self._reported]
        if allowed and refused:
            self._reported |= {(name, value) for value in refused}
            is_sure = not any(self._may_allow(values[value]) for value in refused)
            lists = {
                writer: [values[value] for value in refused],
                f"{self._holder} {name}": [*allowed.values()],
            }
            yield from _compared(name, lists, Effect.VALUE, is_sure=is_sure)

    def _needs_migration(self, model: Located, column: Column) -> bool:
        return not column.stored_table

    def _values_of(self, column: Column) -> dict[str, Const]:
        return listed_strings(column.stored_shape or column.shape)

    def _may_allow(self, value: Const) -> bool:
        return self._is_added_elsewhere(f"'{value.value}'")

    def _is_pushed(self) -> bool:
        """A container makes the database from the models as it starts, and runs no migration."""
        scripts = (path for path in self._inventory.product if path.endswith((".sh", "Dockerfile")))
        return bool(files_holding(self._project, scripts, "prisma db push", "drizzle-kit push"))

    def _is_added_elsewhere(self, text: str) -> bool:
        """Code that runs at start-up may change the schema too."""
        return any(may_define(self._project.source(path).text, text) for path in self._other_sql)

    def _guard(self, at: str, stored: Located, column: Column, as_: Reading | None = None) -> None:
        """Of the columns that have one enum type, the first stands for all."""
        places = frozenset(value.span for value in listed_strings(column.shape).values())
        if places and (as_ or places not in self._guarded):
            self._guarded.add(places)
            name = f"{stored.fragment}.{column.name}"
            written = DeclarationOptions(at=at, as_=as_, side="producer")
            taken = DeclarationOptions(at=f"{stored.path}#{name}", side="consumer")
            self._inventory.contracts.append((f"{name} {as_ or ''}".strip(), [written, taken]))

    def _guard_columns(self, schema: str, paths: list[str]) -> None:
        """A naming strategy may spell the columns otherwise, so the contract must hold today."""
        glob = posixpath.join(posixpath.commonpath(paths), f"**/*{posixpath.splitext(paths[0])[1]}")
        models = DeclarationOptions(at=glob if paths[1:] else paths[0], as_="columns", side="producer")
        both = [models, DeclarationOptions(at=schema, as_="columns", side="consumer")]
        if sides_agree(
            [read_side(self._project, options, index=index) for index, options in enumerate(both)]
        ):
            self._inventory.contracts.insert(0, ("models-match-migrations", both))


class _DjangoJudge(_Judge):
    _holder = "the last migration of"

    def _needs_migration(self, model: Located, column: Column) -> bool:
        """What a library adds depends on its version, and a field that is not known may have no column."""
        is_declared = column.span != model.table.span
        return is_declared and not column.stored_table and unknown_in(column.shape) is None

    def _values_of(self, column: Column) -> dict[str, Const]:
        """Not those of a key, nor those that only the migrations tell, nor the empty one of `blank`."""
        if column.stored_name == f"{column.name}_id" or normalize(column.shape).unchecked:
            return {}
        return {value: const for value, const in super()._values_of(column).items() if value}

    def _may_allow(self, value: Const) -> bool:
        """Each deployment has its own settings, and some projects keep all choices out of migrations."""
        patches = files_holding(self._project, self._inventory.code, ".deconstruct =")
        return "settings" in value.span.source.path or bool(files_holding(self._project, patches, "choices"))


def _tables(inventory: Inventory, path: str) -> list[Located]:
    try:
        return tables_at(inventory.project, path)
    except CONTAINED:
        inventory.counts["unreadable"] += 1
        return []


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
