"""What a database holds, against what code stores in it: a model, an enum, or the constants of an insert."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from msgspec.structs import replace

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.audit.usage import Usage
from contractlint.config.options import DeclarationOptions, Reading, Role
from contractlint.contracts.contract import compare_sides, sides_agree
from contractlint.contracts.sides import Side, read_side, sides_of
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.endpoints.scope import Scope
from contractlint.notations.databases.catalog import (
    Located,
    django_apps,
    match_models,
    model_files,
    sql_schemas,
    tables_at,
    unread_steps,
)
from contractlint.notations.databases.django_migrations.unmigrated import (
    changed_fields,
    namesakes,
    new_models,
)
from contractlint.notations.databases.inserts import inserted_constants
from contractlint.notations.databases.lag import (
    lacking_columns,
    lacking_table,
    models_without_table,
    twin_columns,
    values_written,
)
from contractlint.notations.databases.other_changes import OtherChanges
from contractlint.notations.databases.rows import Column, listed_strings, listed_values
from contractlint.notations.values import value_list
from contractlint.pairing.catalog import CONTAINED
from contractlint.pairing.entries import Entry
from contractlint.pairing.names import name_words, stem
from contractlint.pairing.pairs import MOST_IN_COMMON
from contractlint.shapes.model import Const
from contractlint.shapes.names import folded
from contractlint.shapes.selection import Slot

_MOST_MISSING = 0.05
"""Where the migrations lack more of the models' columns, the database is kept up in some other way."""
_Judged: TypeAlias = Iterator[tuple[Finding, Effect]]


def find(inventory: Inventory) -> _Judged:
    yield from _against_sql(inventory)
    yield from _against_django(inventory)


def _against_django(inventory: Inventory) -> _Judged:
    """The database does not enforce Django's choices, so only the models are held to them."""
    project, apps = inventory.project, {}
    created: set[str] = set()
    for folder, paths in django_apps(project, inventory.product).items():
        models = [model for path in paths for model in tables_in(inventory, path)]
        tables = tables_in(inventory, folder) if models else []
        apps[folder] = models, namesakes(models, tables)
        created |= {stored.table.stored_name for stored in tables}
    total = _count_columns([pair for _, pairs in apps.values() for pair in pairs])
    judge = _DjangoJudge(inventory, list(apps)) if total else None
    for folder, (models, pairs) in apps.items():
        with suppress(*CONTAINED):
            if judge and models:
                yield from judge.models(folder, pairs, total)
                yield from judge.tables(folder, new_models(project, folder, models, created), len(pairs))
                yield from judge.fields(pairs, total)


def _count_columns(pairs: list[tuple[Located, Located]]) -> int:
    return sum(len(model.table.columns) for model, _ in pairs)


def _against_sql(inventory: Inventory) -> _Judged:
    paths = sql_schemas(inventory.project, inventory.product)
    schemas = {path: tables for path in paths if (tables := tables_in(inventory, path))}
    if not schemas:
        return
    judge = _Judge(inventory, list(schemas))
    models = [
        model
        for path in model_files(inventory.project, inventory.files)
        for model in tables_in(inventory, path)
    ]
    for path, tables in schemas.items():
        with suppress(*CONTAINED):
            pairs = match_models(models, tables, list(schemas))
            yield from judge.models(path, pairs, _count_columns(pairs))
            new = models_without_table(inventory.project, models, [model for model, _ in pairs], paths)
            yield from judge.tables(path, new, len(pairs))
        for stored in tables:
            for column in stored.table.columns.values():
                if len(listed_strings(column.shape)) > 1:
                    with suppress(*CONTAINED):
                        yield from judge.enums(stored, column)
                        yield from judge.inserts(stored, column)


class _Judge:
    _holder = "the column"
    _slack = 1
    """So many parts may lack a migration, however few there are."""

    def __init__(self, inventory: Inventory, schemas: list[str]) -> None:
        self._inventory, self._project = inventory, inventory.project
        self._others = OtherChanges(self._project, inventory.code, inventory.product, schemas)
        self._reported: set[tuple[str, str | int]] = set()
        self._modelled: set[Column] = set()
        """The columns whose values a model lists, so that no other enum is stored in them."""
        self._guarded: set[frozenset[Span]] = set()

    def models(self, schema: str, pairs: list[tuple[Located, Located]], total: int) -> _Judged:
        """A model asks for a column, or writes a value, that its migrations never add.

        `total` counts the columns of all the models whose database is kept up in the same way.
        """
        for model, stored in pairs:
            for column, twin in twin_columns(model, stored):
                yield from self._values_of_model(model, column, stored, twin)
        lacking = {pair: absent for pair in pairs if (absent := lacking_columns(*pair))}
        is_kept_up = self._is_kept_up(sum(map(len, lacking.values())), total)
        for (model, stored), absent in lacking.items():
            names = (str(name.value).rpartition(".")[2] for name in absent)
            is_sure = is_kept_up and not (
                any(map(self._others.may_define, names)) or self._others.is_pushed()
            )
            present = [Const(stored.table.span, name) for name in stored.table.stored_columns()]
            lists = {model.fragment: absent, f"{schema}#{stored.fragment}": present}
            yield from _compared(model.fragment, lists, Effect.FIELD, is_sure=is_sure)
        if pairs:
            self._guard_columns(schema, sorted({model.path for model, _ in pairs}))

    def tables(self, schema: str, new: list[Located], total: int) -> _Judged:
        for model in new:
            is_made = self._others.may_define(model.table.stored_name)
            is_made |= not model.is_django and self._others.makes_tables()
            is_sure = self._is_kept_up(len(new), total) and not is_made
            yield _weighed(lacking_table(model, schema), is_sure), Effect.FIELD

    def enums(self, stored: Located, column: Column) -> _Judged:
        """Of the enums that may be meant, the one that is most like the column is stored in it."""
        allowed, candidates = listed_strings(column.shape).keys(), {}
        for at, entry in self._namesakes(stored, column) if column not in self._modelled else ():
            if self._is_on_server(entry, stored) and self._inventory.service(Usage).are_used(entry):
                slot = read_side(self._project, DeclarationOptions(at=at)).meant
                values = listed_strings(slot.shape) if isinstance(slot, Slot) else {}
                if len(values.keys() & allowed) >= max(MOST_IN_COMMON * max(len(values), len(allowed)), 2):
                    candidates[at] = values
        if candidates:
            at = min(candidates, key=lambda at: len(candidates[at].keys() ^ allowed))
            yield from self._refused(at.partition("#")[2], candidates[at], stored, column)
            self._guard(at, stored, column)

    def inserts(self, stored: Located, column: Column) -> _Judged:
        """If the column takes none of the constants of a file, they are converted."""
        allowed = listed_strings(column.shape)
        for path, values in inserted_constants(self._project, self._inventory.code, stored.table, column):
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
        name, values = f"{model.fragment}.{column.name}", values_written(model, column)
        if not values:
            return
        self._modelled.add(twin)
        yield from self._refused(name, values, stored, twin)
        is_named = model.table.columns.get(column.name) is column and not model.table.has_validator
        if is_named and values.keys() - {""} == listed_values(column.shape).keys() - {""}:
            self._guard(f"{model.path}#{name}", stored, twin)

    def _refused(self, writer: str, values: Mapping[Any, Const], stored: Located, column: Column) -> _Judged:
        allowed, name = listed_values(column.shape), f"{stored.fragment}.{column.name}"
        refused = [value for value in values if value not in allowed and (name, value) not in self._reported]
        # A driver may convert between text and numbers.
        refused = [value for value in refused if type(value) in map(type, allowed)]
        # An empty string mostly stands for no value, as Go's zero value does, and is then never stored.
        refused = [value for value in refused if value != ""] or refused
        if refused:
            self._reported |= {(name, value) for value in refused}
            is_sure = refused != [""] and not any(self._may_allow(values[value]) for value in refused)
            lists = {
                writer: [values[value] for value in refused],
                f"{self._holder} {name}": [*allowed.values()],
            }
            yield from _compared(name, lists, Effect.VALUE, is_sure=is_sure)

    def _is_kept_up(self, lacking: int, total: int) -> bool:
        return lacking <= max(_MOST_MISSING * total, self._slack)

    def _may_allow(self, value: Const) -> bool:
        return self._others.may_define(repr(value.value))

    def _guard(self, at: str, stored: Located, column: Column, as_: Reading | None = None) -> None:
        """Of the columns that have one enum type, the first stands for all."""
        places = frozenset(value.span for value in listed_values(column.shape).values())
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
        if sides_agree(sides_of(self._project, both)):
            self._inventory.contracts.insert(0, ("models-match-migrations", both))


class _DjangoJudge(_Judge):
    _holder = "the last migration of"
    _slack = 3

    def fields(self, pairs: list[tuple[Located, Located]], total: int) -> _Judged:
        found = [finding for pair in pairs for finding in changed_fields(self._project, *pair)]
        for finding in found:
            is_added = self._others.may_add_field(finding.field or "")
            yield _weighed(finding, self._is_kept_up(len(found), total) and not is_added), Effect.FIELD

    def _may_allow(self, value: Const) -> bool:
        """Each deployment has its own settings."""
        return "settings" in value.span.source.path or self._others.hides_choices()


def tables_in(inventory: Inventory, path: str) -> list[Located]:
    inventory.table_sources.add(path)
    try:
        for step in unread_steps(inventory.project, path):
            inventory.note_unread(f"{step.span!r}: {step.reason}")
        return tables_at(inventory.project, path)
    except CONTAINED as error:
        inventory.note_failure(error, path)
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
        yield _weighed(replace(finding, rule=rule), is_sure), effect


def _weighed(finding: Finding, is_sure: bool) -> Finding:
    return replace(finding, severity="error" if is_sure else "warning")
