"""Asks an edited script the questions of `kinds` again. A warm run needs this, but not the resolver."""

from msgspec import json

from contractlint.languages.typescript.scanner.exports import Exports
from contractlint.languages.typescript.scanner.uses import Question, answer_question


def summarize(path: str, data: bytes, question: str, subject: str) -> object:
    """The answer that `KindSettler` would now note for a file."""
    if question == "uses":
        return answer_question(path, data, json.decode(subject, type=Question))
    return Exports(path, data).look_up(subject)
