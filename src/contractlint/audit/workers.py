"""Does one job for many files or groups, on every core and in bounded memory."""

import gc
import os
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Generic, TypeVar

from contractlint.core.errors import InputError
from contractlint.project import cache
from contractlint.project.checkout import Project
from contractlint.project.disk import Mark
from contractlint.project.parallel import map_in_parallel

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with a stage, how much of it is done, and its size."""

CONTAINED = (InputError, RecursionError) if os.environ.get("CONTRACTLINT_DEBUG") else (Exception,)
"""One odd declaration in a strange repository is counted as unreadable, and does not end the audit."""
_MAX_BYTES = 150 * 2**20
"""A worker starts afresh once its sources and their syntax trees take this much."""


class _Work(Generic[Item, Result]):
    """Does a job for batches of items, in whichever process, and tells what it read for them."""

    def __init__(self, project: Project, job: Callable[[Project, Item], Result]) -> None:
        self._root, self._use_cache, self._job = project.root, project.use_cache, job
        self._project: Project | None = None
        self._told = (0, 0)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_project": None, "_told": (0, 0)}

    def __call__(self, items: Sequence[Item]) -> list[tuple[Result, cache.Inputs | None]]:
        if self._project and _size(self._project) > _MAX_BYTES:
            self._project, self._told = None, (0, 0)
            gc.collect()
        project = self._project = self._project or Project(self._root, use_cache=self._use_cache)
        results: list[tuple[Result, cache.Inputs | None]] = [
            (self._job(project, item), None) for item in items
        ]
        results[-1] = (results[-1][0], self._newly_observed(project) if self._use_cache else None)
        return results

    def _newly_observed(self, project: Project) -> cache.Inputs:
        """The caller keeps what it was told before, and to tell it all for each batch is quadratic."""
        inputs, (folders, files) = cache.observed(project), self._told
        self._told = len(inputs.folders), len(inputs.files)
        return cache.Inputs(_after(folders, inputs.folders), _after(files, inputs.files), {})


def run_job(
    project: Project,
    job: Callable[[Project, Item], Result],
    items: Sequence[Item],
    share: int,
    progress: Progress,
    stage: str,
) -> list[Result]:
    """`share` is the fewest items that repay a worker."""
    results = []
    for result, inputs in map_in_parallel(_Work(project, job), items, share):
        results.append(result)
        if inputs:
            cache.adopt(project, inputs)
        progress(stage, len(results), len(items))
    return results


def _after(count: int, marks: dict[str, Mark]) -> dict[str, Mark]:
    return dict(islice(reversed(marks.items()), len(marks) - count))


def _size(project: Project) -> int:
    return sum(len(source.text) + source.tree_bytes for source in project.sources.values())
