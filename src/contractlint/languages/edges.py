"""An import together with where it leads."""

from msgspec import Struct

from contractlint.config.options import ImportKind
from contractlint.languages.targets import Target

STRONGEST_FIRST: tuple[ImportKind, ...] = ("load", "lazy", "use", "type", "dev")


class Edge(Struct, gc=False, array_like=True):
    target: Target
    specifier: str
    line: int
    kind: ImportKind
    or_kind: ImportKind | None = None
    """The kind that it may have instead, until `Linker.settle` has looked closer."""
    names: str = ""
    """What a Python `from` or a Rust `use` takes from a module that is not first-party."""
    twin_of: int | None = None
    """For a further target of one import, the place of its first edge among those of the file."""
