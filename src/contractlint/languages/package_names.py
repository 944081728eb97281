"""The names that the manifests in a folder give its package."""

import re

from contractlint.languages.manifests import Manifests, table, text, text_of
from contractlint.languages.suffixes import CARGO_MANIFEST, GO_MANIFEST, GO_SUFFIX
from contractlint.languages.typescript.resolver.workspaces import PACKAGE_MANIFESTS, Workspaces
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward

_NX_PROJECT = "project.json"
_NAME_TABLES = {
    **dict.fromkeys(PACKAGE_MANIFESTS, ((),)),
    "pyproject.toml": (("project",), ("tool", "poetry")),
    CARGO_MANIFEST: (("package",),),
    _NX_PROJECT: ((),),
}
_NAME_PATTERNS = {
    "setup.cfg": r"(?m)^\[metadata\]\s*\n(?:(?!\[).*\n)*?name\s*[=:]\s*([\w.-]+)",
    "setup.py": r"""(?s)\bsetup\s*\((?:.*?\bname\s*=\s*["']([\w.-]+)["'])?""",
}
_MANIFESTS = frozenset({*_NAME_TABLES, *_NAME_PATTERNS})


def package_names(project: Project, folder: str) -> tuple[str, ...] | None:
    """None if the folder is no package. A workspace member or a broken manifest may give no name."""
    present = sorted(_MANIFESTS.intersection(project.list_dir(folder)))
    if _NX_PROJECT in present and not _is_in_nx_workspace(project, folder):
        present.remove(_NX_PROJECT)
    if not present:
        return None
    manifests = project.service(Manifests)
    names = []
    is_package = _NX_PROJECT in present
    for file in present:
        path = child(folder, file)
        names += [text(table(manifests.read(path), *keys).get("name")) for keys in _NAME_TABLES.get(file, ())]
        is_searched = file in _NAME_PATTERNS and not project.is_file(child(folder, "__init__.py"))
        if is_searched and (found := re.search(_NAME_PATTERNS[file], text_of(project, path))):
            names.append(found[1] or "")
            is_package = True
        is_package = is_package or path in manifests.problems
    return tuple(filter(None, names)) if is_package or any(names) or _is_listed(project, folder) else None


def _is_in_nx_workspace(project: Project, folder: str) -> bool:
    """Other tools name a file `project.json` too. The workspace may lie above the checked folder."""
    is_marked = any(project.is_file(child(above, "nx.json")) for above in upward(folder))
    return is_marked or "/nx/schemas/" in text_of(project, child(folder, _NX_PROJECT))


def _is_listed(project: Project, folder: str) -> bool:
    members = project.service(Workspaces).member_manifests
    manifests = (manifest for above in upward(parent(folder)) for manifest in members(above))
    return bool(folder) and folder in map(parent, manifests)


def go_module_names(project: Project, folder: str) -> tuple[str, ...] | None:
    """A go.mod makes a package of the Go files alone, since a web client often lies inside the module."""
    from contractlint.languages.go.modules import GoModules

    is_module = project.is_file(child(folder, GO_MANIFEST))
    return (project.service(GoModules).name_in(folder),) if is_module else None


def files_of_folder(project: Project, folder: str) -> tuple[str, ...]:
    """The files that importing a Go package builds."""
    paths = (child(folder, name) for name in project.list_dir(folder) if name[0] not in "._")
    return tuple(path for path in paths if path.endswith(GO_SUFFIX) and not path.endswith("_test.go"))
