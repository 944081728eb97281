"""Resolves Python imports from the layout of the checkout, with no `sys.path`."""

import re
import sys
from contextlib import suppress
from functools import cached_property

from contractlint.core.errors import InputError
from contractlint.languages.manifests import Manifests, table, text, texts
from contractlint.languages.targets import MAX_PARTS, Target
from contractlint.project.checkout import Project
from contractlint.project.paths import child, is_outside, is_within, join, nearness, parent

PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_SUFFIXES = (".py", ".pyi", ".pyx")
_NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".so", ".pyd")
# Modules that came or went between the supported versions, so that every interpreter gives one answer.
_CHANGING = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils
imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib
__main__"""
STANDARD_MODULES = sys.stdlib_module_names.union(_CHANGING.split())
_LOADED_AT_START = frozenset(
    {"abc", "builtins", "codecs", "io", "os", "site", "stat", "sys", "time", "__main__"}
)
_REQUIREMENTS = "requirements.txt"
_REQUIREMENT = r"""(?m)(?:^|(?<!name = )(?<!name=)["'])([\w-]++)(?=[\s"'=<>~!\[;]|$)"""
_TOOL_SETTINGS = r"(?ms)^\[+(?:tool[.:](?!poetry|uv|pdm|hatch)|isort|flake8|mypy).*?(?=^\[|\Z)"
"""They name the project's own packages, as `known-first-party` does."""
_MAX_NAMESPACE_DEPTH = 6


class PythonResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.service(Manifests)
        self._roots: dict[str, tuple[str, ...]] = {}
        self._modules: dict[str, Target | None] = {}
        self._absolute: dict[tuple[tuple[str, ...], str], Target] = {}
        self._viewpoints: dict[str, object] = {}
        self._working: dict[str, tuple[str, ...]] = {}
        self._required: dict[tuple[str, ...], set[str]] = {}
        self._inits: dict[str, str | None] = {}
        self._names: dict[str, frozenset[str]] = {}

    def resolve(self, importer: str, dotted_name: str, level: int = 0) -> Target:
        """The module of `import a.b` or of `from ..a.b import x`, where `level` counts the leading dots."""
        if level + dotted_name.count(".") > MAX_PARTS:
            return Target("missing", "", dotted_name)
        folder = parent(importer)
        if level:
            relative = "../" * (level - 1) + dotted_name.replace(".", "/")
            path = child(folder, relative) if level == 1 and relative else join(folder, relative or ".")
            found = self._module(path) if dotted_name else self._package(path)
            return found or Target("missing", path)
        roots = self.roots_of(folder)
        target = self._absolute.get((roots, dotted_name))
        if target is None:
            target = self._absolute[roots, dotted_name] = self._search(roots, dotted_name)
        if target.kind == "third-party":
            return self._nearby(importer, roots, target)
        return target

    def submodule(self, importer: str, package: Target, name: str) -> Target | None:
        """What `from package import name` names, if that is a module and not an attribute."""
        if package.kind == "package":
            if package.module:  # A namespace package may have parts under several roots.
                found = self.resolve(importer, f"{package.module}.{name}")
                return found if found.kind in ("file", "package") else None
            folder = package.path
        elif package.has_submodules:
            folder = parent(package.path)
        else:
            return None
        module = self._module(child(folder, name)) if name in self._names_in(folder) else None
        return module and Target(module.kind, module.path, package.module and f"{package.module}.{name}")

    def module_of(self, importer: str, specifier: str) -> Target:
        """The same for a name with its leading dots."""
        dotted_name = specifier.lstrip(".")
        return self.resolve(importer, dotted_name, len(specifier) - len(dotted_name))

    def resolve_names(self, importer: str, module: Target, names: list[str]) -> list[Target]:
        """The modules of `from module import names`, or of `import module` if there are no names."""
        if not names or not module.has_submodules:
            return [module]
        if module.kind == "file" and self._names_in(parent(module.path)).isdisjoint(names):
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
        if top and "." not in module.module:
            library = Target("third-party", "", module.module, top)
            if not is_within(importer, module.path) or self._is_declared(
                self.roots_of(parent(importer)), top
            ):
                return library
        return Target("missing", child(module.path, name), top and f"{module.module}.{name}")

    def viewpoint(self, importer: str) -> object:
        """Equal for files to which every absolute name means the same."""
        folder = parent(importer)
        if folder not in self._viewpoints:
            roots = self.roots_of(folder)
            root = next(root for root in roots if is_within(folder, root))
            top = child(root, folder[len(root) :].lstrip("/").partition("/")[0]).rstrip("/")
            self._viewpoints[folder] = self._init_of(top) and (roots, top)
        return self._viewpoints[folder] or (importer,)

    def module_names(self, path: str) -> list[str]:
        """The dotted names of a file or folder: one for each import root above it, nearest first."""
        stem = path.rpartition(".")[0].removesuffix("/__init__") if path.endswith(_SUFFIXES) else path
        roots = [root for root in self.roots_of(parent(path)) if is_within(stem, root) and stem != root]
        return [stem[len(root) :].lstrip("/").replace("/", ".") for root in roots]

    def problems(self, importer: str) -> list[InputError]:
        """The errors of the manifests that decide where a file's imports lead."""
        roots = self.roots_of(parent(importer))
        broken = self._manifests.problems
        return [
            broken[path] for root in roots if broken and (path := child(root, "pyproject.toml")) in broken
        ]

    def roots_of(self, folder: str) -> tuple[str, ...]:
        """The import roots of the manifests at and above a folder, nearest first."""
        roots = self._roots.get(folder)
        if roots is None:
            roots = self.roots_of(parent(folder)) if folder else ()
            if not folder or self.has_manifest(folder):
                stated = [join(folder, path) for path in (*self._stated_roots(folder), "src", ".")]
                own = [root for root in stated if not is_outside(root) and self._project.is_dir(root)]
                roots = tuple(dict.fromkeys([*own, *roots]))
            self._roots[folder] = roots
        return roots

    def has_manifest(self, folder: str) -> bool:
        is_file = self._project.is_file
        if is_file(child(folder, "pyproject.toml")) or is_file(child(folder, "setup.cfg")):
            return True
        # Inside a package, `setup.py` is a module like any other.
        return is_file(child(folder, "setup.py")) and not is_file(child(folder, "__init__.py"))

    def _stated_roots(self, folder: str) -> list[str]:
        tool = table(self._manifests.read(child(folder, "pyproject.toml")), "tool")
        poetry = table(tool, "poetry").get("packages")
        return [
            *texts(table(tool, "setuptools", "packages", "find").get("where")),
            *texts(table(tool, "setuptools", "package-dir").get("")),
            *texts(table(tool, "maturin").get("python-source")),
            *texts(table(tool, "uv", "build-backend").get("module-root")),
            *map(parent, texts(table(tool, "hatch", "build", "targets", "wheel").get("packages"))),
            *(text(table(entry).get("from")) for entry in (poetry if isinstance(poetry, list) else ())),
            *texts(table(tool, "pytest", "ini_options").get("pythonpath")),
        ]

    @cached_property
    def _all_roots(self) -> list[str]:
        folders = dict.fromkeys(map(parent, self._project.files_named(PYTHON_MANIFESTS)))
        return list(dict.fromkeys(root for folder in folders for root in self.roots_of(folder)))

    def _search(self, own_roots: tuple[str, ...], name: str) -> Target:
        top = name.partition(".")[0]
        if top in STANDARD_MODULES:
            # Only a module at the top of the importer's own roots hides one of the standard library.
            roots = [root for root in own_roots if top not in _LOADED_AT_START and not self._init_of(root)]
            found = self._in_roots([root for root in roots if self._is_regular(child(root, top))], name)
            return found or Target("stdlib", "", name, top)
        found = self._in_roots(own_roots, name)
        if found and found.kind == "file":
            return found
        others = [root for root in self._all_roots if root not in own_roots and top in self._names_in(root)]
        others.sort(key=lambda root: -nearness(root, own_roots[0]))
        elsewhere = self._in_roots(others, name)
        if elsewhere and (not found or elsewhere.kind == "file"):
            return elsewhere
        return found or Target("third-party", "", name, top)

    def _in_roots(self, roots: list[str] | tuple[str, ...], name: str) -> Target | None:
        parts = name.split(".")
        lesser = None
        for root in roots:
            if parts[0] not in self._names_in(root):
                continue
            path = child(root, "/".join(parts))
            found = self._module(path)
            if found and found.kind == "file":
                return Target("file", found.path, name)
            prefixes = (child(root, "/".join(parts[:length])) for length in range(1, len(parts)))
            if found:
                lesser = lesser or Target("package", found.path, name)
            elif any(map(self._is_regular, prefixes)):
                lesser = lesser or Target("missing", path, name)
        return lesser

    def _nearby(self, importer: str, roots: tuple[str, ...], library: Target) -> Target:
        """A name that no root has may be a script's neighbour, or a gap in the importer's own namespace."""
        top, name = library.package, library.module
        for root in roots if "." in name else ():
            if is_within(importer, child(root, top)) and not self._is_declared(roots, top):
                return Target("missing", child(root, name.replace(".", "/")), name)
        folders = self._working_folders(parent(importer))
        found = self._in_roots(folders, name)
        if found and found.kind == "file" and found.path != importer:
            return library if self._is_declared(folders + roots, top) else found
        return library

    def _working_folders(self, folder: str) -> tuple[str, ...]:
        """Where a program with no manifest is started: outside any package, here or at its requirements."""
        if folder not in self._working:
            above = self._working_folders(parent(folder)) if folder else ()
            if self._init_of(folder) or (folder and above[:1] != (parent(folder),)):
                self._working[folder] = above  # A folder inside a package is part of it, `__init__` or not.
            else:
                applications = (path for path in above if self._project.is_file(child(path, _REQUIREMENTS)))
                self._working[folder] = (folder, *applications)
        return self._working[folder]

    def _is_declared(self, roots: tuple[str, ...], name: str) -> bool:
        """Whether a manifest seems to require a library of this name."""
        if roots not in self._required:
            paths = (child(root, file) for root in roots for file in (*PYTHON_MANIFESTS, _REQUIREMENTS))
            self._required[roots] = set()
            for path in filter(self._project.is_file, paths):
                with suppress(InputError):
                    manifest = self._project.read_bytes(path).decode(errors="replace")
                    names = re.findall(_REQUIREMENT, re.sub(_TOOL_SETTINGS, "", manifest))
                    self._required[roots].update(name.lower().replace("-", "_") for name in names)
        return name.lower() in self._required[roots]

    def _names_in(self, folder: str) -> frozenset[str]:
        names = self._names.get(folder)
        if names is None:
            names = self._names[folder] = frozenset(
                [n.partition(".")[0] for n in self._project.list_dir(folder)]
            )
        return names

    def _is_regular(self, path: str) -> bool:
        found = self._module(path)
        return found is not None and found.kind == "file"

    def _module(self, path: str) -> Target | None:
        if path not in self._modules:
            project = self._project
            file = self._init_of(path) if project.is_dir(path) else None
            file = file or next(filter(project.is_file, map(path.__add__, _SUFFIXES)), None)
            if file:
                self._modules[path] = Target("file", project.real_path(file))
            elif self._holds_code(path, 0):
                self._modules[path] = self._package(path)
            else:
                native = next(filter(self._project.is_file, (path + end for end in _NATIVE_SUFFIXES)), None)
                self._modules[path] = Target("package", native) if native else None
        return self._modules[path]

    def _package(self, folder: str) -> Target | None:
        if init := self._init_of(folder):
            return Target("file", self._project.real_path(init))
        return Target("package", self._project.real_path(folder)) if self._project.is_dir(folder) else None

    def _init_of(self, folder: str) -> str | None:
        if folder not in self._inits:
            files = (child(folder, f"__init__{suffix}") for suffix in _SUFFIXES)
            self._inits[folder] = next(filter(self._project.is_file, files), None)
        return self._inits[folder]

    def _holds_code(self, folder: str, depth: int) -> bool:
        """A folder of data or settings that shares a library's name is no namespace package."""
        names = self._project.list_dir(folder)
        if any(name.endswith(_SUFFIXES) for name in names):
            return True
        below = (child(folder, name) for name in names if name.isidentifier() and name != "node_modules")
        return depth < _MAX_NAMESPACE_DEPTH and any(self._holds_code(path, depth + 1) for path in below)
