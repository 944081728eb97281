"""Questions about the text of one file. A result rests on the answer, and not on the rest of that text.

Most files that hold a word such as `get` are never parsed for it, and an edit to them need redo nothing.
"""

import json
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import msgpack

from contractlint.core.errors import InputError
from contractlint.languages.summaries import note_summary
from contractlint.project.checkout import Project
from contractlint.project.reading import decode

P = ParamSpec("P")
T = TypeVar("T")
Scan = Callable[Concatenate[str, P], T]
_View = Callable[[str], str]
_SCANS: dict[str, tuple[Scan[..., Any], _View]] = {}


class _Known:
    def __init__(self, _: Project) -> None:
        self.texts: dict[tuple[str, _View], str] = {}
        self.answers: dict[object, Any] = {}


def scan(function: Scan[P, T], view: _View = str) -> Callable[Concatenate[Project, str, P], T]:
    """Turns a function of a text into one of a project and a path.

    It must depend on nothing but its arguments, which are strings, numbers and flags, and give plain data.
    It is given the `view` of the text. Its module must be known to `endpoints.summaries`.
    """
    question = f"{function.__module__}.{function.__name__}"
    _SCANS[question] = function, view

    def of_file(project: Project, path: str, /, *given: P.args, **named: P.kwargs) -> T:
        known, key = project.service(_Known), (question, path, given, *named.items())
        if key not in known.answers:
            if (path, view) not in known.texts:
                known.texts[path, view] = view(_text(path, project.read_unshared(path)))
            known.answers[key] = function(known.texts[path, view], *given, **named)
            if project.use_cache and not project.dependencies.is_shared(path):
                note_summary(project, path, question, json.dumps([given, named]), known.answers[key])
        answer: T = known.answers[key]
        return answer

    return of_file


def scan_again(path: str, data: bytes, question: str, subject: str) -> bytes:
    """Empty for a question whose module has not been imported."""
    if question not in _SCANS:
        return b""
    (function, view), (given, named) = _SCANS[question], json.loads(subject)
    return msgpack.encode(function(view(_text(path, data)), *given, **named))


def _text(path: str, data: bytes) -> str:
    try:
        return decode(path, data).text
    except InputError:
        return ""
