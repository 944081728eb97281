"""Tells whether anything uses a declaration. Drift in what nothing uses breaks nothing."""

from contractlint.audit.inventory import Inventory
from contractlint.languages.table import open_module
from contractlint.pairing.entries import Entry
from contractlint.pairing.homes import Home
from contractlint.project.search import files_holding, holds_name


class Usage:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._project = inventory.project
        self._code: dict[str, list[str]] = {}
        for path in inventory.code:
            self._code.setdefault(inventory.home_of(path).language, []).append(path)

    def is_used(self, entry: Entry) -> bool:
        """A document is published, and so always in use."""
        name = entry.name.rpartition("::")[2].partition(".")[0]
        return not entry.home.language or self._is_used(entry.home, entry.path, name, set())

    def _is_used(self, home: Home, path: str, name: str, seen: set[str]) -> bool:
        """By another file, or in its own file by code or by a declaration that is used itself."""
        seen.add(name)
        for other in files_holding(self._project, self._code[home.language], name):
            has_its_own = any(symbol.name == name for symbol in self._inventory.declared.get(other, ()))
            if not has_its_own and other != path and holds_name(self._project.source(other).text, name):
                return True
        declared = {symbol.name for symbol in self._inventory.declared.get(path, ())}
        outline = open_module(self._project, path).outline()
        users = [user for user in outline if user.name not in seen and holds_name(user.extent.text, name)]
        return any(
            user.name not in declared
            or (user.kind == "class" and not user.derives_from)
            or self._is_used(home, path, user.name, seen)
            for user in users
        )
