"""What each operation of a migration does to the state. One that is not understood casts doubt on it."""

import re
from collections.abc import Callable
from contextlib import suppress

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.classes import find_member, library_construction, member_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import only, string
from contractlint.evaluate.origins.values import (
    Class,
    Instance,
    Items,
    Origin,
    Record,
    alternatives,
    items_of,
)
from contractlint.notations.databases.django_migrations.graph import history_in
from contractlint.notations.databases.django_migrations.state import MigratedField, MigratedModel, State
from contractlint.notations.django.options import FieldCall, Options, field_call, options_in
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown

_IDLE = re.compile(
    r"django\.db\.migrations\.(?:\w+\.)*(?:RunPython|(?:Add|Remove|Rename)Index|(?:Add|Remove|Alter)Constraint"
    r"|Alter(?:UniqueTogether|IndexTogether|ModelManagers|ModelTableComment|OrderWithRespectTo))"
    r"|django\.contrib\.postgres\.operations\.\w+|pgvector\.django\.VectorExtension|pgtrigger\.migrations\.\w+"
)
_CHANGES_THE_LIST = re.compile(r"\boperations\s*(?:\+=|\.(?:append|extend|insert)\()|\.operations\s*=[^=]")


def state_in(project: Project, folder: str) -> State:
    known = project.service(_states)
    if folder not in known:
        history = history_in(project, folder)
        state = State(history.label)
        for migration in history.migrations:
            _migrate(state, migration)
        known[folder] = state
    return known[folder]


def _states(_: Project) -> dict[str, State]:
    return {}


def _migrate(state: State, migration: Class) -> None:
    _run_all(state, migration, member_of(migration, "operations", migration.span))
    if find_member(migration, "mutate_state") or _CHANGES_THE_LIST.search(migration.span.text):
        state.cast_doubt(Unknown(migration.name_span, "this migration chooses its operations at run time"))


def _run_all(state: State, migration: Class, listed: Origin | None) -> None:
    """Every branch counts as run."""
    for item in items_of(listed) if listed and not is_absent(listed) else ():
        for option in (one for one in alternatives(item) if not is_absent(one)):
            call = field_call(option)
            if call is None:
                state.cast_doubt(_not_followed(option.span))
            elif not _is_idle(call):
                _Operation(state, migration, option, call).run()


def _is_idle(call: FieldCall) -> bool:
    if call.own_class and (own := find_member(call.own_class, "state_forwards")):
        flow = flow_of(own[1].form)
        return not flow.calls and not flow.writes and "del " not in own[1].extent.text
    return any(map(_IDLE.fullmatch, call.classes))


def _not_followed(span: Span) -> Unknown:
    return Unknown(span, f"{excerpt(span)} may change a model in a way that is not followed")


class _Operation:
    """One call. What is wrong with its arguments is raised as `Unreadable`, and ends as a doubt."""

    def __init__(self, state: State, migration: Class, origin: Origin, call: FieldCall) -> None:
        self._state, self._migration, self._call = state, migration, call
        self._span = call.site.span
        self._site = (library_construction(origin) if isinstance(origin, Instance) else None) or call.site

    def run(self) -> None:
        call = self._call
        is_plain = call.is_from("django.db.migrations.") and call.options.is_complete
        is_plain &= not (call.own_class and find_member(call.own_class, "state_forwards"))
        apply = next((_OPERATIONS[kind] for kind in call.kinds if kind in _OPERATIONS), None)
        if apply and is_plain:
            with suppress(Unreadable):
                apply(self)
                return
        # One that names a model is taken to change no other.
        named = (string(call.site.argument(0, "model_name") or call.site.keyword("name")) or "").lower()
        self._state.cast_doubt(_not_followed(self._span), self._state.models.get(named))

    def create_model(self) -> None:
        name, options = self._name(0, "name"), self._options(2)
        model = MigratedModel(name, self._given(0, "name").span, is_proxy=options.flag("proxy") is not False)
        model.is_managed = options.flag("managed", True) is True
        if "db_table" in options.given:
            model.stored_name = string(options.given["db_table"]) or ""
        for item in items_of(self._given(1, "fields")):
            match only(item):
                case Items(items=[key, field]) if field_name := string(key):
                    model.fields[field_name] = MigratedField(key.span, field, self._migration)
                case _:
                    model.gap = _not_followed(item.span)
        self._state.models[name.lower()] = model

    def delete_model(self) -> None:
        self._state.models.pop(self._name(0, "name").lower(), None)

    def rename_model(self) -> None:
        model, name = self._model("old_name"), self._name(1, "new_name")
        self._state.renamed[model.name.lower()] = self._state.models.pop(model.name.lower())
        model.name = name
        self._state.models[name.lower()] = model

    def alter_model_table(self) -> None:
        table = self._given(1, "table")
        self._model("name").stored_name = None if is_absent(table) else string(table) or ""

    def alter_model_options(self) -> None:
        self._model("name").is_managed = self._options(1).flag("managed", True) is True

    def set_field(self) -> None:
        field = MigratedField(self._given(1, "name").span, self._given(2, "field"), self._migration)
        keeps_default = self._site.argument(3, "preserve_default")
        field.keeps_default = keeps_default is None or truth_of(keeps_default) is not False
        self._model().fields[self._name(1, "name")] = field

    def remove_field(self) -> None:
        self._model().fields.pop(self._name(1, "name"), None)

    def rename_field(self) -> None:
        fields, old = self._model().fields, self._name(1, "old_name")
        if old not in fields:
            raise Unreadable(f"there is no field `{old}`")
        fields[self._name(2, "new_name")] = fields.pop(old)

    def separate(self) -> None:
        _run_all(self._state, self._migration, self._site.argument(1, "state_operations"))

    def run_sql(self) -> None:
        _run_all(self._state, self._migration, self._site.argument(2, "state_operations"))

    def _model(self, keyword: str = "model_name") -> MigratedModel:
        """One that an unread operation made is known from here on, in part."""
        name, state = self._name(0, keyword), self._state
        if name.lower() not in state.models:
            gap = state.doubt or Unknown(self._span, f"no earlier migration creates the model `{name}`")
            state.models[name.lower()] = MigratedModel(name, self._span, gap=gap)
        return state.models[name.lower()]

    def _options(self, position: int) -> Options:
        given = self._site.argument(position, "options")
        if given is None or is_absent(given):
            return Options(self._span)
        if not isinstance(record := only(given), Record):
            raise Unreadable("the options are not known")
        return options_in(record, self._span)

    def _name(self, position: int, keyword: str) -> str:
        if name := string(self._given(position, keyword)):
            return name
        raise Unreadable(f"`{keyword}` is not known")

    def _given(self, position: int, keyword: str) -> Origin:
        if given := self._site.argument(position, keyword):
            return given
        raise Unreadable(f"`{keyword}` is not given")


_OPERATIONS: dict[str, Callable[[_Operation], None]] = {
    "CreateModel": _Operation.create_model,
    "DeleteModel": _Operation.delete_model,
    "RenameModel": _Operation.rename_model,
    "AlterModelTable": _Operation.alter_model_table,
    "AlterModelOptions": _Operation.alter_model_options,
    "AddField": _Operation.set_field,
    "AlterField": _Operation.set_field,
    "RemoveField": _Operation.remove_field,
    "RenameField": _Operation.rename_field,
    "SeparateDatabaseAndState": _Operation.separate,
    "RunSQL": _Operation.run_sql,
}
