"""Which version of Pydantic a model is written for."""

import re
from functools import cache

from contractlint.languages.python.pinned_versions import locked_major, version_constraints
from contractlint.notations.python.classes import Class
from contractlint.notations.python.dialects import Dialect
from contractlint.notations.python.pydantic.version_1 import PYDANTIC_1, RENAMED_CONFIG
from contractlint.project.checkout import Project
from contractlint.project.paths import parent

PYDANTIC_2 = Dialect(ignored_config=frozenset({"fields"}))
UNSTATED = Dialect(config_names=RENAMED_CONFIG)
"""Version 2, but a setting that only version 1 has is taken at its word."""
_ONLY_V1 = re.compile(r"""(?:(?<![<>!])=|~|\^|["']) *1\.|< *(?:2(?:\.0)*(?![.\d])|=? *1\.)""")
_ONLY_V2 = re.compile(r"""(?:(?<![<!])=|[~^>"']) *2\b""")
_FASTAPI_BEFORE_V2 = re.compile(r"""(?:(?<![<>!])=|[~^"']|<=?) *0\.\d\d(?!\d)|< *0\.100(?:\.0)?(?![.\d])""")
_ONLY_IN_V1 = ("pydantic.BaseSettings", "pydantic.env_settings.", "pydantic.generics.")


def dialect_of(model: Class) -> Dialect:
    """Its imports decide, then the nearest lockfile or manifest, then what only one version allows."""
    if any(map(_is_from_version_1, model.imported_bases)):
        return PYDANTIC_1
    if any(ancestor.declared.declares("model_config") for ancestor in model.lineage):
        return PYDANTIC_2
    module = model.definition.module
    major = module.project.service(_Pins).major(parent(module.path))
    if major is None:
        has_root = any(ancestor.declared.declares("__root__") for ancestor in model.lineage)
        major = 1 if has_root or any(name.startswith(_ONLY_IN_V1) for name in model.imported_bases) else None
    return {1: PYDANTIC_1, 2: PYDANTIC_2}.get(major or 0, UNSTATED)


class _Pins:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.major = cache(self._major)

    def _major(self, folder: str) -> int | None:
        if major := locked_major(self._project, folder, "pydantic"):
            return major
        stated = version_constraints(self._project, folder, "pydantic")
        if major := next(filter(None, map(_pinned, stated)), None):
            return major
        fastapi = [
            versions
            for listed in version_constraints(self._project, folder, "fastapi")
            for versions in listed
        ]
        if fastapi and all(map(_FASTAPI_BEFORE_V2.search, fastapi)):
            return 1
        return self.major(parent(folder)) if folder else None


def _is_from_version_1(dotted: str) -> bool:
    return dotted.startswith("pydantic.v1.") or ".pydantic_v1." in dotted


def _pinned(requirements: list[str]) -> int | None:
    for major, only in ((1, _ONLY_V1), (2, _ONLY_V2)):
        if requirements and all(only.search(versions) and "||" not in versions for versions in requirements):
            return major
    return None
