"""What a checkout's settings say about the way from a client to its server."""

import re

from contractlint.endpoints.matching import Segments, segments
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import is_tool_config
from contractlint.project.checkout import Project
from contractlint.project.paths import join

_REWRITES = (
    re.compile(r"replace\(\s*/\^((?:\\/[\w-]+)+)(?:\\/)?/\w*,\s*(['\"`])/?\2"),  # Vite
    re.compile(r"['\"]\^((?:/[\w-]+)+)/?['\"]\s*:\s*(['\"])/?\2"),  # webpack and Angular
    re.compile(
        r"source:\s*['\"]((?:/[\w-]+)+)/(:\w+\*)['\"],\s*destination:\s*.(?:\w+://)?[^/\n]*/\2"
    ),  # Next.js
)


def stripped_prefixes(project: Project, package: str) -> list[Segments]:
    """The prefixes that the development proxy of a client's package takes off each path."""
    names = [name for name in project.list_dir(package) if is_tool_config(name) or "proxy" in name]
    paths = paths_mentioning(project, (join(package, name) for name in names), "ewrite")
    texts = [project.source(path).text for path in paths]
    found = (match[1] for text in texts for pattern in _REWRITES for match in pattern.finditer(text))
    return [segments(prefix.replace("\\", "")) for prefix in dict.fromkeys(found)]


def lacks_submodule(project: Project) -> bool:
    """Whether a git submodule is not checked out, so that part of the server may be missing."""
    for path in paths_mentioning(project, [".gitmodules"], "path"):
        folders = re.findall(r"^\s*path\s*=\s*(.*\S)", project.source(path).text, re.MULTILINE)
        return any(not project.list_dir(folder) for folder in folders)
    return False
