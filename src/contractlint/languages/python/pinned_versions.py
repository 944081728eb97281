"""What the lockfiles and manifests of a folder say about the version of a package."""

import re

from contractlint.languages.manifests import text_of
from contractlint.project.checkout import Project
from contractlint.project.paths import child

_LOCKFILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
_MANIFESTS = (
    *("requirements.txt", "requirements.lock", "constraints.txt", "requirements.in"),
    *("requirements/base.txt", "requirements/common.txt", "requirements/prod.txt", "requirements/main.txt"),
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.yml", "environment.yaml"),
    *("requirements-dev.txt", "requirements-prod.txt"),
)
"""Those nearest to what is deployed come first."""


def locked_major(project: Project, folder: str, package: str) -> int | None:
    locked = rf"""(?:name = "{package}"\s+version = "|"{package}": \{{[^{{}}]*?"version": "==)(\d+)\."""
    for name in _LOCKFILES:
        if majors := re.findall(locked, text_of(project, child(folder, name))):
            return max(map(int, majors))
    return None


def version_constraints(project: Project, folder: str, package: str) -> list[list[str]]:
    """For each manifest, what each mention of the package asks of its version, such as `>=2,<3`."""
    mention = rf"(?im)^[^#\n]*?(?<![\w-]){package}(?:\[[\w, ]*\])?[ (]*([=<>~!][^\n;#]*)"
    next_requirement = r"""["'] *, *["'][A-Za-z]"""
    texts = (text_of(project, child(folder, name)) for name in _MANIFESTS)
    return [[re.split(next_requirement, rest)[0] for rest in re.findall(mention, text)] for text in texts]
