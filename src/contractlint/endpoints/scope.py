"""Which files are the product. Tests, mocks and other people's code are neither clients nor servers."""

from collections.abc import Iterable
from functools import cache

from contractlint.project.checkout import Project
from contractlint.project.globs import fixed_start, glob_matcher
from contractlint.project.paths import parent, upward

_FOLDERS = """
    tests __tests__ __test__ __mocks__ __fixtures__ testdata e2e e2e-tests cypress playwright .storybook
    *-tests *_tests node_modules _vendor vendored third_party site-packages .yarn .next .nuxt .svelte-kit
    _next/static dist mock-server mock_server mockserver mock-api mock-backend
"""
_DOUBTFUL_FOLDERS = """
    test testing mock mocks fixtures stories vendor third-party example examples samples
    bench benches benchmarks
"""
"""A feature or a route may have one of these names too, so they count only near the top of a package."""
_FILES = """
    *.test.* *.spec.*s *.spec.*sx *.e2e-spec.* *.cy.* *.stories.* *.story.* *.mock.* *.min.js *.d.ts *.pyi
    test_*.py *_test.* tests.py conftest.py tests.rs mockServiceWorker.js *.backup.* *.bak.*
    mock-server.* mock_server.* mockServer.*
"""
_is_aside = glob_matcher([f"**/{{{','.join(_FOLDERS.split())}}}/**", f"**/{{{','.join(_FILES.split())}}}"])
_DOUBTFUL = frozenset(_DOUBTFUL_FOLDERS.split())
_MOCKING = frozenset({"test", "testing", "mock", "mocks", "fixtures"})
_ROUTE_FOLDERS = frozenset({"app", "pages", "routes", "api"})
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod", "Cargo.toml")


class Scope:
    def __init__(self, project: Project) -> None:
        self._project = project
        # Beside an `__init__.py`, a `setup.py` is a module like any other.
        manifests = (
            path
            for path in project.files_named(_MANIFESTS)
            if not (path.endswith("/setup.py") and project.is_file(f"{parent(path)}/__init__.py"))
        )
        self._packages = {"", *map(parent, manifests)}
        installed = (
            path for path in project.files_named(("METADATA",)) if parent(path).endswith(".dist-info")
        )
        self._installed = {parent(parent(path)) for path in installed}
        """The folders that pip has installed packages into."""
        self.is_product = cache(self._is_product)
        self._is_beside_product = cache(self._is_folder_beside_product)

    def files(self, globs: Iterable[str]) -> list[str]:
        """What a glob spells out is meant, so `e2e/**` does name tests. `!` starts an exception."""
        globs = list(globs)
        is_excepted = glob_matcher(glob[1:] for glob in globs if glob.startswith("!"))
        found: set[str] = set()
        for glob in [glob for glob in globs if not glob.startswith("!")] or ["**"]:
            start = fixed_start(glob)
            is_meant = not self.is_product(start) or not self.is_product(f"{start}/file")
            matching = self._project.files_matching(glob)
            found.update(matching if is_meant else filter(self.is_product, matching))
        return sorted(path for path in found if not is_excepted(path))

    def package_of(self, path: str) -> str:
        """The nearest folder with a manifest."""
        return next((folder for folder in upward(parent(path)) if folder in self._packages), "")

    def _is_product(self, path: str) -> bool:
        return not _is_aside(path) and not self._is_beside_product(parent(path))

    def _is_folder_beside_product(self, folder: str) -> bool:
        if not folder:
            return False
        above, _, name = folder.rpartition("/")
        if folder in self._installed or self._is_beside_product(above):
            return True
        if name not in _DOUBTFUL:
            return False
        is_near_top = above in self._packages or above.rpartition("/")[2] in ("public", "static", "assets")
        return is_near_top or (name in _MOCKING and _ROUTE_FOLDERS.isdisjoint(above.split("/")))
