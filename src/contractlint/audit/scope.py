"""Which files an audit reads, and which API version a path belongs to."""

import math
import re
from functools import cache
from itertools import filterfalse

from contractlint.project.globs import glob_matcher

DATA = (".json", ".jsonc", ".yaml", ".yml")
CODE = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".vue", ".svelte", ".py", ".rs", ".go")
_FOLDERS = """
    test tests testing __tests__ __mocks__ mocks e2e integration test-* test_* *-tests *_tests
    testdata fixtures __fixtures__ snapshots __snapshots__ bench benches benchmarks perf
    example examples *-example *-examples samples demo demos cookbook cookbooks
    vendor vendored _vendor vendor-* third_party third-party original migrations scripts
    specs/0??-* specs/1??-*
"""
_FILES = """
    *.test.* *.spec.ts *.spec.tsx *.spec.js *.spec.jsx *.spec.mjs *.bench.*
    *.stories.* test_*.py *_test.* conftest.py tests.rs
    *.min.js *.pb.go *_pb2.py* *_pb.*s *.backup.* *.bak.* *.old.*
"""
LEFT_OUT = [f"**/{{{','.join(_FOLDERS.split())}}}/**", f"**/{{{','.join(_FILES.split())}}}"]
"""Tests, examples, scripts and vendored code: they copy contracts on purpose, and loosely."""

is_left_out = glob_matcher(LEFT_OUT)
_VERSION = re.compile(
    r"(?<![A-Za-z\d])[vV](\d+(?:\.\d+)*(?:(?:alpha|beta)\d*)?)(?![a-z\d])|(?<=[a-z])V(\d+)(?![a-z\d])"
)
_RELEASE = re.compile(r"(?<![A-Za-z\d.])(?:v?\d+\.\d+(?:\.[\dx]+)?(?!\w)|(?:master|latest|current)(?=/))")
_RETIRED = re.compile(r"(?<![A-Za-z])(?:legacy|deprecated|archived?)(?![a-z])|Legacy|Deprecated")


def current_files(paths: list[str]) -> list[str]:
    """Less what is left out, and less copies kept from earlier releases, as in `docs/v1.4/api.json`."""
    newest: dict[str, tuple[tuple[float, ...], str]] = {}
    for path in filterfalse(is_left_out, paths):
        found = _RELEASE.search(path)
        number = (*map(int, re.findall(r"\d+", found[0])),) or (math.inf,) if found else ()
        family = f"{path[: found.start()]}\0{path[found.end() :]}" if found else path
        newest[family] = max(newest.get(family, (number, path)), (number, path))
    return sorted(path for _, path in newest.values())


def superseded(paths: set[str]) -> set[str]:
    """Those that differ from another only by an earlier version, as `v1/api.json` does from `v2/api.json`."""
    numbered = {path: [*map(int, re.findall(r"\d+", version_of(path)))] for path in paths}
    newest: dict[str, list[int]] = {}
    for path, number in numbered.items():
        newest[_VERSION.sub("", path)] = max(number, newest.get(_VERSION.sub("", path), []))
    return {path for path, number in numbered.items() if number and number < newest[_VERSION.sub("", path)]}


@cache
def version_of(reference: str) -> str:
    """The last version that a path or name mentions; empty if none."""
    found = _VERSION.findall(reference)
    return "".join(found[-1]) if found else "legacy" if _RETIRED.search(reference) else ""
