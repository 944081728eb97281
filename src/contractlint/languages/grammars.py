"""The parsers of tree-sitter, one for each grammar."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from tree_sitter import Language, Parser, Range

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


def ranges_of(data: bytes | bytearray, stretches: Iterable[tuple[int, int]]) -> Iterator[Range]:
    """What a parser is confined to. The stretches are in bytes, and in order."""
    row = counted = 0
    for stretch in stretches:
        points = []
        for offset in stretch:
            row, counted = row + data.count(b"\n", counted, offset), offset
            points.append((row, offset - data.rfind(b"\n", 0, offset) - 1))
        yield Range(points[0], points[1], *stretch)
