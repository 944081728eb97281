"""What the readers of single keywords may ask of the reader of the whole schema."""

from typing import Protocol

from contractlint.notations.json_schema.pointers import Placed
from contractlint.project.checkout import Project
from contractlint.shapes.model import Field, Shape


class SubschemaReader(Protocol):
    project: Project
    writing: bool

    def shape(self, placed: Placed) -> Shape: ...

    def field(self, name: str, placed: Placed, *, optional: bool) -> Field: ...

    def tested(self, placed: Placed, shape: Shape, *tested: str) -> Shape:
        """The values of a shape that also pass these keywords of its schema."""
