"""A file of code as every language presents it: an outline, and what its names stand for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.source import Source, Span
from contractlint.ir.form import Definition, Form


class External(Struct, frozen=True):
    """Something that the checkout does not declare: third-party, standard or built in."""

    name: str
    """Its module and members, joined by dots: `fastapi.APIRouter`, `@nestjs/common.Get`, `net/http.Get`.

    A default export goes by its module's name, and a global by its own: `axios`, `fetch`.
    """


class Namespace(ABC):
    """What an import of a whole module or package gives."""

    @abstractmethod
    def member(self, name: str, *, is_type: bool = False) -> "Target | None":
        """What it exports. Raises `InputError` if an import on the way is broken."""


class Module(Namespace):
    """One file. Nothing in it is parsed until it is needed."""

    source: Source

    @abstractmethod
    def outline(self) -> Sequence[Definition]:
        """What the top level declares, and its other statements, in the order of the text."""

    def stray_code(self, is_wanted: Callable[[Span], bool]) -> Iterable[Form]:
        """What runs as the file loads, and is in the form of no entry of the outline."""
        return ()

    @abstractmethod
    def lookup(self, name: str, at: Span, *, is_type: bool = False) -> "Target | None":
        """What a name that is not local to a function means at a place in this file.

        A definition is the same object however it is reached. Raises `InputError` if an import is broken.
        """

    def load(self, name: str, at: Span) -> Namespace | None:
        """The module of the checkout that this file gets by importing a name at run time."""
        return None

    def require_valid_syntax(self) -> None:
        """Parses the whole file, and raises `Unreadable` at its first syntax error."""

    def syntax_error_over(self, offset: int) -> Span | None:
        """One that may have swallowed the code at a place, in a language whose parser reads on past it."""
        return None


Target: TypeAlias = Definition | Namespace | External
