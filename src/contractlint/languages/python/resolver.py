"""Resolves Python imports from the layout of the checkout, with no `sys.path`."""

import sys

from contractlint.core.errors import InputError
from contractlint.languages.manifests import Manifests
from contractlint.languages.python.inferred_roots import InferredRoots
from contractlint.languages.python.layout import MODULE_SUFFIXES, Layout
from contractlint.languages.python.requirements import Requirements
from contractlint.languages.python.roots import StatedRoots
from contractlint.languages.targets import MAX_PARTS, Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_within, join, nearness, parent

# Modules that came or went between the supported versions, so that every interpreter gives one answer.
_CHANGING = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils
imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib
__main__"""
STANDARD_MODULES = sys.stdlib_module_names.union(_CHANGING.split())
_WITH_SUBMODULES = """_pyrepl asyncio collections compression concurrent ctypes curses dbm distutils email
encodings ensurepip html http idlelib importlib json lib2to3 logging msilib multiprocessing os pathlib
pydoc_data pyexpat re sqlite3 string sysconfig tkinter tomllib turtledemo typing unittest urllib venv wsgiref
xml xmlrpc zipfile zoneinfo"""
_PLAIN_MODULES = STANDARD_MODULES.difference(_WITH_SUBMODULES.split())
_LOADED_AT_START = frozenset(
    {"abc", "builtins", "codecs", "io", "os", "site", "stat", "sys", "time", "__main__"}
)


class PythonResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._layout = project.service(Layout)
        self._stated = project.service(StatedRoots)
        self._inferred = project.service(InferredRoots)
        self._requirements = project.service(Requirements)
        self._absolute: dict[tuple[tuple[str, ...], str], Target] = {}
        self._viewpoints: dict[str, object] = {}

    def resolve(self, importer: str, dotted_name: str, level: int = 0) -> Target:
        """The module of `import a.b` or of `from ..a.b import x`, where `level` counts the leading dots."""
        if level + dotted_name.count(".") > MAX_PARTS:
            return Target("missing", "", dotted_name)
        if level:
            return self._relative(parent(importer), dotted_name, level)
        roots = self.roots_of(parent(importer))
        target = self._absolute.get((roots, dotted_name))
        if target is None:
            target = self._absolute[roots, dotted_name] = self._search(roots, dotted_name)
        # The standard `profile` has no submodules, so `profile.router` can only be the project's.
        if target.kind == "stdlib" and not (
            "." in dotted_name and dotted_name.split(".")[0] in _PLAIN_MODULES
        ):
            return target
        nearer = self._inferred.in_application(importer, dotted_name)
        if nearer and (nearer.kind != "missing" or target.external):
            return nearer
        if target.external:
            return self._inferred.find(importer, dotted_name) or target
        return target

    def _relative(self, folder: str, dotted_name: str, level: int) -> Target:
        relative = "../" * (level - 1) + dotted_name.replace(".", "/")
        path = child(folder, relative) if level == 1 and relative else join(folder, relative or ".")
        found = self._layout.module_at(path) if dotted_name else self._layout.package_at(path)
        return found or Target("missing", path)

    def submodule(self, importer: str, package: Target, name: str) -> Target | None:
        """What `from package import name` names, if that is a module and not an attribute."""
        if not package.has_submodules:
            return None
        if package.kind == "package" and package.module:
            # A namespace package may have parts under several roots.
            found = self.resolve(importer, f"{package.module}.{name}")
            return found if found.kind in ("file", "package") else None
        folder = package.path if package.kind == "package" else parent(package.path)
        module = (
            self._layout.module_at(child(folder, name)) if name in self._layout.names_in(folder) else None
        )
        return module and Target(module.kind, module.path, package.module and f"{package.module}.{name}")

    def module_of(self, importer: str, specifier: str) -> Target:
        """Like `resolve`, for a name that still has its leading dots."""
        dotted_name = specifier.lstrip(".")
        return self.resolve(importer, dotted_name, len(specifier) - len(dotted_name))

    def depends_on_names(self, module: Target) -> bool:
        """Whether `from module import names` can lead to other modules than this one."""
        if module.kind != "third-party":
            return module.has_submodules
        # A lone name is too little evidence for a namespace package, but one of its modules is enough.
        return "." not in module.module and self._inferred.may_hold(module.module)

    def resolve_names(self, importer: str, module: Target, names: list[str]) -> list[Target]:
        """The modules of `from module import names`, or of `import module` if there are no names."""
        if not names or not self.depends_on_names(module):
            return [module]
        if module.external:
            found = (self.resolve(importer, f"{module.module}.{name}") for name in names)
            return list(dict.fromkeys(target if target.file else module for target in found))
        if module.kind == "file" and self._layout.names_in(parent(module.path)).isdisjoint(names):
            return [module]
        targets = (
            self.submodule(importer, module, name) or self._holder(importer, module, name) for name in names
        )
        return list(dict.fromkeys(targets))

    def _holder(self, importer: str, module: Target, name: str) -> Target:
        """A namespace package holds no attribute, so a library of its name is meant, or nothing."""
        if module.kind != "package" or name == "*" or not self._project.is_dir(module.path):
            return module
        top = module.module.partition(".")[0]
        may_be_library = not is_within(importer, module.path) or self._requirements.has(parent(importer), top)
        if top and top == module.module and may_be_library:
            return Target("third-party", "", top, top)
        return Target("missing", child(module.path, name), top and f"{module.module}.{name}")

    def viewpoint(self, importer: str) -> object:
        """Equal for files to which every absolute name means the same."""
        folder = parent(importer)
        if folder not in self._viewpoints:
            roots = (*self._inferred.applications(folder), *self.roots_of(folder))
            root = next(root for root in roots if is_within(folder, root))
            top = child(root, folder[len(root) :].lstrip("/").partition("/")[0]).rstrip("/")
            self._viewpoints[folder] = self._layout.init_of(top) and (roots, top)
        return self._viewpoints[folder] or (importer,)

    def module_names(self, path: str, *, infers: bool = True) -> list[str]:
        """The dotted names of a file or folder: one for each import root above it, stated ones first."""
        stem = path.rpartition(".")[0].removesuffix("/__init__") if path.endswith(MODULE_SUFFIXES) else path
        roots = dict.fromkeys([*self.roots_of(parent(path)), *(self._inferred.above(path) if infers else ())])
        return [
            stem[len(root) :].lstrip("/").replace("/", ".")
            for root in roots
            if is_within(stem, root) and stem != root
        ]

    def problems(self, importer: str) -> list[InputError]:
        """The errors of the manifests that decide where a file's imports lead."""
        roots = self.roots_of(parent(importer))
        broken = self._manifests.problems
        if not broken:
            return []
        return [broken[path] for root in roots if (path := child(root, "pyproject.toml")) in broken]

    def roots_of(self, folder: str) -> tuple[str, ...]:
        """The stated import roots that hold for a folder, nearest first."""
        return self._stated.of_folder(folder)

    def _search(self, own_roots: tuple[str, ...], name: str) -> Target:
        """Looks under the importer's stated roots, and then under those of the other manifests."""
        layout, top = self._layout, name.partition(".")[0]
        if top in STANDARD_MODULES:
            return self._shadowing(own_roots, name) or Target("stdlib", "", name, top)
        found = layout.find(own_roots, name)
        if found and found.kind == "file":
            return found
        others = [
            root for root in self._stated.everywhere if root not in own_roots and top in layout.names_in(root)
        ]
        others.sort(key=lambda root: -nearness(root, own_roots[0]))
        elsewhere = layout.find(others, name)
        if elsewhere and (not found or elsewhere.kind == "file"):
            return elsewhere
        return found or Target("third-party", "", name, top)

    def _shadowing(self, own_roots: tuple[str, ...], name: str) -> Target | None:
        """Only a module at the top of the importer's own roots hides one of the standard library."""
        layout, top = self._layout, name.partition(".")[0]
        if top in _LOADED_AT_START:
            return None
        roots = [
            root for root in own_roots if not layout.init_of(root) and layout.is_regular(child(root, top))
        ]
        return layout.find(roots, name)
