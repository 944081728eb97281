"""What the names of a Python file stand for, with imports followed only as far as they are needed.

Start from `project.service(Modules).get(path)`. Lookups raise `Unresolved` or `Unreadable` when they fail.
"""

import builtins
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NoReturn, TypeAlias

from msgspec import Struct

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.recursion import compute_once
from contractlint.core.source import Span
from contractlint.ir.form import ClassOf, Constant, Form, Function, Member, Name, Variable
from contractlint.languages.python.bindings import Binding, Bindings, Import
from contractlint.languages.python.forms import Forms
from contractlint.languages.python.libraries import has_name
from contractlint.languages.python.lowering_types import written_as
from contractlint.languages.python.requirements import Requirements
from contractlint.languages.python.resolver import PythonResolver
from contractlint.languages.python.statements import STRING, Statement
from contractlint.languages.targets import Target as Resolution
from contractlint.project.checkout import Project

# These are understood by name, even in a checkout that holds their source.
_LIBRARIES = frozenset(
    {"annotated_types", "dataclasses", "enum", "msgspec", "pydantic", "pydantic_core", "pydantic_settings"}
    | {"alembic", "sqlmodel", "typing", "typing_extensions"}
)
_HARMLESS = re.compile(rf"(?:[rRuU]?(?:{STRING})|pass|\.\.\.)[ \t]*(?:#.*)?", re.S)


class External(Struct, frozen=True):
    """Something third-party, standard or built in: `pydantic.Field`, `typing.Literal`, `builtins.int`."""

    name: str


class Package(Struct, frozen=True):
    """A first-party module or package, as an import names it."""

    importer: "Module"
    found: Resolution
    module: "Module | None"
    """None for a folder with no `__init__.py`."""


class Definition:
    """A class, function, assignment or `type` statement. There is one object for each, parsed on demand."""

    def __init__(self, scope: "Scope", binding: Binding) -> None:
        self.scope = scope
        self.module = scope.module
        self.name = binding.name
        self.kind = binding.kind
        self.statement = binding.statement

    @cached_property
    def form(self) -> ClassOf | Function | Variable:
        """A class comes without its decorators and members, and a function's body is parsed on demand."""
        forms = self.module.forms
        if self.kind == "class":
            return forms.class_header(self.statement)
        if self.kind == "def":
            return forms.function(self.statement, self.scope.owner is not None)
        return forms.variable(self.statement, self.name)

    @property
    def decorators(self) -> tuple[Form, ...]:
        """Only they are parsed, not the definition under them."""
        return tuple(self.module.forms.decorator(line) for line in self.statement.decorators)

    @cached_property
    def span(self) -> Span:
        """The place of its name."""
        statement = self.statement
        skipped = len("type") if self.kind == "type" else 0
        text = self.module.source.text
        if statement.keyword:
            skipped = (
                text.index(statement.keyword, statement.start) + len(statement.keyword) - statement.start
            )
        start = text.index(self.name, statement.start + skipped)
        return self.module.source.span(start, start + len(self.name))

    @property
    def qualified_name(self) -> str:
        return f"{self.scope.owner.qualified_name}.{self.name}" if self.scope.owner else self.name

    @property
    def whole_span(self) -> Span:
        return self.module.source.span(self.statement.whole_start, self.statement.whole_end)

    @cached_property
    def annotation(self) -> Form | None:
        """The type that an assignment states."""
        stated = self.form.annotation if self.kind == "assignment" else None
        return written_as(stated) if stated else None

    @cached_property
    def value(self) -> Form | None:
        """What is assigned; None for a class, a function, a bare annotation, or `a, b = f()`."""
        variable = None if self.statement.keyword else self.form
        if not isinstance(variable, Variable):
            return None
        return (
            written_as(variable.annotation) if self.kind == "type" and variable.annotation else variable.value
        )

    @cached_property
    def members(self) -> "Scope":
        """The body of a class."""
        return Scope(self.module, self.statement.body if self.kind == "class" else [], self)


Target: TypeAlias = Definition | Package | External


class Scope:
    """The top level of a file, or the body of a class."""

    def __init__(self, module: "Module", body: list[Statement], owner: Definition | None) -> None:
        self.module = module
        self.body = body
        self.owner = owner
        self.bindings = Bindings(module.source.text, body)
        self._definitions: dict[Binding, Definition] = {}
        self._imports: dict[Binding, Target | None] = {}
        self._resolved: dict[Form, Target | None] = {}
        self._sought_in_stars: set[str] = set()
        """A miss inside a circle of star imports may be a hit outside it, so these answers are not kept."""

    def definitions(self) -> list[Definition]:
        """What it declares itself, each name once, in the order of first mention."""
        chosen = (self._choose(name, None) for name in self.bindings.by_name)
        return [self.define(binding) for binding in chosen if binding and not binding.imported]

    def define(self, binding: Binding) -> Definition:
        if binding not in self._definitions:
            self._definitions[binding] = Definition(self, binding)
        return self._definitions[binding]

    def require_understood(self) -> None:
        """Raises if a damaged line, or a member that may or may not be there, hides what a class holds."""
        for statement in self.bindings.others:
            if not _HARMLESS.fullmatch(self.module.source.text, statement.start, statement.end):
                self.module.forms.statement(statement)
        for binding in self.bindings.in_order:
            if binding.condition and binding.kind == "assignment":
                span = self.module.source.span(binding.condition.start, binding.condition.end)
                raise Unreadable(f"whether there is a `{binding.name}` depends on this condition", span)

    def own(self, name: str, at: Span | None = None) -> Target | None:
        """What this scope itself binds the name to: in the end, or when the code at `at` runs."""
        binding = self._choose(name, at)
        if binding is None:
            return self._from_stars(name)
        if binding.condition and not binding.imported:
            self._require_no_rival(binding, binding.condition)
        if not binding.imported:
            return self.define(binding)
        follow = partial(self._import, binding.imported, binding.statement)
        return compute_once(self._imports, binding, follow, if_circular=lambda: None)

    def lookup(self, name: str, at: Span | None = None) -> Target:
        """A bare name, as the code at `at` sees it. In a function's body, ask the module with no `at`."""
        scope: Scope | None = self
        while scope:
            if found := scope.own(name, at):
                return found
            scope = scope.owner.scope if scope.owner else None
        if hasattr(builtins, name):
            return External(f"builtins.{name}")
        return self.module.from_third_party_star(name) or self.module.missing(name, at)

    def resolve(self, expression: Form) -> Target | None:
        """What `a` or `a.b.c` stands for; None for any other kind of expression."""
        if expression not in self._resolved:
            self._resolved[expression] = self._resolve(expression)
        return self._resolved[expression]

    def _resolve(self, expression: Form) -> Target | None:
        span = expression.span
        match expression:
            case Name(name=name):
                return self.lookup(name, span)
            case Constant(value=None | bool() as word):
                return External(f"builtins.{word}")
            case Member(target=target, key=Constant(value=name), subscript=False):
                owner = self.resolve(target)
                return (
                    member(owner, name, Span(span.source, span.end - len(name), span.end)) if owner else None
                )
        return None

    def _choose(self, name: str, at: Span | None) -> Binding | None:
        found = self.bindings.by_name.get(name)
        if not found or name == "*":
            return None
        found = [binding for binding in found if not binding.is_fallback] or found[:1]
        if at is None:
            return found[-1]
        before = [binding for binding in found if binding.statement.whole_end <= at.start]
        if self.owner:
            return self._visible_in_class(found, before)
        return (before or found)[-1]

    def _visible_in_class(self, bindings: list[Binding], before: list[Binding]) -> Binding | None:
        """A field does not hide the type of its name, as in `date: date`. A nested class may come later."""
        visible = [
            binding for binding in before if binding.kind != "assignment" or self.define(binding).value
        ]
        visible = visible or [binding for binding in bindings if binding.kind in ("class", "type")]
        return visible[-1] if visible else None

    def _require_no_rival(self, binding: Binding, condition: Statement) -> None:
        for other in self.bindings.by_name[binding.name]:
            is_rival = other.condition is not condition and not other.is_fallback
            if is_rival and other.statement.start < binding.statement.start and self._gives_value(other):
                span = self.module.source.span(condition.start, condition.end)
                raise Unreadable(f"what `{binding.name}` is depends on this condition", span)

    def _gives_value(self, binding: Binding) -> bool:
        statement = binding.statement
        return binding.kind != "assignment" or "=" in self.module.source.text[statement.start : statement.end]

    def _import(self, imported: Import, statement: Statement) -> Target:
        span = self.module.source.span(statement.start, statement.end)
        package = self.module.package(imported.module, imported.level, span)
        return member(package, imported.member, span) if imported.member else package

    def _stars(self) -> Iterator[Package | External]:
        for binding in reversed(self.bindings.by_name.get("*", ())):
            assert binding.imported
            with suppress(Unresolved):
                yield self.module.package(binding.imported.module, binding.imported.level, None)

    def _from_stars(self, name: str) -> Target | None:
        if "*" not in self.bindings.by_name or name in self._sought_in_stars:
            return None
        self._sought_in_stars.add(name)
        try:
            modules = (star.module for star in self._stars() if isinstance(star, Package) and star.module)
            return next(filter(None, (module.own(name) for module in modules if module.exports(name))), None)
        finally:
            self._sought_in_stars.discard(name)


class Module(Scope):
    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.source = project.linked_source(path)
        self.forms = Forms(project, self.source)
        super().__init__(self, self.forms.split(), None)

    def imported(self, name: str, at: Span) -> Target:
        """What an import inside a function binds. It is lowered to the name `%import dotted.name member`."""
        _, source, *members = name.split()
        dotted = source.lstrip(".")
        package = self.package(dotted, len(source) - len(dotted), at)
        return member(package, members[0], at) if members else package

    def scope_at(self, at: Span) -> Scope | None:
        """The module or the class whose body holds a place; None inside a function's body."""
        scope: Scope = self
        while (binding := scope.bindings.at(at.start)) and at.start >= binding.statement.end:
            if binding.kind != "class":
                return None
            scope = scope.define(binding).members
        return scope

    def package(self, dotted: str, level: int, span: Span | None) -> Package | External:
        """What `import dotted` names in this file; `level` counts the leading dots."""
        if not level and dotted.partition(".")[0] in _LIBRARIES:
            return External(dotted)
        found = self.project.service(PythonResolver).resolve(self.path, dotted, level)
        if found.kind == "missing":
            raise Unresolved(f"the import `{'.' * level}{dotted}` leads nowhere", span)
        return External(dotted) if found.external else self.opened(found)

    def opened(self, found: Resolution) -> Package:
        if found.file:
            self.project.dependencies.link(self.path, found.path)
        return Package(self, found, self.project.service(Modules).get(found.path) if found.file else None)

    def missing(self, name: str, at: Span | None = None) -> NoReturn:
        if name in self.bindings.by_name:
            raise Unresolved(f"the imports of `{name}` lead in a circle", self.place_of(name))
        raise Unresolved(f"{self.path} has no `{name}`{suggestion(name, self.bindings.by_name)}", at)

    def place_of(self, name: str) -> Span | None:
        """The last statement that binds a name."""
        found = self.bindings.by_name.get(name)
        return self.source.span(found[-1].statement.start, found[-1].statement.end) if found else None

    def exports(self, name: str) -> bool:
        """Whether `import *` brings the name. An `__all__` that is put together may hold any."""
        listed = self.bindings.by_name.get("__all__")
        if not listed:
            return not name.startswith("_")
        statement = listed[-1].statement
        text = self.source.text[statement.start : statement.end]
        is_plain = "__all__" not in self.bindings.changes and not any(
            sign in text for sign in ("+", "*", " for ")
        )
        return not is_plain or f'"{name}"' in text or f"'{name}'" in text

    def from_third_party_star(self, name: str, seen: set["Module"] | None = None) -> External | None:
        """A name that `from library import *` brings, if that library is one whose names are known."""
        seen = seen or {self}
        for star in self._stars():
            if isinstance(star, External):
                if has_name(star.name, name):
                    return External(f"{star.name}.{name}")
            elif star.module and star.module not in seen:
                seen.add(star.module)
                if found := star.module.from_third_party_star(name, seen):
                    return found
        return None


class Modules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_path: dict[str, Module] = {}

    def get(self, path: str) -> Module:
        self._project.dependencies.use(path)
        if path not in self._by_path:
            self._by_path[path] = Module(self._project, path)
        return self._by_path[path]


def member(owner: Target, name: str, span: Span | None = None) -> Target:
    """`owner.name`, where the owner is a package, a class (with its bases), or a name for one of them."""
    if isinstance(owner, External):
        return External(f"{owner.name}.{name}")
    if isinstance(owner, Package):
        return _package_member(owner, name, span)
    pending, seen = [owner], {owner}
    while pending:
        current = pending.pop(0)
        if found := current.members.own(name):
            return found
        for source in _sources_of_members(current):
            parent = current.scope.resolve(unsubscripted(source))
            if isinstance(parent, Definition) and parent not in seen:
                seen.add(parent)
                pending.append(parent)
            elif parent and not isinstance(parent, Definition) and current.kind != "class":
                return member(parent, name, span)
    hint = suggestion(name, (known for tried in seen for known in tried.members.bindings.by_name))
    failure = Unresolved if any(tried.kind == "class" for tried in seen) else Unreadable
    raise failure(f"`{owner.name}` has no member `{name}`{hint}", span)


def unsubscripted(node: Form) -> Form:
    """The `A` of `A[B]`."""
    return node.target if isinstance(node, Member) and node.subscript else node


def _sources_of_members(definition: Definition) -> tuple[Form, ...]:
    """The bases of a class, or what a name is assigned."""
    if isinstance(definition.form, ClassOf):
        return definition.form.bases
    return (definition.value,) if definition.value else ()


def _package_member(package: Package, name: str, span: Span | None) -> Target:
    module = package.module
    if module and (found := module.own(name)):
        return found
    importer = package.importer
    if inner := importer.project.service(PythonResolver).submodule(importer.path, package.found, name):
        return importer.opened(inner)
    if module and (found := module.from_third_party_star(name)):
        return found
    if module:
        module.missing(name, span)
    # A plain folder, such as `alembic`, does not hide the installed library of its name.
    if importer.project.service(Requirements).has(importer.path.rpartition("/")[0], package.found.module):
        return External(f"{package.found.module}.{name}")
    raise Unresolved(f"{package.found.path} has no module `{name}`", span)
