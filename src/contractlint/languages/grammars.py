"""The parsers of tree-sitter, one for each grammar."""

from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from tree_sitter import Language, Parser

TYPESCRIPT = ("tree_sitter_typescript", "language_typescript")
TSX = ("tree_sitter_typescript", "language_tsx")


@cache
def parser_of(package: str, function: str) -> Parser:
    return Parser(Language(getattr(_native_part(package), function)()))


@cache
def _native_part(package: str) -> ModuleType:
    """A grammar's package imports `importlib.resources`, which takes longer than parsing most files."""
    outer = find_spec(package)
    inner = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if not inner or not inner.loader:
        return import_module(package)
    module = module_from_spec(inner)
    inner.loader.exec_module(module)
    return module
