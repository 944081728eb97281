"""Recognises what a bundler wrote, wherever it was committed. To evaluate it would take minutes."""

import re

from contractlint.core.recursion import compute_once_on
from contractlint.project.checkout import Project

_LARGEST_SOURCE = 1 << 20
_MINIFIED = re.compile(r"^(?=.{5000}).*?(?:function|\bvar )", re.M)


def is_minified(text: str) -> bool:
    return len(text) > 5000 and _MINIFIED.search(text) is not None


def is_bundle(text: str) -> bool:
    return len(text) > _LARGEST_SOURCE or is_minified(text)


def is_bundle_at(project: Project, path: str) -> bool:
    """For a caller that records how it came to the file."""
    if not path.endswith((".js", ".mjs", ".cjs")):
        return False
    source = project.linked_source(path)
    return compute_once_on(source, "is_bundle", lambda: is_bundle(source.text), bool)
