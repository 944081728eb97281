"""Python modules, and their members, that code picks by a name which is worked out."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.evaluate.origins.members import member
from contractlint.evaluate.origins.queries import string
from contractlint.evaluate.origins.values import Imported, Origin, Site, Unknown, alternatives
from contractlint.languages.table import open_module


def imported_module(site: Site) -> Origin | None:
    """`importlib.import_module`."""
    name, package = string(site.argument(0, "name")), site.argument(1, "package")
    if name and name.startswith(".") and not _is_own_package(package):
        start = string(package)
        name = start + name if start and not name.startswith("..") else None
    return _loaded(name, site)


def imported_by_builtin(site: Site) -> Origin | None:
    """Without a `fromlist`, `__import__` gives the package at the top."""
    listed = site.argument(3, "fromlist")
    is_filled = listed is not None and listed.span.text not in ("[]", "()", "None")
    return _loaded(string(site.argument(0, "name")), site) if is_filled else None


def module_attribute(site: Site) -> Origin | None:
    """`getattr`, where it is given a module."""
    name = string(site.argument(1))
    match alternatives(site.argument(0)) if name else []:
        case [Imported() as module] if name:
            found = member(site.frame.tracer, module, name, site.span)
            return None if isinstance(found, Unknown) else found
    return None


def _is_own_package(package: Origin | None) -> bool:
    if package is None:
        return False
    is_init = package.span.source.path.rpartition("/")[2] == "__init__.py"
    return package.span.text == "__package__" or (package.span.text == "__name__" and is_init)


def _loaded(name: str | None, site: Site) -> Origin | None:
    with suppress(InputError):
        module = open_module(site.frame.tracer.project, site.span.source.path)
        if name and (found := module.load(name, site.span)):
            return Imported(site.span, found)
    return None
