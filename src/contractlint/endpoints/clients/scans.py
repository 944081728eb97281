"""Questions about the text of a client's file, to which a bundle is empty."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from contractlint.languages import text_scans
from contractlint.languages.bundles import is_bundle
from contractlint.project.checkout import Project

P = ParamSpec("P")
T = TypeVar("T")


def scan(function: text_scans.Scan[P, T]) -> Callable[Concatenate[Project, str, P], T]:
    return text_scans.scan(function, _unless_bundled)


def _unless_bundled(text: str) -> str:
    return "" if is_bundle(text) else text
