"""Go's modules: where an import path lies in the checkout, by go.mod, its `replace` lines and go.work."""

import re
from collections.abc import Iterator

from contractlint.languages.manifests import text_of
from contractlint.languages.suffixes import GO_MANIFEST
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join, upward

_WORKSPACE = "go.work"
_COMMENT = re.compile(r"(?<!\S)//.*")
_DIRECTIVE = re.compile(r"^[ \t]*(\w+)[ \t]*(?:\(([^)]*)\)|(.*))", re.M)
_WORD = re.compile(r'"[^"]*"|`[^`]*`|=>|(?:(?!=>)\S)+')
_STANDARD_MODULE = "std"
"""The module of Go's own source, whose import paths have no prefix."""


class GoModules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._directives: dict[str, list[list[str]]] = {}
        self._homes: dict[str, str | None] = {}
        self._roots: dict[str | None, dict[str, str | None]] = {}

    def home_of(self, folder: str) -> str | None:
        """The folder of the module that holds a folder."""
        if folder not in self._homes:
            self._homes[folder] = self._nearest(folder, GO_MANIFEST)
        return self._homes[folder]

    def name_in(self, home: str) -> str:
        """The module's path; empty if the folder has no go.mod that states one."""
        return next((words[0] for words in self._stated(child(home, GO_MANIFEST), "module")), "")

    def required(self, home: str) -> list[str]:
        return [words[0] for words in self._stated(child(home, GO_MANIFEST), "require")]

    def folder_of(self, importing_folder: str, path: str) -> str | None:
        """Where a package would lie; None for one from outside the checkout."""
        roots = self._roots_for(self.home_of(importing_folder))
        module = next((prefix for prefix in upward(path) if prefix in roots), None)
        if module is None:
            is_standard = _STANDARD_MODULE in roots and "." not in path.partition("/")[0]
            root, rest = roots[_STANDARD_MODULE] if is_standard else None, path
        else:
            root, rest = roots[module], f".{path[len(module) :]}"
        return None if root is None or is_outside(folder := join(root, rest)) else folder

    def _roots_for(self, home: str | None) -> dict[str, str | None]:
        """The folder of each module that code in one can import, or None for a module that is downloaded."""
        if home not in self._roots:
            work = self._nearest(home or "", _WORKSPACE)
            own = [] if home is None else [home]
            used = [] if work is None else self._stated(child(work, _WORKSPACE), "use")
            roots: dict[str, str | None] = dict.fromkeys(self.required(home or ""))
            # A nested module may import the one at the top without a `replace`.
            roots |= self._named([""])
            roots |= self._replaced(home or "", GO_MANIFEST)
            roots |= self._replaced(work or "", _WORKSPACE)
            roots |= self._named([*(join(work or "", words[0]) for words in used), *own])
            self._roots[home] = roots
        return self._roots[home]

    def _named(self, homes: list[str]) -> dict[str, str]:
        return {name: home for home in homes if (name := self.name_in(home))}

    def _replaced(self, folder: str, manifest: str) -> dict[str, str]:
        return {
            words[0]: join(folder, words[-1].replace("\\", "/"))
            for words in self._stated(child(folder, manifest), "replace")
            if words[-1].startswith(".")
        }

    def _nearest(self, folder: str, name: str) -> str | None:
        return next((above for above in upward(folder) if self._project.is_file(child(above, name))), None)

    def _stated(self, path: str, verb: str) -> list[list[str]]:
        """The arguments of each directive with this verb."""
        if path not in self._directives:
            self._directives[path] = list(_directives(text_of(self._project, path)))
        return [words[1:] for words in self._directives[path] if words[0] == verb]


def _directives(text: str) -> Iterator[list[str]]:
    """Each line of a block is given as a directive of its own."""
    for verb, block, single in _DIRECTIVE.findall(_COMMENT.sub("", text)):
        for line in (block or single).splitlines():
            if words := _WORD.findall(line):
                yield [verb, *(word.strip('"`') for word in words)]
