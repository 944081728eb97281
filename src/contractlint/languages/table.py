"""The source languages. Nothing outside this package knows a suffix or a parser."""

from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.languages.linker import Conventions
from contractlint.languages.suffixes import (
    CARGO_MANIFEST,
    GO_SUFFIX,
    JAVASCRIPT_SUFFIXES,
    MDX_SUFFIX,
    PAGE_SUFFIXES,
    PYTHON_SUFFIXES,
    RUST_SUFFIX,
    is_never_built,
)
from contractlint.project.checkout import Project

if TYPE_CHECKING:
    from contractlint.ir.modules import Module


class Language(Struct, frozen=True):
    """Its parts are named as `module:attribute`, and imported only when a file needs them."""

    name: str
    suffixes: tuple[str, ...]
    module: str = ""
    """A `Module`, made from a project and a path."""
    comments: str = ""
    """Its `CommentSyntax`. Without one, its files can hold no suppression."""
    scanner: str = ""
    """A function from a path and the file's bytes to a `Scan` of its imports."""
    documents: tuple[str, ...] = ()
    """The suffixes of other files that hold its imports, and are read for nothing else."""
    linker: str = ""
    """A `Linker`. Without one, the language has no part in the import graph."""
    conventions: str = ""
    """Its `Conventions`, where the default ones do not fit."""
    manifest: str = ""
    """The name of the file whose dependencies are imports in their own right."""
    summarizer: str = ""
    """A function from a path, its bytes, a question and a subject to what the linker noted as a summary."""
    slow_modules: tuple[str, ...] = ()
    """Those that reading its code needs, and that take long to import."""


LANGUAGES = [
    Language(
        "typescript",
        JAVASCRIPT_SUFFIXES,
        module="contractlint.languages.typescript.outline:ScriptModule",
        comments="contractlint.languages.typescript.comments:SYNTAX",
        scanner="contractlint.languages.typescript.scanner.imports:scan_javascript",
        documents=(MDX_SUFFIX,),
        linker="contractlint.languages.typescript.linker:ScriptLinker",
        conventions="contractlint.languages.typescript.conventions:ScriptConventions",
        summarizer="contractlint.languages.typescript.scanner.summaries:summarize",
    ),
    Language(
        "python",
        PYTHON_SUFFIXES,
        module="contractlint.languages.python.outline:PythonModule",
        comments="contractlint.languages.python.comments:SYNTAX",
        scanner="contractlint.languages.python.scanner:scan_python",
        linker="contractlint.languages.python.linker:PythonLinker",
        conventions="contractlint.languages.python.conventions:PythonConventions",
        slow_modules=("contractlint.languages.python.outline", "contractlint.languages.python.pieces"),
    ),
    Language(
        "go",
        (GO_SUFFIX,),
        module="contractlint.languages.go.outline:GoModule",
        comments="contractlint.languages.go.comments:SYNTAX",
        scanner="contractlint.languages.go.scanner:scan_go",
        linker="contractlint.languages.go.linker:GoLinker",
        conventions="contractlint.languages.go.conventions:GoConventions",
    ),
    Language(
        "rust",
        (RUST_SUFFIX,),
        module="contractlint.languages.rust.outline:RustFile",
        comments="contractlint.languages.rust.comments:SYNTAX",
        scanner="contractlint.languages.rust.scanner:scan_rust",
        linker="contractlint.languages.rust.linker:CrateLinker",
        conventions="contractlint.languages.rust.conventions:CrateConventions",
        manifest=CARGO_MANIFEST,
    ),
]


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)


def code_language_of(path: str) -> Language | None:
    """Also that of the scripts in a page, which is no source file otherwise."""
    return LANGUAGES[0] if path.endswith(PAGE_SUFFIXES) else language_of(path)


def import_language_of(path: str) -> Language | None:
    """The language whose linker answers for a source file or a manifest."""
    for language in LANGUAGES:
        if path.endswith(language.suffixes):
            return language if language.linker else None
    name = path.rpartition("/")[2]
    for language in LANGUAGES:
        if name.endswith(language.documents) or (name and name == language.manifest):
            return language
    return None


def with_imports(paths: Iterable[str]) -> list[str]:
    """The files that are nodes of the import graph: scanned sources, and manifests such as a crate's."""
    manifests = [language.manifest for language in LANGUAGES if language.manifest]
    scanned = (
        suffix
        for language in LANGUAGES
        if language.scanner
        for suffix in language.suffixes + language.documents
    )
    endings = (*scanned, *(f"/{name}" for name in manifests))
    found = [path for path in paths if path.endswith(endings) or path in manifests]
    return [path for path in found if not (path.endswith(GO_SUFFIX) and is_never_built(path))]


def by_language(paths: Collection[str]) -> list[list[str]]:
    """The source files of each language that has any."""
    groups = ([path for path in paths if path.endswith(language.suffixes)] for language in LANGUAGES)
    return list(filter(None, groups))


def with_manifests(project: Project, paths: list[str]) -> list[str]:
    """Some sorted files, and the manifest of each crate whose root is among them."""
    sources = [(path, conventions_of(project, path)) for path in paths if path.endswith(RUST_SUFFIX)]
    manifests = [conventions.manifest_of(path) for path, conventions in sources if conventions.is_root(path)]
    return sorted({*paths, *filter(None, manifests)}) if manifests else paths


def with_kinds(paths: Iterable[str], kinds: Collection[str]) -> list[str]:
    """The files whose imports may count. Rust's sources need no scan unless their paths are asked for."""
    return [path for path in paths if "use" in kinds or not path.endswith(RUST_SUFFIX)]


def conventions_of(project: Project, path: str) -> Conventions:
    known = project.service(_conventions)
    if path not in known:
        language = import_language_of(path)
        part = language.conventions if language else ""
        known[path] = project.service(load(part) if part else Conventions)
    return known[path]


def _conventions(_: Project) -> dict[str, Conventions]:
    return {}


@cache
def load(part: str) -> Any:
    module, _, attribute = part.partition(":")
    return getattr(import_module(module), attribute)


def open_module(project: Project, path: str) -> "Module":
    """The same object for each file of a project."""
    project.dependencies.use(path)
    modules = project.service(_modules)
    if path not in modules:
        language = code_language_of(path)
        if language is None or not language.module:
            raise Unreadable(f"{path} is not in a language that is read")
        modules[path] = load(language.module)(project, path)
    return modules[path]


def _modules(_: Project) -> dict[str, "Module"]:
    return {}
