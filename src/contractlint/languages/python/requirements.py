"""The libraries that the Python manifests at and above a folder require."""

import re
from collections.abc import Iterator

from contractlint.languages.manifests import text_of
from contractlint.languages.python.roots import PYTHON_MANIFESTS
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent

_REQUIREMENT = r"""(?m)(?:^|(?<!name = )(?<!name=)["'])([\w-]++)(?=[\s"'=<>~!\[;]|$)"""
_OWN_NAMES = (
    r"(?ms)^\[+(?:tool[.:](?!poetry|uv|pdm|hatch)|isort|flake8|mypy).*?(?=^\[|\Z)"
    r"|\b(?:packages|py_modules)\s*=\s*\[.*?\]"
)
"""Settings that name the project's own packages, as `known-first-party` does."""
_LISTS = r"(?:.*[-_.])?requirements.*\.(?:txt|in)|Pipfile"
_IMPORTED_AS = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "grpcio": "grpc",
    "opencv_python": "cv2",
    "pillow": "pil",
    "protobuf": "google",
    "pymongo": "bson",
    "scikit_learn": "sklearn",
}


def is_requirements_file(name: str) -> bool:
    return ("requirements" in name or name == "Pipfile") and re.fullmatch(_LISTS, name) is not None


class Requirements:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._required: dict[str, frozenset[str]] = {}
        self._provided: dict[str, set[str]] = {}

    def has(self, folder: str, module: str) -> bool:
        """Whether a library of just this name is required."""
        return module.lower() in self._of_folder(folder)

    def may_provide(self, folder: str, module: str) -> bool:
        """Also true where a library's name suggests the module, as `PyJWT` does `jwt`."""
        return module.lower() in self.provided(folder)

    def provided(self, folder: str) -> set[str]:
        """The modules that the names of the required libraries suggest."""
        if folder not in self._provided:
            self._provided[folder] = {
                module
                for name in self._of_folder(folder)
                for module in (name, name.removeprefix("py"), _IMPORTED_AS.get(name, name), *name.split("_"))
            }
        return self._provided[folder]

    def _of_folder(self, folder: str) -> frozenset[str]:
        if folder not in self._required:
            outer = self._of_folder(parent(folder)) if folder else frozenset()
            own = [
                name.lower().replace("-", "_")
                for path in self._manifests_in(folder)
                for name in re.findall(_REQUIREMENT, re.sub(_OWN_NAMES, "", text_of(self._project, path)))
            ]
            self._required[folder] = outer.union(own) if own else outer
        return self._required[folder]

    def _manifests_in(self, folder: str) -> Iterator[str]:
        names = self._project.list_dir(folder)
        for name in names:
            path = child(folder, name)
            if name == "requirements":
                yield from (child(path, file) for file in self._project.list_dir(path) if ".txt" in file)
            elif name == "setup.py" and "__init__.py" in names:
                continue
            elif name in PYTHON_MANIFESTS or is_requirements_file(name):
                yield path
