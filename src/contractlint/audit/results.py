"""What an audit finds."""

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.core.findings import Code, Finding, Location, Report


class Row(Struct, array_like=True):
    """A field or a value across the declarations of a group."""

    name: str
    cells: list[str | None]
    """What each declaration says of it; None where it lacks it."""


class Group(Struct, kw_only=True):
    """Declarations that state one contract."""

    name: str
    """Unique; the `rule` of its findings."""
    why: str
    is_confident: bool
    is_partial: bool
    """Too deeply nested to be compared whole."""
    declarations: list[DeclarationOptions]
    places: list[Location]
    """Of each declaration, labelled with its name."""
    notations: list[str]
    rows: list[Row]
    is_drifting: bool = False
    """It has a confident difference, though the finding may be part of another group's."""
    doubtful: int = 0
    """How many of its differences are too doubtful to report."""
    reported: list[tuple[Code, str]] = []
    """The code and field of each confident finding that is not part of a folded habit."""


class Audit(Struct, kw_only=True):
    findings: list[Finding]
    """Drift, likeliest to break something first, and then cycles. Doubtful ones are warnings."""
    groups: list[Group]
    summary: dict[str, int]
    package_arcs: list[tuple[str, str, int]] = []
    """From, to, and the number of imports."""

    def report(self, *, everything: bool = False) -> Report:
        findings = [each for each in self.findings if everything or each.severity == "error"]
        return Report(findings=findings, summary=self.summary)
