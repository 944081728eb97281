"""Gives the evaluator the exports of a schema library, at the version that the importing file gets."""

from importlib import import_module

from contractlint.core.source import Span
from contractlint.evaluate.values import Namespace, Value, external
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.languages.typescript.resolver.specifiers import split_package
from contractlint.notations.builders.natives import Library
from contractlint.notations.builders.packages import PACKAGES, Package, split_request
from contractlint.notations.builders.parsing import PARSERS, Parser
from contractlint.notations.builders.schemas import Dialect
from contractlint.notations.builders.versions import Version, requested
from contractlint.project.checkout import Project
from contractlint.project.paths import parent

_SELF = {"Zod": ("z", "default"), "Valibot": ("default",), "TypeBox": ("Type", "default")}
"""The exports that are the library itself once more."""
_SUBPATHS = {
    "Zod": ("", "/v3", "/v4", "/mini", "/v4/mini", "/v4-mini", "/zod", "/z", "/mod.ts", "/index.ts"),
    "TypeBox": ("", "/type"),
}


def load(project: Project, importer: str, specifier: str, span: Span) -> Value:
    loaded = project.service(_loaded)
    if (importer, specifier) not in loaded:
        loaded[importer, specifier] = _exports(project, importer, specifier, span)
    return loaded[importer, specifier]


def _loaded(_: Project) -> dict[tuple[str, str], Value]:
    return {}


def _exports(project: Project, importer: str, specifier: str, span: Span) -> Value:
    module = project.service(TypeScriptResolver).resolve(importer, specifier).module
    name, _, subpath = split_request(module) or split_request(f"npm:{module}") or (module, "", "")
    package = PACKAGES[name]
    reader = import_module(f"{__package__}.libraries.{package.library.lower()}")
    version = _version(project, parent(importer), specifier, name, subpath, package)
    functions = Library(project, Dialect(package.library, version), reader.member).namespace(
        reader.FUNCTIONS, span
    )
    is_library = subpath in _SUBPATHS.get(package.library, ("",))
    is_whole = is_library and (package.export is None or subpath in ("/zod", "/z"))

    def inside(export: str, at: Span) -> Value:
        return Parser(at, PARSERS[export]) if export in PARSERS else functions.get(export, at)

    def find(export: str, at: Span) -> Value:
        if export == package.export and export in reader.FUNCTIONS:
            return inside(export, at)
        if export == package.export or (is_whole and export in _SELF[package.library]):
            return whole if is_whole else Namespace(span, inside)
        if subpath == "/value" and export in ("Value", "default"):
            return whole
        is_helper = export == "StringEnum" or (subpath == "/value" and export in PARSERS)
        if is_whole or (is_helper and package.library == "TypeBox"):
            return inside(export, at)
        return external(f"{module}.{export}", at)

    whole = Namespace(span, find)
    return whole


def _version(
    project: Project, folder: str, specifier: str, name: str, subpath: str, package: Package
) -> Version:
    if package.library != "Zod":
        return Version(project, folder, name, "", None)
    major = 3 if subpath == "/v3" else 4 if "v4" in subpath or "mini" in name + subpath else None
    written = split_package(specifier)[0]
    wanted = _range(specifier) if split_request(specifier) else _range(requested(project, folder, written))
    if package.export is None:
        return Version(project, folder, name if ":" in specifier else written, wanted, major)
    own = _range(requested(project, folder, "zod"))
    if package.zod_4_from is not None and (wanted or not own):
        major = 4 if Version(project, folder, name, wanted, None).at_least(package.zod_4_from) else 3
    return Version(project, folder, "zod", own, major)


def _range(request: str | None) -> str:
    named = split_request(request or "")
    return named[1] if named else request or ""
