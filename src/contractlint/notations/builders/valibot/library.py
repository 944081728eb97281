"""Valibot as the evaluator loads it, and how it differs from other schema libraries."""

from contractlint.core.source import Span
from contractlint.evaluate.values import Value
from contractlint.notations.builders.dialects import ALWAYS, Behaviour, Dialect
from contractlint.notations.builders.loading import module_value
from contractlint.notations.builders.natives import Library
from contractlint.notations.builders.valibot.functions import FUNCTIONS, member
from contractlint.notations.builders.versions import Version
from contractlint.notations.typescript.constants import PackageImport
from contractlint.project.checkout import Project
from contractlint.project.paths import parent
from contractlint.shapes.declarations import Notation

VALIBOT = Notation("Valibot", "parser", has_limits=True, has_messages=True)
_BEHAVIOURS = {
    Behaviour.EXPORTS_CLASSES: ALWAYS,
    Behaviour.WRAPPERS_KEEP_FIELDS: ALWAYS,
    Behaviour.COUNTS_UTF16_UNITS: ALWAYS,
    Behaviour.OUTPUT_FILLS_DEFAULTS: ALWAYS,
    Behaviour.TUPLE_PARSES_ABSENT_ITEMS: ALWAYS,
}


def load(project: Project, imported: PackageImport, span: Span) -> Value:
    version = Version(project, parent(imported.importer), imported.package)
    library = Library(project, Dialect(VALIBOT, _BEHAVIOURS, version), member)
    is_whole = not imported.subpath
    aliases = ("default",) if is_whole else ()
    return module_value(library, FUNCTIONS, imported, span, is_whole=is_whole, aliases=aliases)
