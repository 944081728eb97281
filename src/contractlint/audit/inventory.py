"""The catalog of declarations, with what the kinds of evidence share."""

from functools import cached_property

from contractlint.config.options import DeclarationOptions
from contractlint.core.progress import Progress
from contractlint.languages.table import language_of
from contractlint.pairing.catalog import Catalog
from contractlint.project.checkout import Project


class Inventory(Catalog):
    def __init__(self, project: Project, progress: Progress) -> None:
        super().__init__(project, progress)
        self.contracts: list[tuple[str, list[DeclarationOptions]]] = []
        """For `Audit.contracts`."""
        self.table_sources: set[str] = set()
        """For `Audit.table_sources`."""

    @cached_property
    def code(self) -> list[str]:
        return list(filter(language_of, self.files))
