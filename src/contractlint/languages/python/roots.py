"""The import roots that Python manifests and the config state."""

import re
from collections.abc import Iterator
from functools import cached_property

from contractlint.config.import_settings import ImportSettings
from contractlint.languages.manifests import Manifests, table, text, text_of, texts
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, join, parent

PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_PYPROJECT_KEYS = (
    ("setuptools", "packages", "find", "where"),
    ("setuptools", "package-dir", ""),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
    ("pdm", "build", "package-dir"),
    ("pytest", "ini_options", "pythonpath"),
    ("pytest", "pythonpath"),
)
_INI_ROOTS = r"(?m)^(?:package_dir\s*=\s*=|where[ \t]*=|pythonpath[ \t]*=)(.*(?:\n[ \t]+[^\s=]+[ \t]*$)*)"
_SETUP_ROOTS = (
    r"""(?:package_dir\s*=\s*\{\s*(?:""|'')\s*:|find_\w*packages\(\s*(?:where\s*=)?)\s*["'](.*?)["']"""
)
_ROOT_PATTERNS = {"setup.cfg": _INI_ROOTS, "pytest.ini": _INI_ROOTS, "setup.py": _SETUP_ROOTS}


class StatedRoots:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._configured = list(filter(project.is_dir, project.service(ImportSettings).roots))
        self._roots: dict[str, tuple[str, ...]] = {}

    def of_folder(self, folder: str) -> tuple[str, ...]:
        """The roots of the manifests at and above a folder, nearest first, and those of the config."""
        roots = self._roots.get(folder)
        if roots is None:
            outer = self.of_folder(parent(folder)) if folder else self._configured
            own = [folder] if folder in self._configured else []
            if not folder or self.has_manifest(folder):
                stated = [join(folder, path) for path in (*self._stated_in(folder), "src", ".")]
                own = [root for root in stated if not is_outside(root) and self._project.is_dir(root)]
            roots = self._roots[folder] = tuple(dict.fromkeys([*own, *outer]))
        return roots

    @cached_property
    def manifest_folders(self) -> dict[str, None]:
        """The folders in which a file of the checkout is named as a manifest, in the order of the paths."""
        return dict.fromkeys(map(parent, self._project.files_named(PYTHON_MANIFESTS)))

    @cached_property
    def everywhere(self) -> list[str]:
        """The roots of every manifest in the checkout."""
        return list(
            dict.fromkeys(root for folder in self.manifest_folders for root in self.of_folder(folder))
        )

    def has_manifest(self, folder: str) -> bool:
        is_file = self._project.is_file
        if is_file(child(folder, "pyproject.toml")) or is_file(child(folder, "setup.cfg")):
            return True
        # Inside a package, `setup.py` is a module like any other.
        return is_file(child(folder, "setup.py")) and not is_file(child(folder, "__init__.py"))

    def _stated_in(self, folder: str) -> Iterator[str]:
        tool = table(self._manifests.read(child(folder, "pyproject.toml")), "tool")
        for *keys, last in _PYPROJECT_KEYS:
            yield from texts(table(tool, *keys).get(last))
        yield from map(parent, texts(table(tool, "hatch", "build", "targets", "wheel").get("packages")))
        poetry = table(tool, "poetry").get("packages")
        yield from (text(table(entry).get("from")) for entry in (poetry if isinstance(poetry, list) else ()))
        for name, pattern in _ROOT_PATTERNS.items():
            for paths in re.findall(pattern, text_of(self._project, child(folder, name))):
                yield from paths.split()
