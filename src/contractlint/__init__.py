"""Finds drift between the declarations of one contract, forbidden imports and import cycles."""

from typing import TYPE_CHECKING

from contractlint.core.version import VERSION

__version__ = VERSION
__all__ = ["Finding", "Location", "Report", "UsageError", "check", "compare", "format_report"]

if TYPE_CHECKING:
    from contractlint.api import Finding, Location, Report, UsageError, check, compare, format_report
else:

    def __getattr__(name):
        # Every command and worker process imports this package, and few of them need the library.
        if name not in __all__:
            raise AttributeError(f"module 'contractlint' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("contractlint.api"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
