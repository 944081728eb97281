"""The entries of `allow` and `deny`, and the names by which an import can meet one."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.imports.edges import Edge
from contractlint.imports.packages import Packages
from contractlint.languages.suffixes import CARGO_MANIFEST, PYTHON_SUFFIXES
from contractlint.languages.typescript.resolver.specifiers import external
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.project.paths import child, is_within, parent


class Naming(Struct, frozen=True):
    """All that an entry may know an import's target by. Dotted names are spelled with `/`."""

    path: str
    names: tuple[str, ...]
    is_stdlib: bool
    language: str

    @classmethod
    def of(cls, names: tuple[str, ...], language: str) -> "Naming":
        return cls("", tuple(_spell(name, language) for name in names), False, language)


class Namer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = project.service(Packages)

    def namings(self, importer: str, edge: Edge) -> list[Naming]:
        """One for each thing it takes: `from google import auth, cloud` takes two."""
        target, language = edge.target, language_of(importer)
        names = [target.module, "" if edge.specifier.startswith(".") else edge.specifier]
        if language == "python" and target.path:
            names = [target.module, *self.module_names(target.path, infers=not target.module)]
        package = self._packages.of_target(target)
        # A package's name is what others know it by; its own files are not importing it.
        if package and package != self._packages.of_file(importer):
            inside = target.path[len(package.folder) :].strip("/").rpartition(".")[0]
            names += [f"{name}/{inside}" for name in package.names]
        spelled = [_spell(name, language) for name in dict.fromkeys(names) if name]
        endings = [f"/{_spell(name, language)}" for name in edge.names.split()] or [""]
        return [
            Naming(target.path, tuple(name + ending for name in spelled), target.kind == "stdlib", language)
            for ending in endings
        ]

    def module_names(self, path: str, *, infers: bool = True) -> list[str]:
        from contractlint.languages.python.resolver import PythonResolver

        return self._project.service(PythonResolver).module_names(path, infers=infers)


class Entry:
    """A package, crate or dotted module, a glob of such names, `stdlib`, or a path glob after `./`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_path = text.startswith("./")
        # A path that lacks its `./` would otherwise deny nothing, and say nothing of it.
        self.may_be_path = "/" in text and not text.startswith("@")
        self._matches_path = glob_matcher([text] if self.may_be_path else [])
        self._may_be_folder = not self.may_be_path and not self.is_standard and bool(text)
        self._matchers = {
            language: glob_matcher(() if self.is_path else _spellings(text, language))
            for language in ("python", "rust", "javascript")
        }

    @property
    def is_standard(self) -> bool:
        return self.text == "stdlib" or self.text.startswith(("node:", "bun:"))

    def matches(self, naming: Naming) -> bool:
        if naming.path and (
            any(map(self._matches_path, stand_ins(naming.path))) or self.names_folder_of(naming.path)
        ):
            return True
        if self.text == "stdlib":
            return naming.is_stdlib
        return not self.is_path and any(map(self._matchers[naming.language], naming.names))

    def names_folder_of(self, path: str) -> bool:
        """Whether it is the bare name of a top-level folder that holds the path, or of the file itself."""
        return self._may_be_folder and is_within(path, self.text)

    def matched_modules(self, dotted_names: list[str] | tuple[str, ...]) -> set[str]:
        """The Python modules that it names, among these and the packages above them."""
        found = (self._matchers["python"](_spell(name, "python")) for name in dotted_names)
        return {match[0].rstrip("/") for match in found if isinstance(match, re.Match)}


def stand_ins(path: str) -> tuple[str, ...]:
    """How a glob may name a target: a crate goes by its sources too, a folder by its content."""
    if path.endswith(CARGO_MANIFEST):
        return path, child(parent(path), "src/lib.rs"), child(parent(path), "src/main.rs")
    return (path,) if "." in path.rpartition("/")[2] else (path, f"{path}/")


def language_of(path: str) -> str:
    return (
        "python"
        if path.endswith(PYTHON_SUFFIXES)
        else "rust"
        if path.endswith(CARGO_MANIFEST)
        else "javascript"
    )


def _spell(name: str, language: str) -> str:
    """Python's and Rust's packages may be written with `-` where code has `_`."""
    if language == "javascript":
        return name
    return (name.replace(".", "/") if language == "python" else name).replace("-", "_")


def _spellings(entry: str, language: str) -> Iterator[str]:
    yield _spell(entry, language)
    if entry.endswith("/**"):
        yield _spell(entry[:-3], language)
    if language == "javascript" and entry:
        yield external(entry).module
