"""The packages of npm, yarn, pnpm, bun and Deno, and the workspaces that list them."""

from functools import cached_property

from contractlint.languages.manifests import Manifests, Table, table, text, texts
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.project.paths import child, is_outside, join

DENO_MANIFESTS = ("deno.json", "deno.jsonc", "jsr.json")
PACKAGE_MANIFESTS = ("package.json", *DENO_MANIFESTS)
WORKSPACE_MANIFESTS = (*PACKAGE_MANIFESTS, "pnpm-workspace.yaml", "lerna.json")
_MAX_MEMBER_DEPTH = 8


class Workspaces:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._members: dict[str, list[str]] = {}

    def manifests_in(self, folder: str, names: tuple[str, ...] = PACKAGE_MANIFESTS) -> list[str]:
        return [path for name in names if self._project.is_file(path := child(folder, name))]

    def member_manifests(self, folder: str) -> list[str]:
        """The manifests of the members that the folder's workspace lists; none if it is no workspace."""
        if folder not in self._members:
            globs = [
                glob
                for path in self.manifests_in(folder, WORKSPACE_MANIFESTS)
                for glob in _member_globs(path, self._manifests.read(path))
            ]
            members = expand_members(self._project, folder, globs)
            self._members[folder] = [path for member in members for path in self.manifests_in(member)]
        return self._members[folder]

    def name_in(self, manifest: str) -> str:
        return text(self._manifests.read(manifest).get("name"))

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Every named manifest of the project, listed by a workspace or not. It walks the whole folder."""
        found: dict[str, list[str]] = {}
        for path in self._project.files_named(PACKAGE_MANIFESTS):
            found.setdefault(self.name_in(path), []).append(path)
        return found


def _member_globs(path: str, manifest: Table) -> list[str]:
    name = path.rpartition("/")[2]
    if name == "package.json":
        return texts(manifest.get("workspaces")) + texts(table(manifest, "workspaces").get("packages"))
    if name in DENO_MANIFESTS:
        linked = texts(manifest.get("links")) + texts(manifest.get("patch"))
        return texts(manifest.get("workspace")) + texts(table(manifest, "workspace").get("members")) + linked
    return texts(manifest.get("packages"))


def expand_members(project: Project, root: str, globs: list[str]) -> list[str]:
    """The folders that a workspace's globs name. Only the folders on the way to them are listed."""
    left_out = glob_matcher(join(root, glob[1:]) for glob in globs if glob.startswith("!"))
    found: dict[str, None] = {}
    for glob in globs:
        path = join(root, glob)
        if glob.startswith("!") or is_outside(path):
            continue
        folders = [""]
        for part in path.split("/") if path else ():
            folders = _step_down(project, folders, part)
        found |= dict.fromkeys(folder for folder in folders if not left_out(folder))
    return list(found)


def _step_down(project: Project, folders: list[str], part: str) -> list[str]:
    """The folders that one part of a glob leads to from some others."""
    if part == "**":
        level = folders
        for _ in range(_MAX_MEMBER_DEPTH):
            level = [below for folder in level for below in _subfolders(project, folder)]
            folders = folders + level
        return folders
    if any(sign in part for sign in "*?{"):
        fits = glob_matcher([part])
        return [
            path
            for folder in folders
            for path in _subfolders(project, folder)
            if fits(path.rpartition("/")[2])
        ]
    return [child(folder, part) for folder in folders]


def _subfolders(project: Project, folder: str) -> list[str]:
    from contractlint.project.listing import Ignores

    is_ignored = project.service(Ignores).is_ignored_folder
    paths = (child(folder, name) for name in project.list_dir(folder) if not name.startswith("."))
    return [path for path in paths if project.is_dir(path) and not is_ignored(path)]
