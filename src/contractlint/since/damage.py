"""Files that a change leaves unreadable. Their drift would be hidden, so they must not pass."""

from collections.abc import Iterator

from contractlint.core.errors import InputError
from contractlint.core.findings import Finding, Location
from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of, open_module
from contractlint.notations.table import has_reader
from contractlint.pairing.listing import declared_names
from contractlint.project.checkout import Project
from contractlint.since.base import Base

RULE = "readable-files"


def damaged_files(base: Base, compared: set[str]) -> Iterator[Finding]:
    """Code that had no syntax error before, and what lies in a file or folder of `compared`.

    Any other file may be a template, which never parses.
    """
    folders = tuple(f"{path}/" for path in compared)
    for path in filter(base.present.service(Scope).is_product, base.changes.edited):
        is_compared = path in compared or path.startswith(folders)
        if not (language_of(path) or is_compared) or not has_reader(path):
            continue
        if (error := _syntax_error(base.present, path)) is None:
            continue
        former = base.former_path(path)
        if _is_news(base.project, former, is_compared):
            yield Finding(
                code="unreadable",
                rule=RULE,
                message=f"{error.message}, so what this file declares was not checked",
                locations=(error.span.locate() if error.span else Location(path, 1),),
                subject=(path,),
                help="It could be read before this change." if former in base.project.files else "",
            )


def _is_news(past: Project, path: str, is_compared: bool) -> bool:
    return _syntax_error(past, path) is None if path in past.files else is_compared


def _syntax_error(project: Project, path: str) -> InputError | None:
    try:
        if language_of(path):
            open_module(project, path).require_valid_syntax()
        else:
            declared_names(project, path)
    except InputError as error:
        return error
    return None
