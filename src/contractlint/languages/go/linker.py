"""Links the imports of Go files to the folders of their packages."""

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Source
from contractlint.languages.edges import Edge
from contractlint.languages.go.modules import GoModules
from contractlint.languages.linker import Linker
from contractlint.languages.scans import Scan
from contractlint.languages.suffixes import GO_MANIFEST, GO_SUFFIX
from contractlint.languages.targets import MAX_PARTS, Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, join, parent, upward

_STANDARD_ROOTS = """archive arena bufio builtin bytes cmp compress container context crypto database debug
embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode
unique unsafe uuid weak"""
_STANDARD = frozenset(_STANDARD_ROOTS.split())


class GoLinker(Linker):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._modules = project.service(GoModules)
        self._targets: dict[str | None, dict[str, Target]] = {}
        """By the folder of the importer's module, then by import path."""

    def link(self, path: str, scan: Scan) -> list[Edge]:
        known = self._targets.setdefault(self._modules.home_of(parent(path)), {})
        edges = []
        for found in scan.imports:
            specifier = found.specifier
            if specifier not in known or specifier[0] == ".":
                known[specifier] = self.resolve(path, specifier)
            edges.append(Edge(known[specifier], specifier, found.line, found.kind))
        return edges

    def resolve(self, importer: str, specifier: str) -> Target:
        if specifier.count("/") > MAX_PARTS:
            return Target("missing", "", specifier)
        if specifier == "C":
            return Target("stdlib", "", specifier, specifier)
        here = parent(importer)
        folder = join(here, specifier) if specifier[0] == "." else self._modules.folder_of(here, specifier)
        if folder is not None:
            return Target("folder" if self._holds_code(folder) else "missing", folder or ".", specifier)
        home = self._modules.home_of(here)
        required = set(self._modules.required(home or ""))
        if module := next((prefix for prefix in upward(specifier) if prefix in required), None):
            return Target("third-party", "", specifier, module)
        top = specifier.partition("/")[0]
        if top in _STANDARD:
            return Target("stdlib", "", specifier, specifier)
        if "." not in top or (home is None and self._may_be_own(specifier)):
            return Target("missing", "", specifier)
        return Target("third-party", "", specifier, specifier)

    def problems(self, path: str) -> list[InputError]:
        home = self._modules.home_of(parent(path))
        if home is None or self._modules.name_in(home):
            return []
        manifest = child(home, GO_MANIFEST)
        return [
            Unreadable(f"{manifest} names no module", Source(manifest, "").span(), "Add its `module` line.")
        ]

    def _holds_code(self, folder: str) -> bool:
        return any(name.endswith(GO_SUFFIX) for name in self.project.listing(folder).files)

    def _may_be_own(self, specifier: str) -> bool:
        """Without a go.mod, a path that ends in a folder of the checkout is not known to be a library."""
        parts = specifier.split("/")
        return any(self._holds_code("/".join(parts[start:])) for start in range(1, len(parts)))
