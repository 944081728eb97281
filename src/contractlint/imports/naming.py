"""The entries of `allow` and `deny`, and the names by which an import can meet one."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from contractlint.imports.packages import Packages
from contractlint.languages.edges import Edge
from contractlint.languages.linker import Conventions
from contractlint.languages.package_names import files_of_folder
from contractlint.languages.suffixes import CODE_SUFFIXES
from contractlint.languages.table import conventions_of
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.globs import covers, exceptions_in, glob_matcher, is_exception
from contractlint.project.paths import upward

DECLARED = "declared"
_KINDS = ("stdlib", "third-party")
"""The entries that stand for every target of a kind."""


class TargetNames(Struct, frozen=True):
    """All that an entry may know an import's target by."""

    paths: tuple[str, ...]
    names: tuple[str, ...]
    """Module and package names, as the conventions spell them."""
    kind: str
    importer: str
    conventions: Conventions
    """Those of the importer's language."""


def names_of_targets(project: Project, importer: str, edge: Edge) -> list[TargetNames]:
    """One for each thing that an import takes: `from google import auth, cloud` takes two."""
    target, conventions = edge.target, conventions_of(project, importer)
    names = [target.module, "" if conventions.is_relative(edge) else edge.specifier]
    if conventions.has_dotted_modules and target.path:
        names = [target.module, *conventions.module_names(target.path, infers=not target.module)]
    packages = project.service(Packages)
    package = packages.of_target(target)
    # A package's name is what others know it by; its own files are not importing it.
    if package and package != packages.of_file(importer) and target.kind != "folder":
        inside = target.path[len(package.folder) :].strip("/").rpartition(".")[0]
        # An import of the package itself goes by no name below it, wherever its entry point lies.
        is_whole = target.module in package.names and not conventions.has_dotted_modules
        names += [name if is_whole else f"{name}/{inside}" for name in package.names]
    spelled = list(map(conventions.spell, filter(None, dict.fromkeys(names))))
    endings = [f"/{conventions.spell(name)}" for name in edge.names.split()] or [""]
    paths = paths_of(project, target)
    return [
        TargetNames(paths, tuple(name + ending for name in spelled), target.kind, importer, conventions)
        for ending in endings
    ]


def paths_of(project: Project, target: Target) -> tuple[str, ...]:
    """The paths by which a glob may name a target; none for a library."""
    if target.kind == "folder":
        return files_of_folder(project, target.folder) or (f"{target.path}/",)
    return stand_ins(project, target.path) if target.path else ()


def stand_ins(project: Project, path: str) -> tuple[str, ...]:
    """How a glob may name a target: a crate goes by its sources too, and a folder by its content."""
    if path.endswith(CODE_SUFFIXES):  # This is the common case, and needs no look-up.
        return (path,)
    if "." not in path.rpartition("/")[2]:
        return path, f"{path}/"
    return conventions_of(project, path).stand_ins(path)


class TargetPattern:
    """A package, crate or dotted module, a glob of such names, a keyword, a folder, or a glob of paths."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_path = text.startswith("./")
        # A path that lacks its `./` would otherwise deny nothing, and say nothing of it.
        self.may_be_path = "/" in text and not text.startswith("@")
        self.is_foreign = text in _KINDS or text.startswith(("node:", "bun:"))
        """Whether it can name nothing in the checkout."""
        self._matches_path = glob_matcher([text] if self.may_be_path else [])
        self._may_be_folder = bool(text) and not self.may_be_path and not self.is_foreign and text != DECLARED
        self._name_matchers: dict[Conventions, Callable[[str], object]] = {}

    def matches(self, target: TargetNames) -> bool:
        for path in target.paths:
            if self._matches_path(path) if self.may_be_path else self.names_folder_of(path):
                return True
        if self.text in _KINDS:
            return target.kind == self.text
        if self.text == DECLARED:
            return _is_declared(target)
        return any(map(self._name_matcher(target.conventions), target.names))

    def covers(self, other: "TargetPattern", conventions: Conventions) -> bool:
        """True only if it matches every target that the other does."""
        if self.text in (other.text, "*", "**"):
            return True
        if not {self.text, other.text}.isdisjoint((*_KINDS, DECLARED)):
            return self.text == "stdlib" and other.text.startswith("node:")
        if other.is_path:
            return covers(self.text, other.text) if self.may_be_path else self.names_folder_of(other.text[2:])
        return not self.is_path and covers(conventions.spell(self.text), conventions.spell(other.text))

    def names_folder_of(self, path: str) -> bool:
        """Whether it is the bare name of a top-level folder that holds the path, or of the file itself."""
        return self._may_be_folder and path.partition("/")[0] == self.text

    def matched_modules(self, conventions: Conventions, names: Iterable[str]) -> set[str]:
        """The modules that it names, among these and the packages above them."""
        found = map(self._name_matcher(conventions), map(conventions.spell, names))
        return {match[0].rstrip("/") for match in found if isinstance(match, re.Match)}

    def modules_around(self, project: Project, path: str) -> set[str]:
        """The dotted modules that it names, among a file's own and the packages above it."""
        conventions = conventions_of(project, path)
        return self.matched_modules(conventions, conventions.module_names(path))

    def _name_matcher(self, conventions: Conventions) -> Callable[[str], object]:
        if conventions not in self._name_matchers:
            globs = {*conventions.spellings(self.text), conventions.spell(self.text.removesuffix("/**"))}
            self._name_matchers[conventions] = glob_matcher(
                () if self.is_path else sorted(globs, reverse=True)
            )
        return self._name_matchers[conventions]


class TargetList:
    """The entries of `allow` or `deny`."""

    def __init__(self, texts: list[str]) -> None:
        self.entries = {
            index: TargetPattern(text) for index, text in enumerate(texts) if not is_exception(text)
        }
        """By their places in the list."""
        self._exceptions = list(map(TargetPattern, exceptions_in(texts)))

    def excepts(self, target: TargetNames) -> bool:
        return any(pattern.matches(target) for pattern in self._exceptions)

    def matches(self, target: TargetNames) -> bool:
        return any(pattern.matches(target) for pattern in self.entries.values()) and not self.excepts(target)


def _is_declared(target: TargetNames) -> bool:
    declared = target.conventions.declared(target.importer)
    above = (name for spelled in target.names for name in upward(spelled.lower()))
    return target.kind != "stdlib" and not declared.isdisjoint(above)
