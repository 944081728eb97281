"""Quotes the line of an import, without making the finding depend on the rest of the file."""

from contractlint.core.errors import InputError
from contractlint.languages.summaries import note_summary, read_to_summarize
from contractlint.project.checkout import Project, decode

LINE_QUESTION = "line"


class QuotedLines:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, list[str]] = {}

    def at(self, path: str, number: int) -> str:
        if path not in self._files:
            self._files[path] = lines_of(path, read_to_summarize(self._project, path))
        text = line_at(self._files[path], number)
        note_summary(self._project, path, LINE_QUESTION, str(number), text)
        return text


def lines_of(path: str, data: bytes) -> list[str]:
    try:
        return decode(path, data).lines
    except InputError:
        return []


def line_at(lines: list[str], number: int) -> str:
    return lines[number - 1] if number <= len(lines) else ""
