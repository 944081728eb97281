"""What a Go module declares."""

from collections.abc import Iterable

from contractlint.languages.go.modules import GoModules
from contractlint.languages.linker import Conventions


class GoConventions(Conventions):
    def dependencies_of(self, folder: str) -> Iterable[str]:
        modules = self.project.service(GoModules)
        home = modules.home_of(folder)
        return () if home is None else modules.required(home)
