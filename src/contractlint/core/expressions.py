"""Regular expressions from the config. A malformed one is a usage error, and none may run without end."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from contractlint.core.errors import Unreadable, UsageError
from contractlint.core.source import Span

SECONDS_PER_SEARCH = 2.0
_SECONDS_PER_CHARACTER = 1e-6
_MAX_REPEATS = 100_000
_STRUCTURE = re.compile(r"\\.|\[\^?\]?(?:[^\]\\]|\\.)*+\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)
_PART = re.compile(
    r"(?:(?P<literal>\\[^\w\s]|[^\s\\.^$|()\[{*+?])|(?P<group>\((?:\?(?:[:>]|P<\w+>))?(?![?*]))"
    r"|(?P<look>\(\?<?[=!])|(?P<close>\))|(?P<choice>\|)"
    r"|\[\^?+\]?+(?:[^\[\]\\]|\\.|\[(?!:))*+\]|\\[bBsSdDwWnrtAZ ]|[\s.^$])"
    r"(?P<repeat>(?:[*+?]|\{(?:\d+|\d*,\d*)\})*+)",
    re.DOTALL,
)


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


def may_match(expression: regex.Pattern[str], text: str) -> bool:
    """False only if there is no match, whatever stretches of the text are turned into spaces first."""
    if expression.pattern.startswith("(?i)"):
        return not text.isascii() or any(clue in text.lower() for clue in _clues(expression.pattern))
    return any(clue in text for clue in _clues(expression.pattern))


@cache
def heeds_spaces(expression: regex.Pattern[str]) -> bool:
    """Whether turning a comment into spaces can make a match where there was none."""
    parts = _parts(expression.pattern.removeprefix("(?i)"))
    atoms = (
        part[0].removesuffix(part["repeat"]) for part in parts if not part["group"] and not part["close"]
    )
    return not parts or any(atom[0] == "(" or regex.fullmatch(atom, " ") for atom in atoms)


def _parts(pattern: str) -> list[re.Match[str]]:
    """None if it has syntax that is not known here."""
    parts = list(_PART.finditer(pattern))
    return parts if sum(len(part[0]) for part in parts) == len(pattern) else []


@cache
def _clues(pattern: str) -> list[str]:
    """Words of which every match holds one. The empty word tells nothing."""
    plain = pattern.removeprefix("(?i)")
    clues = _group_clues(iter(_parts(plain)))
    return clues if plain == pattern else [clue.lower() if clue.isascii() else "" for clue in clues]


def _group_clues(parts: Iterator[re.Match[str]]) -> list[str]:
    """Takes the parts up to the end of the group."""
    branches = [[[""]]]
    for part in parts:
        options = branches[-1]
        if part["close"]:
            branches = [[[""]]] if part["repeat"] else branches
            break
        if part["choice"]:
            branches.append([[""]])
        elif part["literal"] and not part["repeat"]:
            options[-1][0] += part["literal"][-1]
        else:
            inner = _group_clues(parts) if part["group"] or part["look"] else [""]
            options += [[""] if part["look"] else inner, [""]]
    return [clue for options in branches for clue in max(options, key=lambda clues: min(map(len, clues)))]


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
