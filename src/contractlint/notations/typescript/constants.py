"""The values of a script's constants, with the libraries of the table plugged into the evaluator."""

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.javascript.constants import Constants
from contractlint.evaluate.values import Value
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.table import load
from contractlint.languages.typescript.modules import Binding, External, Scope
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.notations.typescript.libraries import Library, library_of
from contractlint.notations.typescript.package_addresses import split_address
from contractlint.project.checkout import Project


class PackageImport(Struct, frozen=True):
    """One file's import of a library's package."""

    importer: str
    specifier: str
    """As it is written, which may be an alias or may name a version."""
    module: str
    """The specifier with its aliases undone."""
    package: str
    subpath: str
    export: str | None
    """The name under which the package re-exports the library. None if it is the library itself."""


def constants_of(project: Project) -> Constants:
    return project.service(_constants)


def value_of(project: Project, binding: Binding, span: Span) -> Value:
    """The same object each time for a declaration. `span` is where the name is used."""
    return constants_of(project).value_of(binding, span)


def evaluate(scope: Scope, expression: SyntaxNode) -> Value:
    """The value of an expression that stands at the top level of a file or a namespace."""
    constants = constants_of(scope.project)
    return constants.evaluate(scope, constants.lowering(scope).expression(expression))


def _constants(project: Project) -> Constants:
    loaded: dict[tuple[str, str], Value] = {}

    def library_module(binding: External, span: Span) -> Value | None:
        library = library_of(binding.package)
        if library is None or not library.values:
            return None
        key = (binding.importer, binding.written)
        if key not in loaded:
            loaded[key] = load(library.values)(project, _package_import(project, library, binding), span)
        return loaded[key]

    return Constants(library_module)


def _package_import(project: Project, library: Library, binding: External) -> PackageImport:
    module = project.service(TypeScriptResolver).resolve(binding.importer, binding.written).module
    package, _, subpath = split_address(module) or split_address(f"npm:{module}") or (module, "", "")
    export = library.reexported_by.get(package)
    return PackageImport(binding.importer, binding.written, module, package, subpath, export)
