"""The other names that the text gives to a function. Like its own, they only narrow what is parsed."""

import re

from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.scans import scan
from contractlint.endpoints.clients.texts import Texts

_RENAMED = re.compile(r" as ([\w$]+)\s*[,}\n]|: ([\w$]+)(?=[\w$\s,:]*\} = )")
_HANDED_ON = re.compile(r"\s*\.(?:create|extend|bind)\b|[ \t]*[;,}\n]| (?:as|satisfies) ")
_EXPORTING = re.compile(
    r"(?m)^(?:export (?:(?:const|let|var|default) )?|(?:module\.)?exports(?:\.| = )|(?=\w+(?: =|:)))"
    r"(\{[^}]*|[\w$]+)"
)
"""It finds one name, or a list of them. In Python, any assignment at the margin is an export."""


def with_aliases(texts: Texts, names: set[str]) -> set[str]:
    """Also the aliases of an alias: in its own file, or in any if it is exported.

    Many are words such as `result`, which most files use for something else.
    """
    project, found = texts.project, set(names)
    for name in names - naming.COMMON:
        for path in texts.naming(name):
            for alias in set(_aliases(project, path, name)) - names:
                found.add(alias)
                if alias not in naming.COMMON:
                    users = texts.naming(alias) if _is_exported(project, path, alias) else [path]
                    found.update(further for user in users for further in _aliases(project, user, alias))
    return found


@scan
def _aliases(text: str, word: str) -> list[str]:
    """`word as x`, `x = a.word`, `x = word as T` and `x = word.create(…)` each give `x`."""
    found: list[str] = []
    for start in naming.offsets(text, word):
        end = start + len(word)
        renamed = _RENAMED.match(text, end)
        assigned = naming.assigned_name(text, start) if _HANDED_ON.match(text, end) else None
        names = [name for name in (renamed and (renamed[1] or renamed[2]), assigned) if name]
        if names and not naming.is_idle(text, start):
            found += names
    return found


@scan
def _is_exported(text: str, name: str) -> bool:
    """Also as the key of an object that a function returns, as a hook does."""
    if re.search(rf"return \{{[^{{}}]*\b{re.escape(name)}: ", text):
        return True
    return any(name in re.findall(r"[\w$]+", exported) for exported in _EXPORTING.findall(text))
