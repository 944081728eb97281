"""Tells whether anything uses a declaration, and whether its users know of what it lacks."""

from functools import cache

from contractlint.audit.inventory import Inventory
from contractlint.languages.table import open_module
from contractlint.pairing.entries import Entry
from contractlint.pairing.homes import Home
from contractlint.pairing.names import name_words, stem
from contractlint.project.search import Corpus, holds_name


class Usage:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._project = inventory.project
        self._code_in = cache(self._corpus_of)

    def _corpus_of(self, language: str) -> Corpus:
        paths = (path for path in self._inventory.code if self._inventory.home_of(path).language == language)
        return Corpus(self._project, paths)

    def are_used(self, *entries: Entry) -> bool:
        """A document is published, and so always in use."""
        in_code = (entry for entry in entries if entry.home.language)
        return all(self._is_used(entry.home, entry.path, _own_name(entry), set()) for entry in in_code)

    def knows(self, entry: Entry, spellings: list[str]) -> bool:
        """Whether its party spells a value or a field. A slip is one that the party has never heard of.

        A single word has many meanings, so it counts only in the files that name the declaration.
        A file that declares a namesake may only have a better copy, and so does not count.
        """
        code = self._code_in(entry.home.language)
        paths = {path for path in code.naming(*spellings) if self._inventory.home_of(path) == entry.home}
        namesakes = self._inventory.by_stem.get(stem(entry.name), ())
        paths -= {other.path for other in namesakes if (other.path, other.name) != (entry.path, entry.name)}
        if paths and len(name_words(spellings[0])) < 2:
            paths &= set(code.naming(_own_name(entry)))
        return bool(paths)

    def _is_used(self, home: Home, path: str, name: str, seen: set[str]) -> bool:
        """By another file, or in its own file by code or by a declaration that is used itself."""
        seen.add(name)
        for other in self._code_in(home.language).holding(name):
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


def _own_name(entry: Entry) -> str:
    return entry.name.rpartition("::")[2].partition(".")[0]
