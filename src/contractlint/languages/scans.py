"""What a scanner finds."""

from msgspec import Struct

from contractlint.config.options import ImportKind


class Import(Struct, gc=False, array_like=True):
    specifier: str
    """As written, with the leading dots of a relative Python import."""
    line: int
    kind: ImportKind = "load"
    names: str = ""
    """What a Python `from` or a Rust `use` takes, with a space between names.

    For `import.meta.glob`, its patterns, each on a line.
    """
    or_kind: ImportKind | None = None
    """The kind it may have instead, where only a closer look can tell."""
    is_require: bool = False


class Scan(Struct, gc=False, array_like=True):
    imports: list[Import]
    computed: int = 0
    """How many imports name their module with an expression."""
    is_marked: bool = False
    """Whether the file may hold a suppression comment."""
    error: str = ""
    """Why the file could not be scanned."""
    error_line: int = 1
