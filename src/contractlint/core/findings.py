"""What a run reports. Every rule makes these, and every output format shows only these."""

import hashlib
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

Code = Literal[
    "value-drift",
    "type-drift",
    "nullable-drift",
    "required-drift",
    "limit-drift",
    "default-drift",
    "field-drift",
    "example-mismatch",
    "invalid-default",
    "not-json",
    "missing-endpoint",
    "forbidden-import",
    "import-cycle",
    "duplicate-package",
    "forbidden-code",
    "missing-code",
    "unresolved",
    "unreadable",
    "stale-exception",
]
NOT_CHECKED: tuple[Code, ...] = ("unreadable", "unresolved")
Severity = Literal["error", "warning"]
_NEW_FACTS_SHOWN = 5


class Location(Struct, frozen=True):
    """A place in a file. The path is relative to the checked folder; lines and columns start at 1."""

    path: str
    line: int
    column: int = 1
    label: str = ""
    width: int = 1
    """How many characters of the line are meant."""
    source: str = ""
    """The text of the line, so that a report needs no file."""


class Member(Struct, frozen=True):
    """A value or field that a finding is about, which a suppression comment can hide on its own."""

    name: str
    """A value as JSON, or the path of a field."""
    locations: tuple[Location, ...] = ()
    """Where it is written out: on each side that lists the value or declares the field."""
    witness: Any | UnsetType = UNSET


class Repeat(Struct, frozen=True):
    """A finding that is shown as a part of another, which has the same cause."""

    id: str
    rule: str
    field: str | None


class Finding(Struct, frozen=True, kw_only=True):
    code: Code
    message: str
    locations: tuple[Location, ...]
    """Never empty; the first is the place to mend."""
    subject: tuple[str, ...]
    """What this is about, free of line numbers and wording. It tells findings of one rule and code apart."""
    facts: tuple[str, ...] = ()
    """The parts that can grow, such as drifted values. A baseline hides only those it recorded."""
    details: tuple[str, ...] = ()
    """All that is wrong, where `facts` is too coarse. Mending only takes details away; worsening adds one.

    They decide in place of `facts`, except against a baseline of version 1, which knows only facts.
    """
    drifted: tuple[Member, ...] = ()
    """Each value of a `value-drift`, or the field of a `field-drift`."""
    voids_rule: bool = False
    """Whether it says that a whole declaration or rule went unchecked, which no comment may hide."""
    is_only_counted: bool = False
    """It tells of a part that was not read, which `check` counts, and lists only on request."""
    help: str = ""
    """What to do next."""
    severity: Severity = "error"
    rule: str = ""
    reason: str = ""
    field: str | None = None
    witness: Any | UnsetType = UNSET
    members: tuple[str, ...] = ()
    mistake_kind: str = ""
    """Findings of one rule that share this text repeat one kind of mistake, and text output folds them."""
    cause: str = ""
    """What is wrong, free of sides and paths. Findings that share this and a place are reported as one."""
    repeats: tuple[Repeat, ...] = ()

    @property
    def id(self) -> str:
        identity = "\0".join((self.rule, self.code, *self.subject))
        return hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:16]


class Report(Struct, kw_only=True):
    findings: list[Finding]
    summary: dict[str, int]

    @property
    def failed(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)


def with_new_facts(finding: Finding, heading: str, facts: list[str]) -> Finding:
    """A known finding that has grown. It says what is new, and is not folded with others."""
    more = f" and {len(facts) - _NEW_FACTS_SHOWN} more" if len(facts) > _NEW_FACTS_SHOWN else ""
    news = f"{heading}: {', '.join(facts[:_NEW_FACTS_SHOWN])}{more}."
    return replace(finding, help=f"{news} {finding.help}".rstrip(), mistake_kind="")
