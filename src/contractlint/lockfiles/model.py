"""What a lockfile says: which packages it holds, and which copy each of them uses."""

import re
from collections.abc import Callable, Container
from typing import TypeVar

import msgspec
from msgspec import Struct

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Node

T = TypeVar("T")
_REGISTRY_TARBALL = re.compile(r"(https?://.+?)/(?:@[^/]+(?:/|%2[fF]))?[^/]+/-/.+\.tgz(?:[#?].*)?")


class Package(Struct, eq=False):
    name: str
    version: str
    span: Span
    source: str = ""
    """A registry, repository or folder; empty for the package manager's default registry."""
    needs: list[tuple[str, str]] = []
    """The name under which it uses each dependency, and the key of the copy that it gets."""
    folder: str | None = None
    """Set for the project's own packages; relative to the lockfile, which is in the empty path."""
    checksum: str = ""
    """Given only where equal content makes one package, as from two mirrors of a registry."""


class Lockfile(Struct):
    packages: dict[str, Package] = {}
    """By a key that means something only to the format."""
    fold: Callable[[str], str] = str
    """Gives the spelling under which two names are one."""
    request_key: Callable[[str, str], str] | None = None
    """Set if the format leaves out the project's `package.json` files: the key for a name and a range."""


class Manifest(Struct, kw_only=True, rename="camel"):
    """The part of a `package.json` that JavaScript lockfiles repeat."""

    name: str = ""
    version: str = ""
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}
    optional_dependencies: dict[str, str] = {}
    peer_dependencies: dict[str, str] = {}

    @property
    def requests(self) -> dict[str, str]:
        return self.peer_dependencies | self.dev_dependencies | self.optional_dependencies | self.dependencies


def convert(node: Node, expected: type[T]) -> T:
    try:
        return msgspec.convert(node.plain(), expected)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        keys = re.findall(r"\.(\w+)", path.partition("[")[0])
        where = f"`{'.'.join(keys)}`: " if keys else ""
        place = (node.find(*keys) or node).key_span
        raise malformed(place, where + problem[0].lower() + problem[1:]) from None


def entries(node: Node, *keys: str) -> dict[str, Node]:
    """The map under these keys; empty if it is absent."""
    found = node.find(*keys)
    if found and not isinstance(found.content, dict | None):
        raise malformed(found.span, "expected a map")
    return found.entries if found else {}


def tables(document: Node, key: str) -> list[Node]:
    found = document.find(key)
    if found and not isinstance(found.content, list):
        raise malformed(found.key_span, f"`{key}` must be a list of tables")
    return found.items if found else []


def format_version(document: Node, key: str) -> float:
    found = document.find(key)
    if not found or not re.fullmatch(r"\d+(\.\d+)?", str(found.content)):
        raise malformed((found or document).span, f"expected a number under `{key}`")
    return float(str(found.content))


def malformed(span: Span, cause: str) -> Unreadable:
    hint = "Have the package manager write it again."
    return Unreadable(f"{span.source.path} is not a valid lockfile: {cause}", span, hint)


def split_name(text: str) -> tuple[str, str]:
    """`@scope/name@rest` as its name and the rest."""
    name, _, rest = text[1:].partition("@")
    return text[:1] + name, rest


def source_of(url: str) -> str:
    """The registry of a tarball's address; any other address stands for itself."""
    tarball = _REGISTRY_TARBALL.fullmatch(url)
    return tarball[1] if tarball else url


def nearest(holders: list[str], name: str, separator: str, keys: Container[str]) -> str:
    """The copy that Node finds from inside nested packages, given outermost first."""
    nested = (separator.join([*holders[:depth], name]) for depth in range(len(holders), 0, -1))
    return next((key for key in nested if key in keys), name)
