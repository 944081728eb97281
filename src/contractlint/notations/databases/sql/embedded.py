"""The SQL in a migration that is written as code: the strings outside its down step.

Constants are filled in, a loop over a known list gives a statement for each item, and a helper is read at
each of its calls.
"""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.classes import bound
from contractlint.evaluate.origins.queries import closures, only, spellings, strings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import Tracer, turn_of
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Arguments,
    Class,
    Closure,
    Frame,
    Given,
    Items,
    Literal,
    Origin,
    Site,
    Text,
    Unknown,
    alternatives,
    items_of,
)
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.notations.databases.sql.scripts import dialect_named
from contractlint.notations.databases.sql.tokens import HOLE, DialectName, Script
from contractlint.project.checkout import Project

_DOWN = re.compile(r"(?:down|downgrade|undo|rollback|revert|reverse)(?:$|[A-Z_0-9])|Down|.*[a-z_]Down$")
_SCHEMA_SQL = re.compile(
    r"(?:^|;)\s*(?:--[^\n]*\n\s*|/\*(?s:.)*?\*/\s*)*+"
    r"(?:(?:create(?:\s+\w+)?|alter|drop|rename)\s+(?:table|type|domain)\s|do\s+\$"
    # One of the first two words may be misspelt.
    r"|(?:\w+\s+(?:table|type)|alter\s+\w+)\s+[\w.\"`]+\s+(?:add|drop|alter|rename|modify|change)\s)",
    re.I,
)
HOLDS_SQL = re.compile(r"\b(?:create|alter|drop)\s+(?:table|type)\b", re.I)
_STARTS_SQL = re.compile(rf"""["'`;\n]\s*{HOLDS_SQL.pattern}""", re.I)
_BUILDER = re.compile(
    r"(?:create|alter|batch_alter|drop|rename|change|add|remove|modify)_?"
    r"(?:table|columns?|field|model|check_?constraint|check|constraint|type|enum)(?:_?if_?(?:not_?)?exists)?"
    r"|table|automigrate",
    re.I,
)
"""The calls by which schema builders, such as Django's, Knex and TypeORM, change a table without SQL."""
_FORMATTERS = ("format", "Sprintf", "join", "replace", "concat")
_MAX_REPEATS = 2000


class Place(Struct, frozen=True):
    """Where a piece of code is read."""

    frame: Frame
    uncalled: tuple[form.Function, ...] = ()
    """The functions around it that are read on their own, with no caller."""
    dialect: DialectName | None = None


def scripts_in_code(project: Project, path: str) -> tuple[list[Script], bool]:
    """Also tells whether they follow from the text of this file alone."""
    tracer, search = project.service(Tracer), Search(path)
    for definition in open_module(project, path).outline():
        search.named(definition.name, definition.form, Place(tracer.frame_of(definition)))
    return search.scripts(), search.is_self_contained


class Search:
    _worth_entering = HOLDS_SQL
    """Of other files, only those that have this in their text are followed."""

    def __init__(self, path: str) -> None:
        self.is_self_contained = True
        self._path = path
        self._found: list[tuple[Script, Place]] = []
        self._callers: dict[form.Function, list[Place]] = {}
        self._repeats = 0

    def scripts(self) -> list[Script]:
        """A helper counts where it is called, and not where it is written."""
        helpers = {
            function
            for function, callers in self._callers.items()
            if any(self._callers.keys().isdisjoint(caller.uncalled) for caller in callers)
        }
        return [
            replace(script, dialect=place.dialect)
            for script, place in self._found
            if helpers.isdisjoint(place.uncalled)
        ]

    def named(self, name: str, node: form.Form, place: Place) -> None:
        if not _DOWN.match(name):
            self._walk(node, _within(name, place))

    def _walk(self, root: form.Form, place: Place) -> None:
        pending = [root]
        while pending:
            pending += reversed(list(self._visit(pending.pop(), place)))

    def _visit(self, node: form.Form, place: Place) -> Iterable[form.Form]:
        """Gives the parts that are still to be read."""
        match node:
            case (
                form.Property(key=form.Constant(value=str() as name), value=value)
                | form.Assign(target=form.Member(key=form.Constant(value=str() as name)), value=value)
            ):
                self.named(name, value, place)
            case form.Function():
                self._function(place.frame.trace(node), place)
            case form.ClassOf():
                self._class(node, place)
            case form.ForEach():
                self._loop(node, place)
            case form.Call():
                return self._call(node, place)
            case form.Constant() | form.Template() | form.Operation(operator="+" | "%"):
                return () if self._string(node, place) else form.children(node)
            case form.Unsupported():
                if not _STARTS_SQL.search(node.span.text):
                    return form.children(node)
                self._found.append((unread_step(node.span), place))
            case _:
                return form.children(node)
        return ()

    def _function(self, origin: Origin, place: Place) -> None:
        for closure in closures(origin):
            inner = Place(enter(closure), (*place.uncalled, closure.form), place.dialect)
            self.named(closure.form.name, closure.form.body, inner)

    def _class(self, node: form.ClassOf, place: Place) -> None:
        owner = only(place.frame.trace(node))
        for definition in node.definitions:
            if isinstance(owner, Class) and isinstance(definition.form, form.Function):
                self._function(bound(owner, definition, instance_of(owner)), place)
            else:
                self.named(definition.name, definition.form, place)

    def _loop(self, loop: form.ForEach, place: Place) -> None:
        self._walk(loop.source, place)
        turns = [turn_of(place.frame, loop, item) for item in self._items(loop.source, place)]
        for frame in turns or [place.frame]:
            self._walk(loop.body, replace(place, frame=frame))

    def _items(self, node: form.Form, place: Place) -> list[Origin]:
        listed = place.frame.trace(node)
        items = items_of(listed) if isinstance(only(listed), Items) else []
        self._repeats += len(items)
        return items if self._repeats < _MAX_REPEATS else []

    def _call(self, call: form.Call, place: Place) -> Iterable[form.Form]:
        name, site = callee_name(call), place.frame.site(call)
        if _DOWN.match(name) or (name in _FORMATTERS and self._string(call, place)):
            return () if name in _FORMATTERS else form.children(call)
        count, is_builder = len(self._found), _BUILDER.fullmatch(name)
        self._enter(site.callee, site, place)
        if is_builder:
            # A function of the checkout may have such a name, and run plain SQL.
            for part in form.children(call) if closures(site.callee) else ():
                self._walk(part, place)
            if len(self._found) == count:
                self._found.append((unread_step(call.span, self._table_names(site)), place))
            return ()
        if name in ("forEach", "map") and isinstance(call.callee, form.Member) and call.arguments:
            for item in self._items(call.callee.target, place):
                self._enter(site.positional[0], Given([item]), place)
        for argument in call.arguments:
            if isinstance(argument, form.Name | form.Member):
                self._imported_string(argument, place)
        return form.children(call)

    def _table_names(self, site: Site) -> str:
        """What the text of a builder's call does not show, where it takes a name from a variable."""
        given = site.form.arguments
        if not given or not isinstance(given[0], form.Name | form.Member | form.Template):
            return ""
        self.is_self_contained = False
        names = [name for argument in site.positional[:2] for name in strings(argument) or ()]
        return " ".join(names) or f"alter table {HOLE}"

    def _enter(self, callee: Origin, arguments: Arguments, place: Place) -> None:
        for option in alternatives(callee):
            is_ours = option.span.source.path == self._path
            self.is_self_contained &= is_ours and not isinstance(option, Unknown)
            if not isinstance(option, Closure) or not can_enter(option, place.frame):
                continue
            if self._repeats < _MAX_REPEATS and (
                is_ours or self._worth_entering.search(option.span.source.text)
            ):
                self._repeats += 1
                self._callers.setdefault(option.form, []).append(place)
                inner = replace(place, frame=enter(option, arguments, place.frame))
                self.named(option.form.name, option.form.body, inner)
            elif self._repeats >= _MAX_REPEATS and self._worth_entering.search(option.span.text):
                self._found.append((unread_step(option.span), place))

    def _imported_string(self, node: form.Form, place: Place) -> None:
        for option in alternatives(place.frame.trace(node)):
            if option.span.source.path != self._path:
                self.is_self_contained = False
                if isinstance(option, Literal | Text) and not option.span.holds(place.frame.code.span):
                    self._add(option, option.span, place)

    def _string(self, node: form.Form, place: Place) -> bool:
        """Tells whether it is SQL that changes the schema."""
        if isinstance(node, form.Constant):
            return isinstance(node.value, str) and self._add(Literal(node.span, node.value), node.span, place)
        if not re.search(r"(?i)\b(?:table|type|domain|alter|do)\b", node.span.text):
            return False
        origin = place.frame.trace(node)
        is_sql = self._add(origin, node.span, place)
        self.is_self_contained &= not is_sql or all(
            isinstance(part, form.Constant) for part in form.children(node)
        )
        return is_sql

    def _add(self, origin: Origin, span: Span, place: Place) -> bool:
        ways = spellings(origin)
        texts = ["".join(part if isinstance(part, str) else HOLE for part in way) for way in ways]
        texts = [text for text in texts if _SCHEMA_SQL.search(text)]
        for text in texts:
            start = span.text.find(text)
            script = (
                Script(text, span, is_filled_in=True, context=place.frame.code.span.text * (HOLE in text))
                if start < 0
                else Script(text, Span(span.source, span.start + start, span.end))
            )
            self._found.append((script, place))
        return bool(texts)


def _within(name: str, place: Place) -> Place:
    dialect = dialect_named(re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[0-9])(?=[A-Z])|(?=SQLite)", " ", name))
    return replace(place, dialect=dialect) if dialect else place


def unread_step(span: Span, names: str = "") -> Script:
    # The words of a call such as `addColumn` tell what it may do.
    text = f"{span.text} {re.sub(r'(?<=[a-z])(?=[A-Z])|_', ' ', span.text.partition('(')[0])} add drop"
    return Script(
        f"{text} {names}", span, f"the migration step {excerpt(span)} is not plain SQL, and is not read"
    )
