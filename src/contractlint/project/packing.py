"""Turns a graph of structs into plain data and back, for a pipe or the cache. Unpacking runs no stored code.

A value is a scalar, or a list of a tag and its parts. What has an identity stands once in a table of rows,
and the tag `row` refers to it. An object of a type that is not listed, such as a function, stays behind: its
row is a handle, by which it can be called from afar.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from types import ModuleType
from typing import Any, TypeAlias

from msgspec import UNSET, Struct

from contractlint.core.source import NOWHERE, Source, Span
from contractlint.project.folder import Folder

Packed: TypeAlias = Any
_SCALARS = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


class Vocabulary:
    """What may be packed: the structs and enums that some modules declare."""

    def __init__(self, modules: Iterable[ModuleType], constants: Iterable[object] = ()) -> None:
        """`constants` are values that code compares by identity."""
        self.types: dict[str, Any] = {"Span": Span}
        for module in modules:
            for name, value in vars(module).items():
                if (
                    isinstance(value, type)
                    and issubclass(value, Struct | Enum)
                    and value not in (Struct, Enum)
                ):
                    self.types[name] = value
        self.names = {kind: name for name, kind in self.types.items()}
        self.constants = [UNSET, NOWHERE.source, *constants, *self.types.values()]


class Packer:
    def __init__(self, vocabulary: Vocabulary, folder: Folder, prepare: Callable[[Any], Any]) -> None:
        """`prepare` gives what to pack in the place of an object."""
        self._names, self._folder, self._prepare = vocabulary.names, folder, prepare
        self.objects = list(vocabulary.constants)
        """What each row was made from. The constants come first, and have no rows to send."""
        self._numbers = {id(value): number for number, value in enumerate(self.objects)}
        self._rows: list[Packed] = []

    def take_rows(self) -> list[Packed]:
        """Those that were added since it was last called."""
        rows, self._rows = self._rows, []
        return rows

    def pack(self, value: Any) -> Packed:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is list or kind is tuple:
            return [kind.__name__, *map(self.pack, value)]
        if kind is dict:
            return ["dict", *(self.pack(part) for item in value.items() for part in item)]
        if kind is set or kind is frozenset:
            return [kind.__name__, *sorted(map(self.pack, value), key=repr)]
        if id(value) not in self._numbers:
            if kind in self._names and isinstance(value, Enum):
                return [self._names[kind], value.value]
            if kind in self._names and kind.__struct_config__.frozen:
                return self._row(value)
            self._rows.append(self._row(self._prepare(value)))
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return ["row", self._numbers[id(value)]]

    def _row(self, value: Any) -> Packed:
        if isinstance(value, Source):
            own = self._folder.sources.get(value.path)
            return (
                ["file", value.path] if own and own.text == value.text else ["text", value.path, value.text]
            )
        for kind in type(value).__mro__:
            if kind in self._names:
                fields = (getattr(value, name) for name in kind.__struct_fields__)  # type: ignore[attr-defined]
                return [self._names[kind], *map(self.pack, fields)]
        return ["handle"]


class Unpacker:
    def __init__(
        self, vocabulary: Vocabulary, open_file: Callable[[str], Source], handle: Callable[[int], object]
    ) -> None:
        """`handle` gives a stand-in for the object that stayed behind under a number."""
        self._types, self._open_file, self._handle = vocabulary.types, open_file, handle
        self._objects = dict(enumerate(vocabulary.constants))
        self._rows: list[Packed] = [None] * len(self._objects)

    def add_rows(self, rows: Sequence[Packed]) -> None:
        """A row is unpacked only when something refers to it."""
        self._rows += rows

    def unpack(self, packed: Packed) -> Any:
        if type(packed) is not list:
            return packed
        tag = packed[0]
        if tag == "row":
            return self._object(packed[1])
        parts = [self.unpack(part) if type(part) is list else part for part in packed[1:]]
        if kind := self._types.get(tag):
            if issubclass(kind, Enum):
                return kind(*parts)
            return kind(**dict(zip(kind.__struct_fields__, parts, strict=True)))
        if tag == "dict":
            return dict(zip(parts[::2], parts[1::2], strict=True))
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](parts)
        return self._open_file(*parts) if tag == "file" else Source(*parts)

    def _object(self, number: int) -> Any:
        if number not in self._objects:
            row = self._rows[number]
            self._objects[number] = self._handle(number) if row == ["handle"] else self.unpack(row)
        return self._objects[number]
