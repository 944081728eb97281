"""Checks a whole file, for code that must load as a whole. Elsewhere only the pieces in use are parsed."""

import ast
import warnings

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source


def require_valid_python(source: Source) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source.text.removeprefix("\ufeff"))
    except SyntaxError as error:
        from contractlint.languages.python.parsing import Parser

        # The file may be written for a newer Python than the one that runs this.
        if Parser(source).is_invalid():
            lines = source.text.split("\n")[: error.lineno or 1]
            end = len("\n".join(lines))
            span = source.span(end - len(lines[-1].lstrip()), end)
            raise Unreadable(f"this is a syntax error: {error.msg}", span) from None
    except (ValueError, RecursionError, MemoryError):
        return  # What is too odd for Python's own parser is reported with the piece that holds it.
