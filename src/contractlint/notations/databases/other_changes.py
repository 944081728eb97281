"""The ways in which a checkout changes its database, or its models, outside the migrations."""

import re
from functools import cached_property

from contractlint.project.checkout import Project
from contractlint.project.search import files_holding


class OtherChanges:
    def __init__(self, project: Project, code: list[str], files: list[str], schemas: list[str]) -> None:
        self._project, self._code, self._files = project, code, files
        self._inside = tuple(f"{path}/" for path in schemas)

    def may_define(self, word: str) -> bool:
        """Whether other SQL that makes or alters a table or a type has this word, as at start-up."""
        statement = re.compile(rf"(?:alter|create)\s+(?:table|type)\b[^;]{{0,4000}}{re.escape(word)}", re.I)
        return any(statement.search(self._project.source(path).text) for path in self._other_sql)

    def may_add_field(self, name: str) -> bool:
        """Django lets code add a field to a model from outside."""
        adders = self._code_holding("add_to_class(", "contribute_to_class(")
        return bool(files_holding(self._project, adders, f'"{name}"', f"'{name}'"))

    def is_pushed(self) -> bool:
        """A container makes the database from the models as it starts, and runs no migration."""
        scripts = (path for path in self._files if path.endswith((".sh", "Dockerfile")))
        return bool(files_holding(self._project, scripts, "prisma db push", "drizzle-kit push"))

    def makes_tables(self) -> bool:
        """An ORM is told to make the tables that are missing."""
        return bool(self._code_holding(".create_all", "synchronize: true")) or self.is_pushed()

    def hides_choices(self) -> bool:
        """Some Django projects patch their fields to keep all choices out of migrations."""
        return bool(files_holding(self._project, self._code_holding(".deconstruct ="), "choices"))

    @cached_property
    def _other_sql(self) -> list[str]:
        candidates = [*self._code, *(path for path in self._files if path.endswith(".sql"))]
        outside = [path for path in candidates if not f"{path}/".startswith(self._inside)]
        return files_holding(self._project, outside, "ALTER T", "alter table", "CREATE TABLE")

    def _code_holding(self, *needles: str) -> list[str]:
        return files_holding(self._project, self._code, *needles)
