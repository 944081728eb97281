"""The checked project. Every read goes through it, so a past revision can look the same as the present."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import filterfalse

from contractlint.project import cache
from contractlint.project.disk import GIT, Contents
from contractlint.project.folder import Folder, closed_folder
from contractlint.project.globs import fixed_start, glob_matcher
from contractlint.project.reading import decode

__all__ = ["Project", "closed_folder", "decode"]


class Project(Folder):
    """A folder, the list of its own files, and the counts of what has been checked in it."""

    def __init__(self, root: str, exclude: Iterable[str] = (), *, use_cache: bool = False) -> None:
        super().__init__(root, use_cache=use_cache)
        self.exclude = tuple(exclude)
        self.present: Project = self
        """The checkout as it is now, where this is a past revision of it."""

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self.counts: Counter[str] = Counter()
        """What was checked, for the summary."""
        self.tallies: dict[str, dict[str, int]] = {}
        self.tally_log: list[tuple[str, dict[str, int]]] = []
        """The arguments of each call of `count_once`, for the cache to repeat."""
        self._named: dict[tuple[str, ...], list[str]] = {}

    def count_once(self, name: str, amounts: dict[str, int]) -> None:
        """Adds to `counts` the amount of each key, such as a path, that no rule has counted yet."""
        self.tally_log.append((name, amounts))
        tally = self.tallies.setdefault(name, {})
        new = {key: amount for key, amount in amounts.items() if key not in tally} if tally else amounts
        tally.update(new)
        self.counts[name] += sum(new.values())

    @cached_property
    def contents(self) -> Contents:
        """It walks the whole folder."""
        if entry := cache.recall(self, "files", Contents):
            cache.adopt(self, entry.inputs)
            return entry.value
        # A warm run needs no code for walking, so it is imported late.
        from contractlint.project.listing import list_files

        contents = list_files(self)
        if self.use_cache:
            inputs = cache.observed(self, lambda path: path.endswith((".gitignore", GIT)))
            cache.store(self, "files", cache.Cached(inputs, contents))
        return contents

    @property
    def all_files(self) -> list[str]:
        """Every file that is not git-ignored, sorted. It walks the whole folder."""
        return self.contents.files

    @cached_property
    def files(self) -> list[str]:
        """Every file that is neither git-ignored nor excluded, sorted. It walks the whole folder."""
        return (
            list(filterfalse(glob_matcher(self.exclude), self.all_files)) if self.exclude else self.all_files
        )

    def files_matching(self, glob: str) -> list[str]:
        """The files that a glob matches, less those that are ignored or excluded."""
        if glob == "**":
            return self.files
        start = fixed_start(glob)
        candidates = self.files[
            bisect_left(self.files, start) : bisect_left(self.files, f"{start}\U0010ffff")
        ]
        return list(filter(glob_matcher([glob]), candidates))

    def files_named(self, names: tuple[str, ...]) -> list[str]:
        """The files with one of these names, excluded or not."""
        if names not in self._named:
            ending = (path for path in self.all_files if path.endswith(names))
            self._named[names] = [path for path in ending if path.rpartition("/")[2] in names]
        return list(self._named[names])
