"""The entries of `ignore` and `elsewhere`: a path glob, which may follow a glob of methods."""

import re
from collections.abc import Iterable

from contractlint.project.globs import exact_matcher, is_exception

_PARAMETER = re.compile(r"\{[^{},]*\}")


class RouteGlobs:
    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = list(entries)
        self.used: set[str] = set()
        """The entries that have named a route."""

    def names(self, method: str, path: str) -> bool:
        found = [entry for entry in self._entries if _fits(entry, method, path)]
        self.used.update(found)
        return bool(found) and not any(map(is_exception, found))


def _fits(entry: str, method: str, path: str) -> bool:
    """The names of parameters do not count, and `/**` also takes the path that it follows."""
    methods, _, glob = entry.removeprefix("!").strip().rpartition(" ")
    glob, path = ("/" + _PARAMETER.sub(":", text).strip("/") for text in (glob, path))
    if not exact_matcher(methods.strip().upper() or "*")(method):
        return False
    if glob == "/":
        return path == "/"
    return any(exact_matcher(form)(path) for form in (glob, glob.removesuffix("/**")))
