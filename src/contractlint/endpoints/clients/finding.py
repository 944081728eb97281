"""Finds the calls in each language while the servers are read, and caches them with just their own files."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.config.import_settings import ImportSettings
from contractlint.config.options import CallOptions, ImportOptions, listed
from contractlint.endpoints import model
from contractlint.endpoints.bases import is_local
from contractlint.endpoints.clients.table import CLIENTS, client_suffixes, find_calls
from contractlint.endpoints.model import Call
from contractlint.endpoints.payloads import INFERRED
from contractlint.endpoints.scope import Scope
from contractlint.languages.table import LANGUAGES
from contractlint.languages.typescript.single_file import scripts_of
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.jobs import MANY_FILES, Ahead, Job, Pending
from contractlint.project.packing import Vocabulary
from contractlint.shapes import declarations, paths, verdicts
from contractlint.shapes import model as shapes

_VOCABULARY = Vocabulary([model, shapes, declarations, verdicts, paths], [INFERRED])


def start_finding_calls(
    project: Project, files: Sequence[str], globs: Sequence[str]
) -> Callable[[], list[Call]]:
    """Gives a function that waits for them. Each choice of `globs`, which named the files, has its cache."""
    if early := project.service(_started_early).pop(tuple(globs), None):
        return early
    imports, pending = project.service(ImportSettings).options, []
    for language in LANGUAGES:
        own = [path for path in files if path.endswith(client_suffixes(language))]
        if own and any(client.language == language.name for client in CLIENTS):
            name = f"calls-{digest(ascii((language.name, globs)).encode()).hex()}"
            find = partial(_find_in_twin, own, imports)
            statement, modules = ascii((own, imports)), language.slow_modules
            job = Job(name, statement, find, _VOCABULARY, _with_answers_ahead, scripts_of, modules)
            pending.append(Pending(project, job, is_large=len(own) >= MANY_FILES))
    return lambda: [call for job in pending for call in job.result()]


def start_early(project: Project) -> None:
    """For a caller that has other work to do first. Its survey of the whole project takes the jobs over."""
    globs = listed(CallOptions().from_)
    waiting = start_finding_calls(project, project.service(Scope).files(globs), globs)
    project.service(_started_early)[tuple(globs)] = waiting


def _started_early(_: Project) -> dict[tuple[str, ...], Callable[[], list[Call]]]:
    return {}


def _find_in_twin(files: Sequence[str], imports: ImportOptions, twin: Project) -> list[Call]:
    twin.service(ImportSettings).adopt(imports)
    return list(find_calls(twin, files))


def _with_answers_ahead(value: object) -> object:
    if isinstance(value, shapes.Lazy):
        return shapes.Lazy(value.span, Ahead(value.force), value.name)
    # A call to a host elsewhere is seldom linked, and then nobody asks what it sends.
    if isinstance(value, Call) and value.path is not None and (not value.host or is_local(value.host)):
        return replace(value, read_exchange=Ahead(value.read_exchange))
    return value
