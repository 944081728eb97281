"""Tells from text alone which `export *` may lead to a name, so that a barrel's other files stay unparsed."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.languages.typescript.tokens import string_value
from contractlint.project.checkout import Project

_STAR = re.compile(r"""export\s*(?:type\s*)?\*(?!\s*as\b)(?:\s*from\s*["']([^"'\n]+)["'](?!\w))?""")
_SPREAD = re.compile(r"\.\.\.\s*require\b")
_WORD = re.compile(r"[\w$]+")
_SEARCHES_BEFORE_INDEXING = 30


class _Barrel:
    """The stars of one file, and the text of all that lies behind each. None stands for any name."""

    def __init__(self, stars: list[tuple[str, Target]], texts: list[list[str] | None]) -> None:
        self._stars = stars
        self._texts = texts
        self._searches = 0
        self._places: dict[str, list[int]] = {}
        self._open = [place for place, behind in enumerate(texts) if behind is None]

    def leading_to(self, name: str) -> list[tuple[str, Target]]:
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_INDEXING:
            for place, behind in enumerate(self._texts):
                for word in {word for text in behind or () for word in _WORD.findall(text)}:
                    self._places.setdefault(word, []).append(place)
        if self._places and _WORD.fullmatch(name):
            places = self._places.get(name, [])
        else:
            places = [
                place
                for place, behind in enumerate(self._texts)
                if any(_has_word(text, name) for text in behind or ())
            ]
        return [self._stars[place] for place in sorted([*places, *self._open])]


class Stars:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolve = project.service(TypeScriptResolver).resolve
        self._barrels: dict[tuple[str, Node | None, bool], _Barrel] = {}

    def leading_to(
        self, name: str, path: str, stars: Sequence[Node], types: bool
    ) -> list[tuple[str, Target]]:
        """`stars` are the specifiers that the file at `path` has."""
        key = (path, stars[0] if stars else None, types)
        if key not in self._barrels:
            targets = [(star, self._resolve(path, star, types=types)) for star in map(string_value, stars)]
            texts = [self._texts_behind(path, target, types) for _, target in targets]
            self._barrels[key] = _Barrel(targets, texts)
        return self._barrels[key].leading_to(name)

    def _texts_behind(self, barrel: str, start: Target, types: bool) -> list[str] | None:
        texts: dict[str, str] = {}
        pending = [start]
        while pending:
            target = pending.pop()
            if target.external:
                return None
            if target.file and target.file not in texts:
                self._project.dependencies.link(barrel, target.file)
                try:
                    texts[target.file] = text = self._project.linked_source(target.file).text
                except InputError:
                    return None
                specifiers = _STAR.findall(text)
                if "" in specifiers or _SPREAD.search(text):
                    return None
                pending += [self._resolve(target.file, star, types=types) for star in specifiers]
        return list(texts.values())


def _has_word(text: str, word: str) -> bool:
    end = 0
    while word and (start := text.find(word, end)) >= 0:
        end = start + len(word)
        if not _WORD.match(text[start - 1 : start]) and not _WORD.match(text, end):
            return True
    return False
