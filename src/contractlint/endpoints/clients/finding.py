"""Finds the calls in scripts while the servers are read, and keeps them when only a server changes."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.config.import_settings import ImportSettings
from contractlint.config.options import ImportOptions
from contractlint.endpoints import model
from contractlint.endpoints.model import Call
from contractlint.endpoints.payloads import INFERRED
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.languages.table import language_of, load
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
    """Gives a function that waits for them. Each choice of the `globs` that named the files is cached apart.

    A client in another language mostly stands in a server, whose syntax trees it can share.
    """
    scripts = [path for path in files if path.endswith(JAVASCRIPT_SUFFIXES)]
    others = [path for path in files if language_of(path) and not path.endswith(JAVASCRIPT_SUFFIXES)]
    in_scripts = _start(project, scripts, globs).result if scripts else list
    in_others = _find(project, others) if others else []
    return lambda: in_scripts() + in_others


def _start(project: Project, scripts: Sequence[str], globs: Sequence[str]) -> Pending[list[Call]]:
    imports = project.service(ImportSettings).options
    job = Job(
        f"calls-{digest(ascii(globs).encode()).hex()}",
        ascii((scripts, imports)),
        partial(_find_in_twin, scripts, imports),
        _VOCABULARY,
        _with_answers_ahead,
        scripts_of,
    )
    return Pending(project, job, is_large=len(scripts) >= _MANY_FILES)


def _find_in_twin(scripts: Sequence[str], imports: ImportOptions, twin: Project) -> list[Call]:
    twin.service(ImportSettings).adopt(imports)
    return _find(twin, scripts)


def _find(project: Project, files: Sequence[str]) -> list[Call]:
    # A run that recalls the calls needs none of the code that finds them.
    return list(load("contractlint.endpoints.clients.table:find_calls")(project, files))


def _with_answers_ahead(value: object) -> object:
    if isinstance(value, shapes.Lazy):
        return shapes.Lazy(value.span, Ahead(value.force), value.name)
    if isinstance(value, Call) and value.path is not None:
        return replace(value, read_exchange=Ahead(value.read_exchange), is_used=Ahead(value.is_used))
    return value
