"""Path globs: `*` and `?` stay inside one name, `**` crosses folders, and `{a,b}` chooses.

In a list of globs, one that starts with `!` is an exception, wherever it stands.
"""

import re
from collections.abc import Callable, Iterable
from posixpath import normpath

_TOKEN = re.compile(r"(?<![^/{,])\*\*/|\*\*|[*?{},]|[^*?{},]+")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_MAX_SAMPLES = 100


def glob_matcher(globs: Iterable[str]) -> Callable[[str], object]:
    """A test for paths that any glob names, or that lie in a folder it names."""
    globs = list(globs)
    named = _any_of(glob for glob in globs if not is_exception(glob))
    excepted = f"(?!{_any_of(exceptions_in(globs))})" if any(map(is_exception, globs)) else ""
    return re.compile(excepted + named, re.DOTALL).match


def exact_matcher(glob: str) -> Callable[[str], object]:
    """A test for the paths that a glob names, without what lies in them."""
    return re.compile(_translate(glob), re.DOTALL).fullmatch


def is_exception(entry: str) -> bool:
    return entry.startswith("!")


def exceptions_in(entries: Iterable[str]) -> list[str]:
    """The exceptions of a list, without their `!`."""
    return [entry[1:] for entry in entries if is_exception(entry)]


def literal(path: str) -> str:
    """A glob for this path. Globs have no escapes, so `?` stands for a character that would mean more."""
    return re.sub(r"[{}*,#]|^!", "?", path)


def starting_at(folder: str, glob: str) -> str:
    """The glob from the root that means what another does from a folder."""
    if is_exception(glob):
        return f"!{starting_at(folder, glob[1:])}"
    return normpath(f"{literal(folder)}/{glob}") if folder else glob


def fixed_start(glob: str) -> str:
    """The text that every path it names starts with."""
    start = re.split(r"[*?{]", glob.removeprefix("./"), maxsplit=1)[0].rstrip("/")
    return "" if start == "." else start


def covers(wider: str, glob: str) -> bool:
    """True only if the first names all that the second does."""
    samples = [glob.removeprefix("./").rstrip("/")]
    while choice := re.search(r"\{([^{}]*)\}", samples[0]):
        if len(samples) > _MAX_SAMPLES:
            return wider == glob
        text, *samples = samples
        samples += [text[: choice.start()] + part + text[choice.end() :] for part in choice[1].split(",")]
        samples.sort(key=lambda sample: "}" not in sample)
    # Only a wildcard that is as wide can match a name or a path that is longer than the glob.
    name = "\0" * (len(wider) + 1)
    deep = [sample.replace("**", "/".join([name] * len(name))) for sample in samples]
    flat = [sample.replace("**/", "") for sample in samples]
    matches = glob_matcher([wider])
    return all(matches(sample.replace("*", name).replace("?", "\0")) for sample in deep + flat)


def may_name_below(glob: str, folder: str) -> bool:
    """False only if it names nothing in the folder."""
    for part, name in zip(glob.removeprefix("./").split("/"), folder.split("/"), strict=False):
        if "**" in part or part.count("{") != part.count("}") or not name:
            break
        if not glob_matcher([part])(name):
            return False
    return True


def _any_of(globs: Iterable[str]) -> str:
    choices = "|".join(map(_translate, globs))
    return f"(?:{choices})(?:/|$)" if choices else "(?!)"


def _translate(glob: str) -> str:
    glob = glob.removeprefix("./").rstrip("/")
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
