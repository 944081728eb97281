"""A very large file, parsed a page at a time.

A tree takes up to a hundred times the size of its text. So each page is parsed once to learn its names and
is then dropped, and only the pages that a contract needs are parsed again and kept.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from msgspec import Struct
from tree_sitter import Node

from contractlint.languages.typescript.statements import Alias, Import, Index

PAGE_BYTES = 1 << 17
_MAX_FAILED_CUTS = 5
_CUT = re.compile(rb"\n(?<=[;}]\n)\s*+(?=/\*\*|(?:export|declare|interface|type|const|function|class) )")
"""The end of a line that seems to end a statement. A page that parses without an error confirms it."""

T = TypeVar("T")
Parse = Callable[[int, int], Node]


class _PagedIndex(Struct):
    declared: Mapping[str, list[Node]]
    imported: Mapping[str, Import | Alias]
    exported: Mapping[str, Import | Alias | Node]
    stars: list[Node] = []
    globals: list[Node] = []
    effects: list[Node] = []
    modules: dict[str, None] = {}
    is_module: bool = False


AnyIndex: TypeAlias = Index | _PagedIndex


class Pages:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self._cuts = [0]
        self._kept: dict[int, tuple[Node, Index]] = {}
        self._declared = _Names(lambda page: self._page(page)[1].declared)
        self._imported = _Names(lambda page: self._page(page)[1].imported)
        self._exported = _Names(lambda page: self._page(page)[1].exported)
        self.index = _PagedIndex(_AllDeclarations(self._declared), self._imported, self._exported)

    @classmethod
    def of(cls, data: bytes, parse: Parse) -> "Pages | None":
        """None if the file cannot be cut into pages that are free of errors."""
        pages, failures = cls(parse), 0
        while (start := pages._cuts[-1]) < len(data):
            cut = _CUT.search(data, start + (PAGE_BYTES << failures))
            end = cut.start() + 1 if cut else len(data)
            root = parse(start, end)
            failures = failures + 1 if root.has_error else 0
            if failures and (cut is None or failures == _MAX_FAILED_CUTS):
                return None
            if not failures:
                pages._add(root, end)
        return pages

    @property
    def has_error(self) -> bool:
        return False

    def first_named_child_for_byte(self, offset: int) -> Node | None:
        """As the root of a whole tree would answer."""
        page = min(bisect_right(self._cuts, offset), len(self._cuts) - 1) - 1
        return self._page(page)[0].first_named_child_for_byte(offset)

    def _add(self, root: Node, end: int) -> None:
        page, own, whole = len(self._cuts) - 1, Index(root.named_children), self.index
        self._cuts.append(end)
        self._declared.add(page, own.declared)
        self._imported.add(page, own.imported)
        self._exported.add(page, own.exported)
        whole.stars += own.stars
        whole.globals += own.globals
        whole.effects += own.effects
        whole.modules |= own.modules
        whole.is_module |= own.is_module

    def _page(self, page: int) -> tuple[Node, Index]:
        if page not in self._kept:
            root = self._parse(self._cuts[page], self._cuts[page + 1])
            self._kept[page] = root, Index(root.named_children)
        return self._kept[page]


class _Names(Mapping[str, T]):
    """One table of the index. It knows the pages of each name, and the last of them decides."""

    def __init__(self, table_of: Callable[[int], Mapping[str, T]]) -> None:
        self._table_of = table_of
        self._pages: dict[str, tuple[int, ...]] = {}

    def add(self, page: int, names: Iterable[str]) -> None:
        alone = (page,)
        for name in names:
            self._pages[name] = self._pages.get(name, ()) + alone

    def entries(self, name: str) -> Iterator[T]:
        return (self._table_of(page)[name] for page in self._pages[name])

    def __getitem__(self, name: str) -> T:
        return self._table_of(self._pages[name][-1])[name]

    def __contains__(self, name: object) -> bool:
        return name in self._pages

    def __iter__(self) -> Iterator[str]:
        return iter(self._pages)

    def __len__(self) -> int:
        return len(self._pages)


class _AllDeclarations(Mapping[str, list[Node]]):
    """Declarations of one name merge, whichever pages they are on."""

    def __init__(self, names: _Names[list[Node]]) -> None:
        self._names = names

    def __getitem__(self, name: str) -> list[Node]:
        return [node for nodes in self._names.entries(name) for node in nodes]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
