"""Finds the calls in each language while the servers are read, and caches them with just their own files."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.config.import_settings import ImportSettings
from contractlint.config.options import ImportOptions
from contractlint.endpoints import model
from contractlint.endpoints.clients.table import CLIENTS, find_calls
from contractlint.endpoints.model import Call
from contractlint.endpoints.payloads import INFERRED
from contractlint.languages.table import LANGUAGES
from contractlint.languages.typescript.single_file import scripts_of
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.jobs import Ahead, Job, Pending
from contractlint.project.packing import Vocabulary
from contractlint.shapes import declarations, paths, verdicts
from contractlint.shapes import model as shapes

_VOCABULARY = Vocabulary([model, shapes, declarations, verdicts, paths], [INFERRED])
_MANY_FILES = 50


def start_finding_calls(
    project: Project, files: Sequence[str], globs: Sequence[str]
) -> Callable[[], list[Call]]:
    """Gives a function that waits for them. Each choice of `globs`, which named the files, has its cache."""
    imports, pending = project.service(ImportSettings).options, []
    for language in LANGUAGES:
        own = [path for path in files if path.endswith(language.suffixes)]
        if own and any(client.language == language.name for client in CLIENTS):
            name = f"calls-{digest(ascii((language.name, globs)).encode()).hex()}"
            find = partial(_find_in_twin, own, imports)
            job = Job(name, ascii((own, imports)), find, _VOCABULARY, _with_answers_ahead, scripts_of)
            pending.append(Pending(project, job, is_large=len(own) >= _MANY_FILES))
    return lambda: [call for job in pending for call in job.result()]


def _find_in_twin(files: Sequence[str], imports: ImportOptions, twin: Project) -> list[Call]:
    twin.service(ImportSettings).adopt(imports)
    return list(find_calls(twin, files))


def _with_answers_ahead(value: object) -> object:
    if isinstance(value, shapes.Lazy):
        return shapes.Lazy(value.span, Ahead(value.force), value.name)
    if isinstance(value, Call) and value.path is not None:
        return replace(value, read_exchange=Ahead(value.read_exchange), is_used=Ahead(value.is_used))
    return value
