"""Third-party packages whose exports are native values. Each is a module, imported when first needed, with:

load(project, importer, specifier, span) -> Value     what `import * as x from specifier` gives

A named import is a member of that value, and the default import is its member `default`.
"""

from importlib import import_module

from contractlint.project.checkout import Project
from contractlint.readers.builders.packages import package_named
from contractlint.readers.code.values import Value
from contractlint.source import Span

LIBRARIES: dict[str, str] = {}
"""Package name -> module under `contractlint.readers`."""


def library(project: Project, package: str, importer: str, specifier: str, span: Span) -> Value | None:
    name = "builders.loading" if package_named(package) else LIBRARIES.get(package)
    if name is None:
        return None
    module = import_module(f"contractlint.readers.{name}")
    loaded: Value = module.load(project, importer, specifier, span)
    return loaded
