"""Questions about the text of one file. The calls rest on the answer, and not on the rest of that text.

Most files that hold a word such as `get` make no call, and an edit to them need not start the search again.
"""

import json
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import msgpack

from contractlint.core.errors import InputError
from contractlint.endpoints.scope import is_bundle
from contractlint.languages.summaries import note_summary
from contractlint.project.checkout import Project
from contractlint.project.reading import decode

P = ParamSpec("P")
T = TypeVar("T")
Scan = Callable[Concatenate[str, P], T]
_SCANS: dict[str, Scan[..., Any]] = {}


class _Known:
    def __init__(self, _: Project) -> None:
        self.texts: dict[str, str] = {}
        self.answers: dict[object, Any] = {}


def scan(function: Scan[P, T]) -> Callable[Concatenate[Project, str, P], T]:
    """Turns a function of a text into one of a project and a path.

    It must depend on nothing but its arguments, which are strings, numbers and flags, and give plain data.
    """
    question = f"{function.__module__}.{function.__name__}"
    _SCANS[question] = function

    def of_file(project: Project, path: str, /, *given: P.args, **named: P.kwargs) -> T:
        known, key = project.service(_Known), (question, path, given, *named.items())
        if key not in known.answers:
            if path not in known.texts:
                known.texts[path] = _searchable(path, project.read_unshared(path))
            known.answers[key] = function(known.texts[path], *given, **named)
            if project.use_cache and not project.dependencies.is_shared(path):
                note_summary(project, path, question, json.dumps([given, named]), known.answers[key])
        answer: T = known.answers[key]
        return answer

    return of_file


def scan_again(path: str, data: bytes, question: str, subject: str) -> bytes:
    """Empty for a question whose module has not been imported."""
    if question not in _SCANS:
        return b""
    given, named = json.loads(subject)
    return msgpack.encode(_SCANS[question](_searchable(path, data), *given, **named))


def _searchable(path: str, data: bytes) -> str:
    try:
        text = decode(path, data).text
    except InputError:
        return ""
    return "" if is_bundle(text) else text
