"""What a rule on imports learned from a file, so that an edit which changes none of it keeps the outcome.

A probe is one question about one file. Its key is the path, alone for the file's imports, and else followed
by the kind of question and its subject.
"""

from typing import Literal

from msgspec import json, msgpack

from contractlint.core.errors import InputError
from contractlint.project.checkout import Project, decode, read_if_there
from contractlint.project.disk import digest

Kind = Literal["line", "uses", "export"]


def note(project: Project, path: str, kind: Kind, subject: str, answer: object) -> None:
    """The file's stamp must have been taken before the answer was read."""
    if project.use_cache:
        mark = project.disk.stamp(path), digest(msgpack.encode(answer))
        project.seen.scanned[f"{path}\0{kind}\0{subject}"] = mark


def ask_again(prefix: str, keys: list[str]) -> list[bytes]:
    return [_answer(prefix, *key.split("\0", 2)) for key in keys]


def _answer(prefix: str, path: str, kind: str = "", subject: str = "") -> bytes:
    from contractlint.imports.scanning import scan_files

    if kind == "line":
        return msgpack.encode(_line(_lines_of(prefix, path), int(subject)))
    if kind == "uses":
        from contractlint.languages.typescript.scanner.uses import Question, answer_all

        return msgpack.encode(answer_all(prefix, [(path, json.decode(subject, type=Question))])[0])
    if kind == "export":
        from contractlint.languages.typescript.scanner.exports import Exports

        return msgpack.encode(Exports(prefix, path).look_up(subject))
    return scan_files(prefix, [path])[0]


class Lines:
    """Quotes a line without depending on the rest of its file."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, list[str]] = {}

    def at(self, path: str, number: int) -> str:
        if path not in self._files:
            self._files[path] = _lines_of(self._project.disk.prefix, path)
        text = _line(self._files[path], number)
        note(self._project, path, "line", str(number), text)
        return text


def _lines_of(prefix: str, path: str) -> list[str]:
    try:
        return decode(path, read_if_there(prefix, path)).lines
    except InputError:
        return []


def _line(lines: list[str], number: int) -> str:
    return lines[number - 1] if number <= len(lines) else ""
