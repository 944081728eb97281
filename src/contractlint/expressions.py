"""Regular expressions from the config. A malformed one is a usage error, and none may run without end."""

import re
from functools import cache

import regex

from contractlint.errors import Unreadable, UsageError
from contractlint.source import Span

SECONDS_PER_SEARCH = 2.0
_SECONDS_PER_CHARACTER = 1e-6
_MAX_REPEATS = 100_000
_STRUCTURE = re.compile(r"\\.|\[\^?\]?(?:[^\]\\]|\\.)*+\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


class Runaway(Unreadable):
    pass


@cache
def _compiled(text: str) -> regex.Pattern[str]:
    return regex.compile(text, regex.MULTILINE)


def compile_expression(text: str, span: Span | None) -> regex.Pattern[str]:
    """`^` and `$` hold at each line."""
    try:
        if _unrolled_size(text) > _MAX_REPEATS:
            raise OverflowError
        return _compiled(text)
    except (regex.error, ValueError, KeyError) as error:
        raise UsageError(f"`{text}` is not a valid regular expression: {error}", span) from None
    except (OverflowError, RecursionError):
        raise UsageError(f"the regular expression `{text[:80]}` repeats or nests too much", span) from None


def search(
    expression: regex.Pattern[str], text: str, path: str, *, first_only: bool = False
) -> list[regex.Match[str]]:
    seconds = SECONDS_PER_SEARCH + len(text) * _SECONDS_PER_CHARACTER
    try:
        if first_only:
            return list(filter(None, [expression.search(text, timeout=seconds)]))
        return list(expression.finditer(text, timeout=seconds))
    except (TimeoutError, MemoryError):
        message = f"the regular expression `{expression.pattern}` runs away on {path}, and was stopped"
        hint = "A repeat inside a repeat is the usual cause; make the inner one possessive, as in `(a++)+`."
        raise Runaway(message, help=hint) from None


def _unrolled_size(text: str) -> int:
    """The library writes counted repeats out in full when it compiles, where no timeout applies."""
    sizes = [0]
    last = 1
    for token in _STRUCTURE.finditer(text):
        if token[0] == "(":
            sizes.append(0)
        elif token[1]:
            sizes[-1] += last * max(int(token[1][:9]) - 1, 0)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
    return sum(sizes)
