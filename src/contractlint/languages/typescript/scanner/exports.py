"""Which exports of a TypeScript module are only types, since passing one of those on loads nothing."""

import re
from functools import cached_property

from contractlint.core.errors import Unreadable
from contractlint.languages.typescript.scanner.imports import Script, script_bytes
from contractlint.languages.typescript.scanner.uses import bindings

Origin = tuple[str, str, bool]
"""The specifier that an export may come from, its name there, and whether it is marked `type`."""
_DECLARATION = re.compile(
    rb"\n[ \t]*+(?=[adefilntvc])(export\s++)?(default\s++)?"
    rb"(?:(?:declare|abstract|async|const(?=\s++enum))\s++)*+"
    rb"(?:(interface|type)|const|let|var|class|enum|namespace|function\s*+\*?)\s++([\w$]++)"
)
_EXPORTED_VALUE = re.compile(rb"xport (?<=\nexport )(?:const|(?:async )?function|class) ([\w$]++)")
_EXPORT_LIST = re.compile(
    rb"xport(?<=\bexport)\s*+(?:(type\s*+)?(\{[^{}]*+\})(?!\s*+from)|default\s++([\w$]++)\s*+;?$)", re.M
)


class Exports:
    """The names that a module exports, read from the starts of its lines."""

    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._data = script_bytes(data)
        self._locals: dict[bytes, bytes] = {}

    def look_up(self, name: str) -> bool | list[Origin]:
        """Whether the export is only a type, or else the modules that it may be passed on from."""
        spelled = name.encode()
        if spelled in self._plain_values:
            return False
        return self._is_type[spelled] if spelled in self._is_type else self._origins(spelled)

    @cached_property
    def _plain_values(self) -> set[bytes]:
        return set(_EXPORTED_VALUE.findall(self._data))

    @cached_property
    def _is_type(self) -> dict[bytes, bool]:
        exported: dict[bytes, bool] = {}
        declared: dict[bytes, bool] = {}
        for is_exported, is_default, is_type, name in _DECLARATION.findall(b"\n" + self._data):
            names, name = (exported, b"default" if is_default else name) if is_exported else (declared, name)
            names[name] = names.get(name, True) and bool(is_type)
        for is_type_list, clause, default in _EXPORT_LIST.findall(self._data):
            for local, name, is_marked in bindings(clause) if clause else [(default, b"default", False)]:
                if is_type_list or is_marked or local in declared:
                    is_only_type = bool(is_type_list or is_marked or declared[local])
                    exported[name] = exported.get(name, True) and is_only_type
                else:
                    self._locals[name] = local
        return exported

    @cached_property
    def _script(self) -> Script:
        try:
            return Script(self._path, self._data)
        except Unreadable:
            return Script(self._path, b"")

    def _origins(self, name: bytes) -> list[Origin]:
        named, starred = [], []
        for found, (at, clause) in zip(self._script.imports, self._script.sites, strict=False):
            is_export, is_type = self._data.startswith(b"export", at), found.kind == "type"
            for original, local, is_marked in (
                bindings(clause.removeprefix(b"type" * is_type)) if clause else ()
            ):
                if local == b"*":
                    starred.append((found.specifier, name.decode(), is_type))
                elif local == (name if is_export else self._locals.get(name)):
                    named.append((found.specifier, original.decode(errors="replace"), is_type or is_marked))
        return named or starred
