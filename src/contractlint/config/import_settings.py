"""The `imports` section, for the resolvers of every command."""

from contextlib import suppress
from functools import cached_property

from contractlint.config.loading import CONFIG_NAME, read_config
from contractlint.config.options import ImportOptions, listed
from contractlint.core.errors import InputError, UsageError
from contractlint.project.checkout import Project, decode
from contractlint.project.paths import join


class ImportSettings:
    """A command that is given no config still keeps to the one in the checked folder."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def adopt(self, options: ImportOptions) -> None:
        """Uses the section of a config that is already loaded. Call it before any import is resolved."""
        self.options = options

    @cached_property
    def options(self) -> ImportOptions:
        project = self._project
        if project.present is not project:
            return project.present.service(ImportSettings).options
        # Reporting a broken config is the business of `check`.
        with suppress(InputError, UsageError):
            text = project.read_bytes(CONFIG_NAME) if project.is_file(CONFIG_NAME) else b""
            if b"imports" in text or b"include" in text:
                return read_config(project, decode(CONFIG_NAME, text)).imports
        return ImportOptions()

    @cached_property
    def roots(self) -> list[str]:
        return [join("", root) for root in listed(self.options.roots)]

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """In the form of a tsconfig's `paths`. A name without a star also stands for what is below it."""
        aliases = {}
        for name, stated in self.options.aliases.items():
            paths = [join("", path) for path in listed(stated)]
            aliases[name] = paths
            if "*" not in name:
                aliases.setdefault(f"{name.rstrip('/')}/*", [join(path, "*") for path in paths])
        return aliases
