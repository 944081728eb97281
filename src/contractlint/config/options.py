"""The keys of contractlint.yaml. These types load the file and generate its JSON Schema."""

from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from contractlint.core.findings import Code, Severity

T = TypeVar("T")
Strings: TypeAlias = str | list[str]
ImportKind = Literal["load", "type", "lazy", "use", "dev"]
Role = Literal["producer", "consumer"]
Aspect = Literal["values", "types"]
GoTag = Literal["json", "yaml", "toml", "mapstructure"]
Reading = Literal["default", "values", "keys", "routes", "env", "columns", "inserts", GoTag]
Scalar: TypeAlias = str | int | float | bool | None


def listed(value: T | list[T]) -> list[T]:
    """Wherever the config takes a list, one item will do."""
    return value if isinstance(value, list) else [value]


class Options(Struct, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class RuleOptions(Options, kw_only=True):
    reason: str = ""
    severity: Severity = "error"


class DeclarationOptions(Options, kw_only=True):
    """One declaration of a contract."""

    at: str
    field: str | None = None
    as_: Reading | None = msgspec.field(default=None, name="as")
    prefix: str = ""
    match: str | None = None
    variable: str | None = None
    side: Role | None = None
    omits_null: bool = False
    rename: Literal["camelCase", "snake_case"] | dict[str, str] | None = None
    ignore: Strings = []
    ignore_values: Scalar | list[Scalar] = []
    doc: str | None = None
    rev: str | None = None

    @property
    def path(self) -> str:
        return self.at.partition("#")[0]

    @property
    def fragment(self) -> str:
        return self.at.partition("#")[2]


class ContractOptions(RuleOptions, kw_only=True):
    """Declarations that must agree."""

    declarations: str | Annotated[list[str | DeclarationOptions], Meta(min_length=1)]
    field: str = ""
    expect: dict[str, Any] | None = None
    accepts: str | list[Any] = []
    refuses: str | list[Any] = []
    ignore: Strings = []
    ignore_values: Scalar | list[Scalar] = []
    skip: Code | list[Code] = []
    json: bool = False


class MirrorOptions(RuleOptions, kw_only=True):
    """Sets of files whose namesakes must agree."""

    sides: Annotated[list[str | DeclarationOptions], Meta(min_length=2)]
    except_: Strings = msgspec.field(default=[], name="except")
    only: Aspect | list[Aspect] = []
    ignore: Strings = []
    ignore_values: Scalar | list[Scalar] = []
    skip: Code | list[Code] = []


class CallOptions(RuleOptions, kw_only=True):
    """Calls that must agree with the endpoints that answer them."""

    from_: Strings = msgspec.field(default="**", name="from")
    to: Strings = "**"
    spec: str | None = None
    base: str | None = None
    ignore: Strings = []
    elsewhere: Strings | None = None
    strict: bool = False


class ScopedOptions(RuleOptions, kw_only=True):
    from_: Strings = msgspec.field(default="**", name="from")
    exclude: Strings = []


class BoundaryOptions(ScopedOptions, kw_only=True):
    """What some files may import."""

    each: Strings | None = None
    entry: Strings | None = None
    allow: Strings | None = None
    deny: Strings = []
    transitive: bool = False
    layers: list[Strings] = []
    kinds: ImportKind | list[ImportKind] | None = None


class KnownCycle(Options, kw_only=True):
    """A cycle that is accepted for now."""

    members: Strings
    reason: Annotated[str, Meta(min_length=1)]


class CycleOptions(ScopedOptions, kw_only=True):
    """No import cycles among some files."""

    level: Literal["package", "folder", "file"] = "file"
    between: Strings | None = None
    known: list[KnownCycle] = []
    kinds: ImportKind | list[ImportKind] | None = None


class DependencyOptions(RuleOptions, kw_only=True):
    """Packages that a lockfile may hold only once."""

    lockfile: Strings
    single: Strings


class PatternOptions(ScopedOptions, kw_only=True):
    """Code that must not, or must, appear."""

    forbid: Strings = []
    require: Strings = []


class ImportOptions(Options, kw_only=True):
    """Where imports lead, when no manifest says it."""

    roots: Strings = []
    aliases: dict[str, Strings] = {}


class ConfigFile(Options, kw_only=True):
    """contractlint.yaml"""

    include: Strings = []
    exclude: Strings = []
    imports: ImportOptions | None = None
    contracts: dict[str, ContractOptions] = {}
    mirrors: dict[str, MirrorOptions] = {}
    calls: dict[str, CallOptions] = {}
    boundaries: dict[str, BoundaryOptions] = {}
    cycles: dict[str, CycleOptions] = {}
    dependencies: dict[str, DependencyOptions] = {}
    patterns: dict[str, PatternOptions] = {}


SECTIONS: dict[str, type[RuleOptions]] = {
    "contracts": ContractOptions,
    "mirrors": MirrorOptions,
    "calls": CallOptions,
    "boundaries": BoundaryOptions,
    "cycles": CycleOptions,
    "dependencies": DependencyOptions,
    "patterns": PatternOptions,
}
"""Each section is checked by `check(project, rule)` in the module of its name under `rules`."""
