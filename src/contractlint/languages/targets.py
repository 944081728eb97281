"""The answer of every resolver."""

from typing import Literal

from msgspec import Struct

TargetKind = Literal["file", "folder", "package", "third-party", "stdlib", "missing"]
MAX_PARTS = 100
"""A name with more slashes or dots than this leads nowhere."""
_INIT_FILES = ("__init__.py", "__init__.pyi")


class Target(Struct, frozen=True, gc=False, array_like=True):
    kind: TargetKind
    """A `folder` is a Go package. A `package` has no source file: a namespace, or an unbuilt entry point."""
    path: str = ""
    """The file or folder (`.` for the root); a `package`'s manifest; where something `missing` would be."""
    module: str = ""
    """Its full name with aliases undone, as in `zod/v4`, `node:fs` or `os.path`; none for a plain path."""
    package: str = ""
    """The name of a third-party or standard package, as in `zod`, `node:fs` or `os`."""

    @property
    def file(self) -> str | None:
        return self.path if self.kind == "file" else None

    @property
    def folder(self) -> str:
        """The folder that holds the target, or that is the target."""
        if self.kind == "folder":
            return "" if self.path == "." else self.path
        folder, _, name = self.path.rpartition("/")
        return self.path if self.kind == "package" and "." not in name else folder

    @property
    def has_submodules(self) -> bool:
        """Whether it is a first-party Python package."""
        return self.kind == "package" or (self.kind == "file" and self.path.endswith(_INIT_FILES))

    @property
    def external(self) -> bool:
        return self.kind in ("third-party", "stdlib")
