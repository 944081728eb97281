"""A Go file as a `Module`. A method is listed in its file as `Type.method`, and again in its type."""

from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Annotation, Definition, DefinitionKind, Form
from contractlint.ir.modules import External, Module, Namespace, Target
from contractlint.languages.go.files import Symbol, library_name
from contractlint.languages.go.lowering import Lowering
from contractlint.languages.go.lowering_types import StructField, annotation, parts_of, syntax_of
from contractlint.languages.go.packages import Package, Packages
from contractlint.languages.go.tokens import PREDECLARED, is_exported
from contractlint.languages.syntax import children, text
from contractlint.project.checkout import Project


class GoModule(Module):
    def __init__(self, project: Project, path: str) -> None:
        self.source = project.source(path)
        self._packages = project.service(Packages)
        self._definitions = project.service(Definitions)
        self._file = self._packages.file(path)

    def outline(self) -> Sequence[Definition]:
        return [self._definitions.of(symbol) for symbol in self._file.declarations]

    def require_valid_syntax(self) -> None:
        self._file.syntax.require_all_intact()

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        return self._definitions.namespace(self._packages.of(self._file)).member(name)

    def lookup(self, name: str, at: Span, *, is_type: bool = False) -> Target | None:
        if name not in self._file.symbols:
            if name in PREDECLARED:
                return External(name)
            if path := self._file.imported_as(name):
                return self._imported(path)
        if symbol := self._packages.find(self._file, name, at):
            return self._definitions.of(symbol)
        path = self._packages.import_path(self._file, name)
        return self._imported(path) if path else None

    def _imported(self, path: str) -> Target:
        package = self._packages.imported(self._file, path)
        return self._definitions.namespace(package) if package else External(library_name(path))


class Definitions:
    """Makes one definition for each symbol, however it is reached."""

    def __init__(self, project: Project) -> None:
        self._packages = project.service(Packages)
        self._definitions: dict[Symbol, Definition] = {}
        self._namespaces: dict[Package, Namespace] = {}

    def of(self, symbol: Symbol) -> Definition:
        if symbol not in self._definitions:
            kind = _kind(symbol)
            bases = _bases(symbol) if kind == "class" else ()
            self._definitions[symbol] = Definition(
                symbol.name,
                kind,
                symbol.span,
                symbol.extent,
                partial(self._lower, symbol, kind),
                is_exported(symbol.name.rpartition(".")[2]),
                tuple(base.span.text for base in bases),
            )
        return self._definitions[symbol]

    def namespace(self, package: Package) -> Namespace:
        return self._namespaces.setdefault(package, _PackageNamespace(self, package))

    def _lower(self, symbol: Symbol, kind: DefinitionKind) -> Form:
        lowering = Lowering(self._packages, symbol.file, symbol.iota)
        if kind == "function":
            return lowering.function(symbol.node)
        parameters = tuple(form.TypeParameter(name) for name in symbol.type_parameters)
        if kind != "class":
            value = lowering.expression(symbol.value) if symbol.value else None
            return form.Variable(
                symbol.extent,
                value,
                type_parameters=parameters,
                annotation=symbol.annotation,
                is_constant=symbol.kind == "const",
            )
        bases = _bases(symbol)
        return form.ClassOf(
            symbol.extent,
            symbol.name,
            tuple(base.name for base in bases if base.name),
            {},
            base_types=bases,
            type_parameters=parameters,
            list_definitions=lambda: [*self._declared_inside(symbol, lowering), *self._methods(symbol)],
        )

    def _declared_inside(self, owner: Symbol, lowering: Lowering) -> Iterator[Definition]:
        """The fields of a struct, or the methods of an interface."""
        yield from map(_field, syntax_of(owner.annotation).fields if owner.annotation else ())
        for method in _interface_parts(owner, "method_elem"):
            name, span = method.child_by_field_name("name") or method, lowering.syntax.span
            yield Definition(
                text(name), "function", span(name), span(method), partial(lowering.function, method)
            )

    def _methods(self, owner: Symbol) -> Iterator[Definition]:
        for symbol in self._packages.of(owner.file).methods_of(owner.name):
            listed = self.of(symbol)
            name, lower = symbol.name.partition(".")[2], partial(getattr, listed, "form")
            yield Definition(name, "function", listed.span, listed.extent, lower, listed.is_exported)


class _PackageNamespace(Namespace):
    def __init__(self, definitions: Definitions, package: Package) -> None:
        self._definitions = definitions
        self._package = package

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        symbol = self._package.find(name)
        return self._definitions.of(symbol) if symbol else None


def _kind(symbol: Symbol) -> DefinitionKind:
    if symbol.kind in ("type", "alias"):
        has_members = symbol.annotation and syntax_of(symbol.annotation).kind in ("struct", "interface")
        return "class" if has_members else "type"
    return "function" if symbol.kind == "func" else "variable"


def _bases(owner: Symbol) -> tuple[Annotation, ...]:
    """The types that a struct or an interface embeds."""
    fields = syntax_of(owner.annotation).fields if owner.annotation else []
    embedded = [field.annotation for field in fields if field.is_embedded]
    embedded += (annotation(owner.file.syntax, node) for node in _interface_parts(owner, "type_elem"))
    return tuple(parts_of(base)[0] if base.kind == "pointer" else base for base in embedded)


def _interface_parts(owner: Symbol, kind: str) -> list[Node]:
    return [part for part in children(owner.type) if part.type == kind]


def _field(field: StructField) -> Definition:
    tag = (form.Constant(field.tag_span, field.tag.text),) if field.tag.text else ()
    lower = partial(form.Variable, field.extent, None, tag, annotation=field.annotation)
    return Definition(field.name, "variable", field.span, field.extent, lower, is_exported(field.name))
