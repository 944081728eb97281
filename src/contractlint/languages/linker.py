"""What a language gives the import graph, besides its scanner."""

from collections.abc import Iterable, Mapping, Sequence

from contractlint.core.errors import InputError
from contractlint.languages.edges import Edge
from contractlint.languages.scans import Scan
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.paths import parent


class Linker:
    """Says where the imports that a scanner found lead. A simple language needs only `resolve`."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def resolve(self, importer: str, specifier: str) -> Target:
        """An import that the language cannot place is missing, so that no rule passes over it."""
        return Target("missing", "", specifier)

    def link(self, path: str, scan: Scan) -> list[Edge]:
        return [
            Edge(self.resolve(path, found.specifier), found.specifier, found.line, found.kind)
            for found in scan.imports
        ]

    def problems(self, path: str) -> Sequence[InputError]:
        """The errors of the manifests that decide where a linked file's imports lead."""
        return ()

    def settle(self, doubtful: Mapping[str, Mapping[int, Edge]]) -> None:
        """Gives edges that have an `or_kind` their true kind. They come by file, and by place in it."""

    def save(self) -> None:
        """Keeps what `settle` has learned for the next run."""


class Conventions:
    """How a language names and loads modules.

    Rules ask this even when every edge comes from the cache, so it is apart from the costlier `Linker`.
    """

    has_dotted_modules = False
    """Whether a module is known by its place under an import root, however an import spells it."""
    implied_names: tuple[str, ...] = ()
    """The names that `implied_files` can have."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._declared: dict[str, frozenset[str]] = {}

    def declared(self, importer: str) -> frozenset[str]:
        """The names, spelled and in lower case, of what a file's manifest lists for run time."""
        folder = parent(importer)
        if folder not in self._declared:
            names = filter(None, self.dependencies_of(folder))
            self._declared[folder] = frozenset(self.spell(name).lower() for name in names)
        return self._declared[folder]

    def dependencies_of(self, folder: str) -> Iterable[str]:
        """What the manifest at or above a folder lists for run time, by the names that imports use."""
        return ()

    def spell(self, name: str) -> str:
        """One spelling for all the ways to write a module's name, with `/` between its parts."""
        return name

    def spellings(self, pattern: str) -> list[str]:
        """The spelled names that an entry of `allow` or `deny` stands for."""
        return [self.spell(pattern)]

    def is_relative(self, edge: Edge) -> bool:
        """Whether the specifier means something only where it stands, and so is no name."""
        return edge.specifier.startswith(".")

    def module_names(self, path: str, *, infers: bool = True) -> list[str]:
        """The dotted names of a file. With `infers`, also those under roots that nothing states."""
        return []

    def implied_files(self, importer: str, target: Target) -> frozenset[str]:
        """The files that importing a target runs without naming them."""
        return frozenset()

    def possibly_implied(self, importer: str, paths: Iterable[str]) -> set[str]:
        """At least the implied files of all targets with these paths. It is quick for a whole graph."""
        return set()

    def manifest_of(self, path: str) -> str | None:
        """The manifest whose dependencies are imports of the whole package that holds a file, if any."""
        return None

    def is_root(self, path: str) -> bool:
        """Whether a glob that names the file means that manifest too."""
        return False

    def stand_ins(self, path: str) -> tuple[str, ...]:
        """The paths by which a glob may name a target."""
        return (path,)

    def generated_as(self, path: str) -> tuple[str, Sequence[str]] | None:
        """For a missing target, the stem and the suffixes of the files that a build may make for it.

        None if a framework is known to make it.
        """
        return path, ("",)
