"""What a checkout's settings say about the way from a client to its server."""

import re

from msgspec import Struct

from contractlint.endpoints.matching import Segments, segments
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import is_tool_config
from contractlint.project.checkout import Project
from contractlint.project.paths import join

_STRIPS = (
    re.compile(r"replace\(\s*/\^((?:\\/[\w-]+)+)(?:\\/)?/\w*,\s*(['\"`])/?\2"),  # Vite
    re.compile(r"['\"]\^((?:/[\w-]+)+)/?['\"]\s*:\s*(['\"])/?\2"),  # webpack and Angular
)
_NEXT_RULE = re.compile(
    r"source:\s*['\"`](?P<old>(?:/[\w.-]+)+)(?P<rest>/:[^'\"`]+)?['\"`],\s*"
    r"destination:\s*(?:.\w+://)?[^/\n]*(?P<new>(?:/[\w.-]+)*)(?(rest)(?P=rest))['\"`]"
)


class Rewrite(Struct, frozen=True):
    old: Segments
    new: Segments = ()
    is_whole: bool = False
    """It is for one path, and not for all that start with `old`."""

    def applied_to(self, path: Segments) -> Segments | None:
        start = path if self.is_whole else path[: len(self.old)]
        return (*self.new, *path[len(self.old) :]) if start == self.old else None


def rewrites_of(project: Project, package: str) -> list[Rewrite]:
    """What the development proxy of a client's package does to a path."""
    names = [name for name in project.list_dir(package) if is_tool_config(name) or "proxy" in name]
    found: list[Rewrite] = []
    for path in paths_mentioning(project, (join(package, name) for name in names), "ewrite"):
        text = project.source(path).text
        prefixes = (match[1].replace("\\", "") for pattern in _STRIPS for match in pattern.finditer(text))
        found += (Rewrite(segments(prefix)) for prefix in prefixes)
        found += (
            Rewrite(segments(rule["old"]), segments(rule["new"]), not rule["rest"])
            for rule in _NEXT_RULE.finditer(text)
        )
    return list(dict.fromkeys(found))


def lacks_submodule(project: Project) -> bool:
    """Whether a git submodule is not checked out, so that part of the server may be missing."""
    for path in paths_mentioning(project, [".gitmodules"], "path"):
        folders = re.findall(r"^\s*path\s*=\s*(.*\S)", project.source(path).text, re.MULTILINE)
        return any(not project.list_dir(folder) for folder in folders)
    return False
