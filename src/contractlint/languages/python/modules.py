"""What the names of a Python file stand for, with imports followed only as far as they are needed.

module = project.service(Modules).get(path)
module.lookup("Name")          -> Definition | Package | External; raises Unresolved or Unreadable
scope.resolve(expression)      -> the same for `a.b.c`; None for any other kind of expression
member(target, "name")         -> an attribute of a package, a class or a third-party name
scope.span(node)               -> where any node of a parsed statement stands
"""

import builtins
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NoReturn, TypeAlias

import libcst as cst
from msgspec import Struct

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.python.bindings import Binding, Bindings, Import
from contractlint.languages.python.libraries import has_name
from contractlint.languages.python.parsing import Parser
from contractlint.languages.python.resolver import PythonResolver
from contractlint.languages.python.statements import STRING, Statement, split_statements
from contractlint.languages.targets import Target as Resolution
from contractlint.project.checkout import Project

# These are understood by name, even in a checkout that holds their source.
_LIBRARIES = frozenset(
    {"annotated_types", "dataclasses", "enum", "msgspec", "pydantic", "pydantic_core", "pydantic_settings"}
    | {"sqlmodel", "typing", "typing_extensions"}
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

    @property
    def node(self) -> cst.CSTNode:
        """A `FunctionDef`, `Assign`, `AnnAssign` or `TypeAlias`; or a `ClassDef` without its body."""
        return self.module.parser.statement(self.statement)

    @cached_property
    def span(self) -> Span:
        """Of its name."""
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

    @property
    def annotation(self) -> cst.BaseExpression | None:
        node = self.node if self.kind == "assignment" else None
        return node.annotation.annotation if isinstance(node, cst.AnnAssign) else None

    @property
    def value(self) -> cst.BaseExpression | None:
        """What is assigned; None for a class, a function, a bare annotation, or `a, b = f()`."""
        node = None if self.statement.keyword else self.node
        if isinstance(node, cst.AnnAssign | cst.TypeAlias):
            return node.value
        for target in node.targets if isinstance(node, cst.Assign) else ():
            match target.target, node.value:  # type: ignore[union-attr]
                case cst.Name(value=self.name), cst.BaseExpression() as value:
                    return value
                case cst.Tuple() | cst.List() as names, cst.Tuple() | cst.List() as values:
                    for name, element in zip(names.elements, values.elements, strict=False):
                        if isinstance(element, cst.StarredElement):
                            break
                        if isinstance(name.value, cst.Name) and name.value.value == self.name:
                            return element.value
        return None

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
        self._targets: dict[Binding, Target] = {}
        self._following: set[str] = set()

    def span(self, node: cst.CSTNode) -> Span:
        return self.module.parser.span(node)

    def definitions(self) -> list[Definition]:
        """What it declares itself, each name once, in the order of first mention."""
        chosen = (self._choose(name, None) for name in self.bindings.by_name)
        return [self.define(binding) for binding in chosen if binding and not binding.imported]

    def define(self, binding: Binding) -> Definition:
        found = self._targets.get(binding)
        if not isinstance(found, Definition):
            found = self._targets[binding] = Definition(self, binding)
        return found

    def require_understood(self) -> None:
        """Of a class body: a damaged line, or a member that may or may not be there, hides what it holds."""
        for statement in self.bindings.others:
            if not _HARMLESS.fullmatch(self.module.source.text, statement.start, statement.end):
                self.module.parser.statement(statement)
        for binding in self.bindings.in_order:
            if binding.condition and binding.kind == "assignment":
                span = self.module.source.span(binding.condition.start, binding.condition.end)
                raise Unreadable(f"whether there is a `{binding.name}` depends on this condition", span)

    def changes(self, name: str) -> list[tuple[cst.CSTNode, bool]]:
        """Statements such as `name += …`, `name[k] = …` and `name.f(…)`, and whether each surely runs."""
        found = self.bindings.changes.get(name, ())
        return [(self.module.parser.statement(statement), not condition) for statement, condition in found]

    def own(self, name: str, at: Span | None = None) -> Target | None:
        """What this scope itself binds the name to: in the end, or when the code at `at` runs."""
        binding = self._choose(name, at)
        if binding is None:
            return self._from_stars(name)
        if binding.condition and not binding.imported:
            self._require_no_rival(binding, binding.condition)
        if not binding.imported:
            return self.define(binding)
        if binding not in self._targets:
            if name in self._following:
                return None
            self._following.add(name)
            try:
                self._targets[binding] = self._import(binding.imported, binding.statement)
            finally:
                self._following.discard(name)
        return self._targets[binding]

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

    def resolve(self, expression: cst.BaseExpression) -> Target | None:
        match expression:
            case cst.Name(value=name):
                return self.lookup(name, self.span(expression))
            case cst.Attribute(value=value, attr=attribute):
                owner = self.resolve(value)
                return member(owner, attribute.value, self.span(attribute)) if owner else None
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
            # A field does not hide the type of its name, as in `date: date`; a nested class may come later.
            visible = [b for b in before if b.kind != "assignment" or self.define(b).value]
            return next(reversed(visible or [b for b in found if b.kind in ("class", "type")]), None)
        return (before or found)[-1]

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
        if "*" not in self.bindings.by_name or name in self._following:
            return None
        self._following.add(name)
        try:
            modules = (star.module for star in self._stars() if isinstance(star, Package) and star.module)
            return next(filter(None, (module.own(name) for module in modules if module.exports(name))), None)
        finally:
            self._following.discard(name)


class Module(Scope):
    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.source = project.linked_source(path)
        self.parser = Parser(self.source)
        super().__init__(self, split_statements(self.source.text), None)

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
        node = current.node
        sources = [base.value for base in node.bases] if isinstance(node, cst.ClassDef) else [current.value]
        for source in filter(None, sources):
            parent = current.scope.resolve(source.value if isinstance(source, cst.Subscript) else source)
            if isinstance(parent, Definition) and parent not in seen:
                seen.add(parent)
                pending.append(parent)
            elif parent and not isinstance(parent, Definition) and current.kind != "class":
                return member(parent, name, span)
    hint = suggestion(name, (known for each in seen for known in each.members.bindings.by_name))
    failure = Unresolved if any(each.kind == "class" for each in seen) else Unreadable
    raise failure(f"`{owner.name}` has no member `{name}`{hint}", span)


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
    raise Unresolved(f"{package.found.path} has no module `{name}`", span)
