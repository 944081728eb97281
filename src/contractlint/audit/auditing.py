"""Runs an audit, or recalls one whose files have not changed."""

from collections.abc import Iterable

from contractlint.audit.results import Audit
from contractlint.core.progress import Progress
from contractlint.project.checkout import Project
from contractlint.project.memory import InexactRecall, remember, remembering
from contractlint.project.reading import FileReader


def audit(project: Project, progress: Progress = lambda *_: None, *, everything: bool = False) -> Audit:
    """With `everything`, namesakes that no evidence ties are compared too, and doubts are warnings."""
    try:
        return _remembered(project, progress, everything, recall=True)
    except InexactRecall:
        fresh = Project(project.root, project.exclude, use_cache=True)
        return _remembered(fresh, progress, everything, recall=False)


def _remembered(project: Project, progress: Progress, everything: bool, *, recall: bool) -> Audit:
    def compute() -> Audit:
        # A run that finds its result in the cache needs none of the stages.
        from contractlint.audit.stages import run_stages

        return run_stages(project, progress, everything=everything)

    with remembering(project, "audit-all" if everything else "audit", "", _scan, recall=recall):
        return remember(project, "audit", Audit, compute)


def _scan(reader: FileReader, paths: list[str]) -> Iterable[bytes]:
    from contractlint.endpoints.summaries import summarize_again

    return summarize_again(reader, paths)
