"""The properties of a TypeORM class with their decorators, and the keys that its relations store."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.classes import own_classes
from contractlint.evaluate.origins.queries import call_of, class_of, library_names, only, string
from contractlint.evaluate.origins.search import modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Closure, Items, Origin, Record, Result, Site
from contractlint.ir import form
from contractlint.notations.databases.orms.arguments import options_among
from contractlint.notations.django.options import options_in
from contractlint.notations.table import READERS

GENERATED = ("PrimaryGeneratedColumn", "CreateDateColumn", "UpdateDateColumn", "VersionColumn")
_COLUMNS = ("Column", "PrimaryColumn", "DeleteDateColumn", *GENERATED)
_NOT_READ = ("ObjectIdColumn", "TreeParent", "TreeLevelColumn")
"""These store something too."""


class Member(Struct, eq=False):
    definition: form.Definition
    decorators: dict[str, Site]
    """Those of TypeORM, by name."""
    unread: Span | None
    """A decorator that is not understood, and may make a column of it."""

    @property
    def column_kind(self) -> str | None:
        return next((name for name in _COLUMNS if name in self.decorators), None)

    @property
    def owned_relation(self) -> Site | None:
        one_to_one = self.decorators.get("OneToOne") if "JoinColumn" in self.decorators else None
        return self.decorators.get("ManyToOne") or one_to_one


def members_of(named: Class) -> Iterator[Member]:
    """Those of its ancestors come first."""
    for owner in reversed(own_classes(named)):
        for definition in owner.form.definitions:
            written = getattr(definition.form, "decorators", ())
            decorators = dict(decorators_in(owner, written))
            unread = [site.span for name, site in decorators.items() if name in _NOT_READ]
            is_relation = any(name.endswith(("ToOne", "ToMany")) for name in decorators)
            if definition.kind != "function" and not is_relation:
                unread += (node.span for node in written if _is_own(owner.frame.trace(node)))
            yield Member(definition, decorators, next(iter(unread), None))


def decorators_in(owner: Class, written: Sequence[form.Form]) -> Iterator[tuple[str, Site]]:
    """Those of TypeORM, by name."""
    for made in (part for node in written for part in _parts(owner.frame.trace(node))):
        if isinstance(made, Result):
            for name in library_names(made.site.callee):
                if name.startswith(("typeorm.", "typeorm/")):
                    yield name.rpartition(".")[2], made.site


def target_class(site: Site) -> Class | None:
    """The class that a relation or an embedding names: `() => User`, or `"User"`."""
    given = only(site.argument(0))
    if isinstance(given, Closure):
        return class_of(returned(enter(given)))
    name, project = string(given), site.frame.tracer.project
    if not name:
        return None
    tracer = project.service(Tracer)
    paths = (path for path in project.files if path.endswith(READERS["typescript.reader"]))
    found = [
        class_of(tracer.origin_of(definition, definition.span))
        for module in modules_mentioning(tracer, paths, f"class {name} ")
        for definition in module.outline()
        if definition.name == name and "Entity(" in module.source.text
    ]
    return found[0] if len(found) == 1 else None


def join_columns(member: Member, target: Class | None) -> dict[str, str] | None:
    """The name of each column of a relation, with the property of the other class that it holds."""
    members = members_of(target) if target else ()
    keys = [one.definition.name for one in members if _is_key(one)]
    site = member.decorators.get("JoinColumn")
    given = only(site.argument(0)) if site and site.positional else Items(member.definition.span, tuple)
    found = {}
    for item in map(only, given.items) if isinstance(given, Items) else [given]:
        options = options_in(item, item.span) if isinstance(item, Record) else None
        if options is None or not options.is_complete:
            return None
        stated = options.given.get("referencedColumnName")
        key = string(stated) if stated else keys[0] if len(keys) == 1 else None
        name = (
            string(options.given["name"]) if "name" in options.given else key and _default_name(member, key)
        )
        if not name or not key:
            return None
        found[name] = key
    return found or {_default_name(member, key): key for key in keys} or None


def _default_name(member: Member, key: str) -> str:
    """As the default naming strategy joins them: `owner` and `id` give `ownerId`."""
    first, *others = f"{member.definition.name}_{key}".split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


def _is_key(member: Member) -> bool:
    site = member.decorators.get("Column")
    is_stated = site is not None and "primary" in site.span.text and options_among(site).flag("primary")
    return bool(is_stated) or any(name.startswith("Primary") for name in member.decorators)


def _parts(decorator: Origin) -> Sequence[Origin | None]:
    """Nest can make one decorator of several."""
    joined = call_of(decorator, "@nestjs/common.applyDecorators")
    return [only(part) for part in (joined.positional if joined else [decorator])]


def _is_own(decorator: Origin) -> bool:
    return not all(map(library_names, _parts(decorator)))
