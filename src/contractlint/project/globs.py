"""Path globs: `*` and `?` stay inside one name, `**` crosses folders, and `{a,b}` chooses."""

import re
from collections.abc import Callable, Iterable

_TOKEN = re.compile(r"(?<![^/{,])\*\*/|\*\*|[*?{},]|[^*?{},]+")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def glob_matcher(globs: Iterable[str]) -> Callable[[str], object]:
    """A test for paths that any glob names, or that lie in a folder it names."""
    choices = "|".join(_translate(glob.removeprefix("./").rstrip("/")) for glob in globs)
    return re.compile(f"(?:{choices})(?:/|$)" if choices else "(?!)", re.DOTALL).match


def fixed_start(glob: str) -> str:
    """The text that every path it names starts with."""
    start = re.split(r"[*?{]", glob.removeprefix("./"), maxsplit=1)[0].rstrip("/")
    return "" if start == "." else start


def may_name_below(glob: str, folder: str) -> bool:
    """False only if it names nothing in the folder."""
    for part, name in zip(glob.removeprefix("./").split("/"), folder.split("/"), strict=False):
        if "**" in part or part.count("{") != part.count("}") or not name:
            break
        if not glob_matcher([part])(name):
            return False
    return True


def _translate(glob: str) -> str:
    if glob in ("", "."):
        return ".*"
    parts = []
    open_braces = 0
    for found in _TOKEN.finditer(glob):
        token = found[0]
        if token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif token == "{" and glob.count("}", found.end()) > open_braces:
            open_braces += 1
            parts.append("(?:")
        elif token == "," and open_braces:
            parts.append("|")
        elif token == "}" and open_braces:
            open_braces -= 1
            parts.append(")")
        else:
            # Brackets are literal: route folders such as `[id]` are far commoner than character classes.
            parts.append(re.escape(token))
    return "".join(parts) + ")" * open_braces
