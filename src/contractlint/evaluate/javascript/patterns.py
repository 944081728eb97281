"""A JavaScript regular expression, spelled so that the `regex` library gives it the same meaning."""

import re

_TOKEN = re.compile(r"\\u\{[0-9a-fA-F]+\}|\\k<\w+>|\\.|\[\^\]|\[\]|.", re.S)
_CLASSES = {r"\d": "0-9", r"\w": "0-9A-Za-z_"}
_OUTSIDE = {r"\D": "[^0-9]", r"\W": "[^0-9A-Za-z_]", "[^]": r"[\s\S]", "[]": "(?!)", r"\b": r"(?a:\b)"}


def translated(source: str, flags: str) -> str:
    parts, in_class = [], False
    for token in _TOKEN.findall(source):
        if token in _CLASSES:
            token = _CLASSES[token] if in_class else f"[{_CLASSES[token]}]"
        elif token.startswith(r"\u{"):
            token = rf"\U{int(token[3:-1], 16):08x}"
        elif token.startswith(r"\k<"):
            token = f"(?P={token[3:-1]})"
        elif in_class:
            in_class = token not in ("]", "[]", "[^]")
            token = "\\" + token if token.startswith("[") else token
        elif token == "$" and "m" not in flags:
            token = r"\Z"
        else:
            in_class = token == "["
            token = _OUTSIDE.get(token, token)
        parts.append(token)
    return "".join(parts)
