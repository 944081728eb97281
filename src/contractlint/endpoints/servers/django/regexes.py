"""The paths that a regular expression of `re_path` stands for."""

import re
from itertools import islice, product

_MAX_PATHS = 16
_TOKEN = re.compile(
    r"(\(\?P<\w+>|\(\?:|\(\?[a-zA-Z]+\)|\[(?:\\.|[^\]])+\]|\\.|.)((?:[*+?]|\{[\d,]+\})\??)?", re.S
)
_ANCHORS = ("^", "$", r"\A", r"\Z")


def paths_of(regex: str) -> list[str]:
    """A group that captures is a parameter. What is optional, or a choice, gives several paths."""
    tokens = [(found[1], found[2] or "") for found in _TOKEN.finditer(regex)]
    return list(dict.fromkeys(_choice(tokens[::-1])[0]))


def _choice(pending: list[tuple[str, str]]) -> tuple[list[str], str]:
    """Reads to the end of a group, and also gives the quantifier that follows it."""
    found: list[str] = []
    ways = [""]
    repeat = ""
    while pending:
        token, quantifier = pending.pop()
        if token == ")":
            repeat = quantifier
            break
        if token == "|":
            found, ways = found + ways, [""]
        else:
            joined = product(ways, _piece(token, quantifier, pending))
            ways = [before + after for before, after in islice(joined, _MAX_PATHS)]
    return found + ways, repeat


def _piece(token: str, quantifier: str, pending: list[tuple[str, str]]) -> list[str]:
    if token in _ANCHORS or (token.startswith("(?") and token.endswith(")")):
        return [""]
    if token.startswith("("):
        is_test = token == "(" and quantifier == "?"
        inner, quantifier = _choice(pending)
        is_plain = token == "(?:" or (token == "(" and not any("{" in way for way in inner))
        star = "*" if any("{*" in way for way in inner) else ""
        ways = [""] if is_test else inner if is_plain else [f"{{{star}{token[4:-1] or 'value'}}}"]
    elif token == "." and quantifier[:1] in ("*", "+"):
        return ["{*rest}"]
    elif token.startswith("[") or re.fullmatch(r"\\[dwsDWS]", token):
        return ["{value}"]
    else:
        ways = [token[-1]]
    return [*ways, ""] if quantifier[:1] in ("?", "*") else ways
