"""The table that gives each language its `Dialect`."""

from contractlint.core.source import Span
from contractlint.evaluate.running.machine import Dialect
from contractlint.languages.table import language_of, load

DIALECTS = {
    "typescript": "contractlint.evaluate.javascript.dialect:JAVASCRIPT",
    "python": "contractlint.evaluate.python.dialect:PYTHON",
    "go": "contractlint.evaluate.go.dialect:GO",
    "rust": "contractlint.evaluate.rust.dialect:RUST",
}
"""By the name of the language. A dialect is imported only when code needs it."""
_FOR_PLAIN_DATA = DIALECTS["typescript"]
"""JSON and values without a file behave as they would in JavaScript."""


def dialect_at(span: Span) -> Dialect:
    language = language_of(span.source.path)
    dialect: Dialect = load(DIALECTS.get(language.name if language else "", _FOR_PLAIN_DATA))
    return dialect
