"""The migrations of one app that run on a new database, in the order of their dependencies."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from contractlint.core.errors import Unreadable, suggestion
from contractlint.evaluate.origins.classes import find_member, member_of
from contractlint.evaluate.origins.queries import class_of, constant_strings, is_from_under
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, items_of
from contractlint.languages.python.validity import require_valid_python
from contractlint.languages.table import open_module
from contractlint.notations.databases.django_migrations.apps import label_of
from contractlint.project.checkout import Project
from contractlint.project.paths import child


class History(Struct, eq=False):
    label: str
    """That of the app."""
    migrations: list[Class]


def history_in(project: Project, folder: str) -> History:
    found = dict(_migrations_in(project, folder))
    label = _label(found, label_of(project, child(folder, "__init__.py")))

    def named(migration: Class, attribute: str) -> list[str]:
        return [name for app, name in _pairs(migration, attribute) if app == label]

    squashed_into = {
        old: name for name, one in found.items() for old in named(one, "replaces") if old != name
    }

    def current(name: str) -> str:
        # A squash may itself be squashed. The bound ends a circle.
        for _ in found:
            if name not in squashed_into:
                break
            name = squashed_into[name]
        return name

    earlier: dict[str, list[str]] = {name: [] for name in found if name not in squashed_into}
    files = {file.partition(".py")[0] for file in project.list_dir(folder)}
    for name in earlier:
        _require_known(found[name], label, {*files, *squashed_into, "__first__", "__latest__"})
        edges = [(name, current(other)) for other in named(found[name], "dependencies")]
        edges += ((current(other), name) for other in named(found[name], "run_before"))
        for late, early in edges:
            if late != early and late in earlier and early in earlier:
                earlier[late].append(early)
    return History(label, [found[name] for name in _in_order(earlier, found)])


def _require_known(migration: Class, label: str, known: set[str]) -> None:
    """Django runs nothing if a migration names one that is missing."""
    for attribute in ("dependencies", "run_before"):
        for app, name in _pairs(migration, attribute):
            if app == label and name not in known:
                stated = find_member(migration, attribute)
                message = f"`{label}` has no migration `{name}`{suggestion(name, sorted(known))}"
                raise Unreadable(message, stated[1].span if stated else migration.name_span)


def _migrations_in(project: Project, folder: str) -> Iterator[tuple[str, Class]]:
    tracer = project.service(Tracer)
    for file in sorted(project.list_dir(folder)):
        if not file.endswith(".py") or file.startswith(("_", "~")):
            continue
        module = open_module(project, child(folder, file))
        require_valid_python(module.source)
        for definition in (one for one in module.outline() if one.name == "Migration"):
            named = class_of(tracer.origin_of(definition, definition.span))
            if named is None or not is_from_under(named, "django.db.migrations."):
                raise Unreadable("this does not derive from Django's `Migration`", definition.span)
            yield file.removesuffix(".py"), named


def _pairs(migration: Class, attribute: str) -> Iterator[tuple[str, str]]:
    """Each is an app and one of its migrations. What is computed, as the user's app is, names another app."""
    listed = member_of(migration, attribute, migration.span)
    for item in items_of(listed) if listed else ():
        match constant_strings(item):
            case [app, name]:
                yield app, name


def _label(found: dict[str, Class], guess: str) -> str:
    """A label may be set where it is not seen, but the migrations name each other by it."""
    pairs = [(app, name, own) for own, one in found.items() for app, name in _pairs(one, "dependencies")]
    foreign = {app for app, name, own in pairs if name not in found or name == own}
    counts = Counter(app for app, _, _ in pairs if app not in foreign)
    return guess if not counts or any(app == guess for app, _, _ in pairs) else counts.most_common(1)[0][0]


def _in_order(earlier: dict[str, list[str]], found: dict[str, Class]) -> Iterator[str]:
    """Where only another app orders two of them, their numbers do."""
    sorter = TopologicalSorter(earlier)
    try:
        sorter.prepare()
    except CycleError as error:
        first = found[error.args[1][0]]
        raise Unreadable("these migrations depend on each other in a circle", first.name_span) from None
    ready: list[str] = []
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()], reverse=True)
        yield ready[-1]
        sorter.done(ready.pop())
