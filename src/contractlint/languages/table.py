"""The source languages. Nothing outside this package knows a suffix or a parser."""

from importlib import import_module
from typing import Any

from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.ir.modules import Module
from contractlint.project.checkout import Project


class Language(Struct, frozen=True):
    """Its parts are named as `module:attribute`, and imported only when a file needs them."""

    name: str
    suffixes: tuple[str, ...]
    module: str = ""
    """A `Module`, made from a project and a path."""


LANGUAGES = [
    Language(
        "typescript",
        (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte", ".astro"),
        module="contractlint.languages.typescript.outline:ScriptModule",
    ),
    Language("python", (".py", ".pyi"), module="contractlint.languages.python.outline:PythonModule"),
    Language("go", (".go",)),
    Language("rust", (".rs",)),
]


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)


def load(part: str) -> Any:
    module, _, attribute = part.partition(":")
    return getattr(import_module(module), attribute)


def open_module(project: Project, path: str) -> Module:
    """The same object for each file of a project."""
    modules = project.service(_modules)
    if path not in modules:
        language = language_of(path)
        if language is None or not language.module:
            raise Unreadable(f"{path} is not in a language that is read")
        modules[path] = load(language.module)(project, path)
    return modules[path]


def _modules(_: Project) -> dict[str, Module]:
    return {}
