"""Which version of Pydantic a model is written for."""

import re
from functools import cache

from contractlint.notations.python.classes import Class
from contractlint.notations.python.dialects import PYDANTIC_2, UNSTATED, Dialect
from contractlint.notations.python.pydantic_v1 import PYDANTIC_1
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward

_LOCKFILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
_MANIFESTS = (
    *("requirements.txt", "requirements.lock", "constraints.txt", "requirements.in"),
    *("requirements/base.txt", "requirements/common.txt", "requirements/prod.txt", "requirements/main.txt"),
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.yml", "environment.yaml"),
    *("requirements-dev.txt", "requirements-prod.txt"),
)
_LOCKED = re.compile(r"""(?:name = "pydantic"\s+version = "|"pydantic": \{[^{}]*?"version": "==)(\d+)\.""")
_ONLY_V1 = re.compile(r"""(?:(?<![<>!])=|~|\^|["']) *1\.|< *(?:2(?:\.0)*(?![.\d])|=? *1\.)""")
_ONLY_V2 = re.compile(r"""(?:(?<![<!])=|[~^>"']) *2\b""")
_FASTAPI_BEFORE_V2 = re.compile(r"""(?:(?<![<>!])=|[~^"']|<=?) *0\.\d\d(?!\d)|< *0\.100(?:\.0)?(?![.\d])""")
_ONLY_IN_V1 = ("pydantic.BaseSettings", "pydantic.env_settings.", "pydantic.generics.")


def dialect_of(model: Class) -> Dialect:
    """By its imports, then the nearest lockfile or manifest, then what only one version allows."""
    if model.imports_pydantic_v1:
        return PYDANTIC_1
    if any("model_config" in ancestor.of.definition.members.bindings.by_name for ancestor in model.lineage):
        return PYDANTIC_2
    module = model.definition.module
    major = module.project.service(_Pins).major(parent(module.path))
    if major is None:
        has_root = any("__root__" in a.of.definition.members.bindings.by_name for a in model.lineage)
        major = 1 if has_root or any(name.startswith(_ONLY_IN_V1) for name in model.imported_bases) else None
    return {1: PYDANTIC_1, 2: PYDANTIC_2}.get(major or 0, UNSTATED)


class _Pins:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.major = cache(self._major)

    def _major(self, folder: str) -> int | None:
        for above in upward(folder):
            for text in self._texts(above, _LOCKFILES):
                if majors := set(_LOCKED.findall(text)):
                    return max(map(int, majors))
            manifests = self._texts(above, _MANIFESTS)
            stated = [_requirements(text, "pydantic") for text in manifests]
            if major := next(filter(None, map(_pinned, stated)), None):
                return major
            fastapi = [versions for text in manifests for versions in _requirements(text, "fastapi")]
            if fastapi and all(map(_FASTAPI_BEFORE_V2.search, fastapi)):
                return 1
        return None

    def _texts(self, folder: str, names: tuple[str, ...]) -> list[str]:
        paths = filter(self._project.is_file, (child(folder, name) for name in names))
        return [_decoded(self._project.read_bytes(path)) for path in paths]


def _decoded(data: bytes) -> str:
    """PowerShell saves the output of `pip freeze` as UTF-16."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def _requirements(text: str, name: str) -> list[str]:
    """What each mention of a package asks of its version, up to the next requirement on the line."""
    found = re.findall(rf"(?im)^[^#\n]*?(?<![\w-]){name}(?:\[[\w, ]*\])?[ (]*([=<>~!][^\n;#]*)", text)
    return [re.split(r"""["'] *, *["'][A-Za-z]""", versions)[0] for versions in found]


def _pinned(requirements: list[str]) -> int | None:
    for major, only in ((1, _ONLY_V1), (2, _ONLY_V2)):
        if requirements and all(only.search(versions) and "||" not in versions for versions in requirements):
            return major
    return None
