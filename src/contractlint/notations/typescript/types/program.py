"""What a type's meaning depends on beyond imports: globals, and members that other files add to interfaces.

The compiler looks at every file. That would make a contract pay for the size of the repository, so these are
looked at: the file that a reference names, what it imports for effect, and the declaration files around it.
For an interface that other files can reach, the rest of its package is searched too, but not parsed.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.languages.typescript.files import AMBIENT_SUFFIX, TYPESCRIPT_SUFFIXES
from contractlint.languages.typescript.modules import Binding, Declared, Scope, module
from contractlint.languages.typescript.tokens import string_value
from contractlint.notations.typescript.types.budget import start_budget
from contractlint.project.checkout import Project
from contractlint.project.paths import is_within, parent, upward
from contractlint.project.search import files_holding
from contractlint.shapes.model import Shape

_AMBIENT_FOLDERS = ("types", "@types", "typings")
_AUGMENTATION = re.compile(r"""declare\s+(?:global\b|module\s*["'])""")
_STATEMENT = re.compile(rb"""declare (?:global\b|module ["'])""")
_MANIFESTS = ("package.json", "deno.json", "deno.jsonc")


class _Packages:
    """Finds the files of a package that add members to something."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._roots: dict[str, str] = {}
        self._augmenting: dict[str, list[str]] = {}

    def augmenting_beside(self, path: str) -> list[str]:
        root = self._root_of(parent(path))
        if root not in self._augmenting:
            paths = (other for other in self._project.all_files if other.endswith(TYPESCRIPT_SUFFIXES))
            own = (
                other for other in paths if is_within(other, root) and self._root_of(parent(other)) == root
            )
            signed = files_holding(self._project, own, "declare global", "declare module ")
            self._augmenting[root] = list(filter(self._augments, signed))
        return self._augmenting[root]

    def _root_of(self, folder: str) -> str:
        if folder not in self._roots:
            roots = (
                above for above in upward(folder) if set(_MANIFESTS) & set(self._project.list_dir(above))
            )
            self._roots[folder] = next(roots, "")
        return self._roots[folder]

    def _augments(self, path: str) -> bool:
        try:
            return _STATEMENT.search(self._project.read_bytes(path)) is not None
        except InputError:
            return False


class Program:
    """The types that have been worked out, for all references that see the same added members."""

    def __init__(self, project: Project, augmenting: tuple[str, ...]) -> None:
        self._project = project
        self._augmenting = augmenting
        self.memory: dict[object, Shape] = {}

    def merged_with(self, declared: Declared) -> list[Declared]:
        """An interface or a class, and each `declare module` or `declare global` part of it."""
        parts = [original := _augmented(declared)]
        scope = original.scope
        is_open = original.kind == "interface" and (scope.is_global or original.name in scope.index.exported)
        beside = self._project.service(_Packages).augmenting_beside(scope.file.path) if is_open else []
        for path in dict.fromkeys((*self._augmenting, *beside)):
            if declared.name in self._project.source(path).text:
                scope = module(self._project, path)
                for block in (scope.globals(), *map(scope.namespace, scope.index.modules)):
                    added = block.own(declared.name, "type") if block else None
                    if isinstance(added, Declared) and added.kind == "interface":
                        are_global = added.scope.is_global and original.scope.is_global
                        parts += [added] * (are_global or _augmented(added) == original)
        return list(dict.fromkeys([*parts, declared]))


class Programs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._budget = start_budget()
        self._programs: dict[tuple[str, ...], Program] = {}
        self._augmenting: dict[Scope, tuple[str, ...]] = {}
        self._augments: dict[str, bool] = {}
        self._declaration_files: dict[str, list[str]] = {}

    def begin_reference(self) -> None:
        if self._budget.is_exhausted:
            # What was cut short says nothing about the next reference.
            self._programs.clear()
        self._budget = start_budget()

    def of(self, scope: Scope) -> Program:
        if scope not in self._augmenting:
            path = scope.file.path
            effects = (scope.resolve(string_value(source), "type").file for source in scope.index.effects)
            near = [path, *filter(None, effects), *self._declarations_around(posixpath.dirname(path))]
            for other in near:
                self._project.dependencies.link(path, other)
            self._augmenting[scope] = tuple(filter(self._has_augmentation, dict.fromkeys(near)))
        augmenting = self._augmenting[scope]
        if augmenting not in self._programs:
            self._programs[augmenting] = Program(self._project, augmenting)
        return self._programs[augmenting]

    def find_global(self, scope: Scope, names: Sequence[str]) -> tuple[Binding | None, tuple[str, ...]]:
        for path in self._declarations_around(posixpath.dirname(scope.file.path)):
            with suppress(InputError):
                if names[0] in self._project.source(path).text:
                    found, rest = module(self._project, path).globals().follow(names, "type")
                    if found:
                        return found, rest
        return None, ()

    def _declarations_around(self, folder: str) -> list[str]:
        if folder not in self._declaration_files:
            above = self._declarations_around(posixpath.dirname(folder)) if folder else []
            self._declaration_files[folder] = [*self._declarations_in(folder), *above]
        return self._declaration_files[folder]

    def _declarations_in(self, folder: str) -> Iterator[str]:
        for place in (folder, *(posixpath.join(folder, inner) for inner in _AMBIENT_FOLDERS)):
            names = self._project.list_dir(place)
            yield from (posixpath.join(place, name) for name in names if name.endswith(AMBIENT_SUFFIX))

    def _has_augmentation(self, path: str) -> bool:
        if path not in self._augments:
            self._augments[path] = False
            with suppress(InputError):
                self._augments[path] = bool(_AUGMENTATION.search(self._project.linked_source(path).text))
        return self._augments[path]


def _augmented(declared: Declared) -> Declared:
    """What an interface inside `declare module` adds to; else the declaration itself."""
    block, outer = declared.scope, declared.scope.parent
    if outer is None or not outer.index.is_module:
        return declared
    for specifier in outer.index.modules:
        if outer.namespace(specifier) is block and (path := outer.resolve(specifier, "type").file):
            original = module(outer.project, path).member(declared.name, "type")
            return original if isinstance(original, Declared) else declared
    return declared
