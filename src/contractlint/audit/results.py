"""What an audit finds."""

from msgspec import Struct

from contractlint.audit.folding import fold
from contractlint.config.options import DeclarationOptions
from contractlint.core.findings import Code, Finding, Location, Report

_SHOWN_UNREAD = 3


class Compared(Struct, array_like=True):
    """Two declarations of a group that were held to each other, by their references."""

    first: str
    second: str


class Group(Struct, kw_only=True):
    """Declarations that state one contract."""

    name: str
    """Unique; the `rule` of its findings."""
    why: str = ""
    is_confident: bool
    """False where only a shared name pairs them. Such groups are formed only for `everything`."""
    declarations: list[DeclarationOptions]
    places: list[Location]
    """Of each declaration, labelled with its name."""
    notations: list[str]
    pairs: list[Compared]
    doubtful: int = 0
    """How many of its differences could break something, but are not shown to."""
    reported: list[tuple[Code, str]] = []
    """The code and field of each confident finding, though it may be listed under another group."""


class Route(Struct, array_like=True):
    """An endpoint, and the calls that reach it."""

    name: str
    place: Location
    callers: list[Location]

    @property
    def ends(self) -> list[tuple[str, str]]:
        return [(self.place.path, caller.path) for caller in self.callers]


class Audit(Struct, kw_only=True):
    findings: list[Finding]
    """Drift, likeliest to break something first, and then cycles. Doubtful ones are warnings.

    Each stands alone, so that a new one shows beside an old one. `report` folds those that belong together.
    """
    groups: list[Group]
    summary: dict[str, int]
    specs: list[str] = []
    """The OpenAPI documents that were held to a server's code."""
    contracts: list[tuple[str, list[DeclarationOptions]]] = []
    """What evidence compared on its own, each with a name, so that a config can go on comparing it."""
    table_sources: set[str] = set()
    """The files and folders that were read for models and migrations."""
    routes: list[Route] = []
    doubted: set[str] = set()
    """The ids of warnings on calls and documents. They are often meant, but seldom when they are new."""
    not_read: dict[str, int] = {}
    """How many of the product's files there are in each language that is not read."""
    unread: list[str] = []
    """The place and the cause of each file, or step of a migration, that could not be read."""
    package_arcs: list[tuple[str, str, int]] = []
    """From, to, and the number of imports."""

    @property
    def has_compared(self) -> bool:
        """Whether the lack of a finding on drift means anything."""
        has_calls = self.summary.get("linked_calls") or self.summary.get("compared_tools")
        has_queries = self.summary.get("checked_queries")
        return bool(self.groups or self.contracts or self.specs or has_calls or has_queries)

    def unread_lines(self) -> list[str]:
        more = len(self.unread) - _SHOWN_UNREAD
        lines = [f"Not read: {note}" for note in self.unread[:_SHOWN_UNREAD]]
        return lines + [f"Not read: {more} more files or steps of migrations."] * (more > 0)

    def report(self, *, everything: bool = False) -> Report:
        findings = [finding for finding in self.findings if everything or finding.severity == "error"]
        return Report(findings=fold(findings), summary=self.summary)
