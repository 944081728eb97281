"""Zod as the evaluator loads it, and how it differs from other schema libraries."""

from contractlint.core.source import Span
from contractlint.evaluate.values import Value
from contractlint.languages.typescript.resolver.specifiers import split_package
from contractlint.notations.builders.dialects import ALWAYS, Behaviour, Dialect, Releases
from contractlint.notations.builders.loading import module_value
from contractlint.notations.builders.natives import Library
from contractlint.notations.builders.versions import Version, requested
from contractlint.notations.builders.zod.functions import FUNCTIONS
from contractlint.notations.builders.zod.methods import member
from contractlint.notations.typescript.constants import PackageImport
from contractlint.notations.typescript.package_addresses import split_address
from contractlint.project.checkout import Project
from contractlint.project.paths import parent
from contractlint.shapes.declarations import Notation

ZOD = Notation("Zod", "parser", has_limits=True, has_messages=True)
_BEHAVIOURS = {
    Behaviour.EXPORTS_CLASSES: ALWAYS,
    Behaviour.CHECKS_TAKE_OPTIONS: ALWAYS,
    Behaviour.TRANSFORM_CAN_REFUSE: ALWAYS,
    Behaviour.COUNTS_UTF16_UNITS: ALWAYS,
    Behaviour.PARSES_ABSENT_KEYS: ALWAYS,
    Behaviour.OUTPUT_FILLS_DEFAULTS: ALWAYS,
    Behaviour.READS_TAG_FIRST: ALWAYS,
    Behaviour.MESSAGE_CALLBACK_TAKES_VALUE: ALWAYS,
    Behaviour.OPTIONAL_KEEPS_DEFAULT: Releases(since=(4, 0)),
    Behaviour.OUTPUT_PRESENCE_BY_WRAPPERS: Releases(since=(4, 0)),
    Behaviour.TUPLE_ITEMS_ARE_LIKE_KEYS: Releases(since=(4, 0)),
    Behaviour.MESSAGE_COVERS_ALL_ISSUES: Releases(since=(4, 0)),
    Behaviour.MERGED_ISSUE_CODES: Releases(since=(4, 0)),
    Behaviour.INTERSECTION_SHARES_KEYS: Releases(since=(4, 3)),
    Behaviour.IGNORES_ISSUES_OF_ABSENT_KEYS: Releases(since=(4, 3)),
    Behaviour.ABSENT_KEY_NEEDS_MARK: Releases(since=(4, 4)),
    Behaviour.OPTIONAL_DROPS_TRANSFORMED_DEFAULT: Releases(since=(4, 4), until=(4, 5)),
    Behaviour.COUNTS_CODE_POINTS: Releases(since=(4, 5)),
    Behaviour.DEFAULTS_FILL_TAGS: Releases(since=(4, 5)),
    Behaviour.ERROR_TEXT_COVERS_CHECKS: Releases(until=(4, 0), again_since=(4, 5)),
}
_SUBPATHS = ("", "/v3", "/v4", "/mini", "/v4/mini", "/v4-mini", "/mod.ts", "/index.ts")
_REEXPORTING_SUBPATHS = ("/zod", "/z")
_NEVER = 10**7
_ZOD_4_SINCE = {
    "@hono/zod-openapi": 1,
    **dict.fromkeys(("astro", "astro:content", "astro:schema"), 6),
    **dict.fromkeys(("genkit", "@genkit-ai/core", "nestjs-zod", "@nest-zod/z"), _NEVER),
}
"""For a package that re-exports Zod, its first major version that is built on Zod 4."""


def load(project: Project, imported: PackageImport, span: Span) -> Value:
    library = Library(project, Dialect(ZOD, _BEHAVIOURS, _version(project, imported)), member)
    subpath = imported.subpath
    is_whole = subpath in _REEXPORTING_SUBPATHS or (imported.export is None and subpath in _SUBPATHS)
    aliases = ("z", "default") if is_whole else ()
    return module_value(library, FUNCTIONS, imported, span, is_whole=is_whole, aliases=aliases)


def _version(project: Project, imported: PackageImport) -> Version:
    """The version of Zod that the importing file gets."""
    folder, specifier, package = parent(imported.importer), imported.specifier, imported.package
    major = _major_named_by(imported)
    written = split_package(specifier)[0]
    wanted = _range(specifier if split_address(specifier) else requested(project, folder, written))
    if imported.export is None:
        return Version(project, folder, package if ":" in specifier else written, wanted, major)
    wanted_zod = _range(requested(project, folder, "zod"))
    if package in _ZOD_4_SINCE and (wanted or not wanted_zod):
        major = 4 if Version(project, folder, package, wanted).at_least(_ZOD_4_SINCE[package]) else 3
    return Version(project, folder, "zod", wanted_zod, major)


def _major_named_by(imported: PackageImport) -> int | None:
    if imported.subpath == "/v3":
        return 3
    return 4 if "v4" in imported.subpath or "mini" in imported.package + imported.subpath else None


def _range(request: str | None) -> str:
    address = split_address(request or "")
    return address[1] if address else request or ""
