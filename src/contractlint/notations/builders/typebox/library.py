"""TypeBox as the evaluator loads it, and how it differs from other schema libraries."""

from contractlint.core.source import Span
from contractlint.evaluate.values import Value
from contractlint.notations.builders.dialects import ALWAYS, Behaviour, Dialect
from contractlint.notations.builders.loading import module_value
from contractlint.notations.builders.natives import Library
from contractlint.notations.builders.parsing import PARSERS
from contractlint.notations.builders.typebox.functions import FUNCTIONS, member
from contractlint.notations.builders.versions import Version
from contractlint.notations.typescript.constants import PackageImport
from contractlint.project.checkout import Project
from contractlint.project.paths import parent
from contractlint.shapes.declarations import Notation

TYPEBOX = Notation("TypeBox", "schema", has_limits=True)
_BEHAVIOURS = {
    Behaviour.TAKES_JSON_SCHEMA: ALWAYS,
    Behaviour.WRAPPERS_KEEP_FIELDS: ALWAYS,
    Behaviour.KEEPS_UNKNOWN_KEYS: ALWAYS,
}


def load(project: Project, imported: PackageImport, span: Span) -> Value:
    version = Version(project, parent(imported.importer), imported.package)
    library = Library(project, Dialect(TYPEBOX, _BEHAVIOURS, version), member)
    is_whole = imported.export is None and imported.subpath in ("", "/type")
    aliases, helpers = ["Type", "default"] if is_whole else [], ["StringEnum"]
    if imported.subpath == "/value":
        aliases, helpers = ["Value", "default"], [*helpers, *PARSERS]
    return module_value(
        library, FUNCTIONS, imported, span, is_whole=is_whole, aliases=aliases, helpers=helpers
    )
