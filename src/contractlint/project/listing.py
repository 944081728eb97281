"""Which files of a project are its own: tracked or not ignored, not installed, and not a second name."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.project.disk import GIT, Contents
from contractlint.project.folder import Folder
from contractlint.project.ignoring import IgnoreFile, ignored_names
from contractlint.project.paths import child, parent
from contractlint.project.repository import Repository

NEVER_LISTED = frozenset({".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"})


def list_files(project: Folder) -> Contents:
    """Links are left out: what they lead to is listed under its real path, and so no loop is entered."""
    ignores = project.service(Ignores)
    found: list[str] = []
    closed = {}
    waiting = [("", False)]
    while waiting:
        folder, is_ignored = waiting.pop()
        listing = project.listing(folder)
        if folder and ("pyvenv.cfg" in listing.files or "conda-meta" in listing.folders):
            continue
        if listing.problem:
            closed[folder] = listing.problem
        prefix = child(folder, "")
        names = listing.files.difference(listing.links, NEVER_LISTED)
        folders = {f"{name}/" for name in listing.folders.difference(listing.links, NEVER_LISTED)}
        ignored = names | folders
        if not is_ignored:
            ignored = ignored_names(ignores.chain(folder), prefix, ignored)
        if untracked := {name for name in ignored if not ignores.is_tracked(folder, name)}:
            names, folders = names - untracked, folders - untracked
        # Runs that are already in order make the last sort quick.
        found += [prefix + name for name in sorted(names)]
        waiting += [(prefix + name[:-1], name in ignored) for name in sorted(folders, reverse=True)]
    return Contents(sorted(found), closed)


class Ignores:
    """Tells whether git would ignore a path, whether or not anything is there."""

    def __init__(self, project: Folder) -> None:
        self._project = project
        self._chains: dict[str, tuple[IgnoreFile, ...]] = {}
        self._folders: dict[str, bool] = {"": False}
        self._owners: dict[str, tuple[Repository, str] | None] = {}

    def is_ignored(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_named = self.is_ignored_folder(folder) or self._matches(path, "")
        return is_named and not self.is_tracked(folder, name)

    def is_ignored_folder(self, path: str) -> bool:
        if path not in self._folders:
            is_named = self.is_ignored_folder(parent(path)) or self._matches(path, "/")
            self._folders[path] = is_named and not self._holds_source(path)
        return self._folders[path]

    def is_tracked(self, folder: str, name: str) -> bool:
        owner = self._owner(folder)
        return owner is not None and owner[0].tracks(owner[1] + name)

    def _holds_source(self, path: str) -> bool:
        """A placeholder or a note that is tracked leaves it a folder of build products."""
        folder, _, name = path.rpartition("/")
        owner = self._owner(folder)
        if owner is None or name in NEVER_LISTED:
            return False
        names = (tracked.rpartition(b"/")[2] for tracked in owner[0].tracked_below(owner[1] + name))
        return any(not tracked.startswith((b".", b"README")) for tracked in names)

    def _owner(self, folder: str) -> tuple[Repository, str] | None:
        """The nearest checkout, which may be a submodule, and the folder's path in it, with its slash."""
        if folder not in self._owners:
            project, way = self._project, self._project.disk.way_from_top
            if project.is_file(path := child(folder, GIT)) or project.is_dir(path):
                self._owners[folder] = project.repository(path), ""
            elif folder:
                outer = self._owner(parent(folder))
                self._owners[folder] = outer and (outer[0], f"{outer[1]}{folder.rpartition('/')[2]}/")
            elif way:
                self._owners[folder] = project.repository("../" * len(way) + GIT), "/".join([*way, ""])
            else:
                self._owners[folder] = None
        return self._owners[folder]

    def _matches(self, path: str, slash: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in NEVER_LISTED or bool(
            ignored_names(self.chain(folder), child(folder, ""), {name + slash})
        )

    def chain(self, folder: str) -> tuple[IgnoreFile, ...]:
        if folder not in self._chains:
            chain = self.chain(parent(folder)) if folder else _above_root(self._project)
            if self._project.is_file(path := child(folder, ".gitignore")):
                with suppress(InputError):
                    text = self._project.read_bytes(path).decode("utf-8-sig", "replace")
                    chain = (*chain, IgnoreFile(text, below=child(folder, "")))
            self._chains[folder] = chain
        return self._chains[folder]


def _above_root(project: Folder) -> tuple[IgnoreFile, ...]:
    """The rules of the repository that the root lies in, unless they ignore the root itself."""
    way = project.disk.way_from_top
    if way is None:
        return ()
    repository = project.repository("../" * len(way) + GIT)
    texts = [(0, repository.excludes)]
    for depth, name in enumerate(way):
        texts.append((depth, project.read_above("../" * (len(way) - depth) + ".gitignore")))
        if ignored_names(_seen_from(way[:depth], texts), "", {f"{name}/"}):
            return ()
    return _seen_from(way, texts)


def _seen_from(way: list[str], texts: list[tuple[int, bytes]]) -> tuple[IgnoreFile, ...]:
    """Each text comes with the number of names on the way that lead to its folder."""
    return tuple(
        IgnoreFile(text.decode("utf-8-sig", "replace"), above="".join(f"{name}/" for name in way[depth:]))
        for depth, text in texts
    )
