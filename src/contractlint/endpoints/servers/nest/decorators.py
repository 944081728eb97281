"""Nest's decorators, also where the project's own are made of them."""

from collections.abc import Iterable, Iterator

from contractlint.endpoints.servers.scripts.options import flattened
from contractlint.evaluate.origins.classes import own_classes
from contractlint.evaluate.origins.queries import is_from, library_names
from contractlint.evaluate.origins.values import Class, Origin, Result, Site, alternatives

_COMMON = "@nestjs/common"


class Decorators:
    def __init__(self, origins: Iterable[Origin]) -> None:
        self.sites = list(_expanded(origins, 0))

    @classmethod
    def of_class(cls, named: Class) -> "Decorators":
        """Metadata is inherited, and the nearest comes first."""
        return cls(decorator for owner in own_classes(named) for decorator in owner.decorators)

    def named(self, name: str) -> list[Site]:
        return [site for site in self.sites if common_name(site.callee) == name]

    def first(self, name: str) -> Site | None:
        return next(iter(self.named(name)), None)

    def arguments(self, name: str) -> list[Origin]:
        return flattened(*(argument for site in self.named(name) for argument in site.positional))


def common_name(origin: Origin) -> str:
    """The name of an export of @nestjs/common, which may be imported from a folder inside it."""
    names = (name for name in library_names(origin) if name.startswith(_COMMON))
    return next((name.rpartition(".")[2] for name in names), "")


def _expanded(origins: Iterable[Origin], depth: int) -> Iterator[Site]:
    for found in (found for origin in origins for found in alternatives(origin)):
        if isinstance(found, Result) and depth < 8:
            if is_from(found.site.callee, f"{_COMMON}.applyDecorators"):
                yield from _expanded(found.site.positional, depth + 1)
            else:
                yield found.site
