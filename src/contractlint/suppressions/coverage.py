"""What a run saw in full. An exception is stale only if the rule that it may silence was one of those."""

from collections.abc import Iterable, Sequence
from typing import Any

from contractlint.config.loading import Config
from contractlint.config.rule import Rule
from contractlint.core.findings import NOT_CHECKED, Finding, Severity

_IMPORT_SECTIONS = ("boundaries", "cycles")
_DRIFT_SECTIONS = {"contracts", "mirrors", "calls"}
_SECTION_OF_CODE = {
    "forbidden-import": "boundaries",
    "import-cycle": "cycles",
    "duplicate-package": "dependencies",
    "forbidden-code": "patterns",
    "missing-code": "patterns",
}


class Coverage:
    def __init__(self, config: Config, only: Sequence[str], *, has_other_config: bool = False) -> None:
        self._config = config
        self._unseen = {name for name in config.rules if only and name not in only}
        # Rules may stand in the folder's own config, or in a file that a broken `include` was meant to name.
        self._knows_every_rule = not (has_other_config or config.findings)
        self._is_selective = bool(only)

    def note_gaps(self, findings: Iterable[Finding]) -> None:
        self._unseen.update(finding.rule for finding in findings if self.is_gap(finding))

    def is_gap(self, finding: Finding) -> bool:
        """Whether it says that a part of its rule went unchecked. A broken import hides only itself."""
        if finding.code not in NOT_CHECKED:
            return False
        if any(finding.locations[0].path == source.path for source in self._config.sources):
            return True
        rule = self._config.rules.get(finding.rule)
        if rule and finding.code == "unresolved" and rule.section in _IMPORT_SECTIONS:
            return False
        return finding.severity == "error" or self.severity(finding.rule) == "warning"

    def saw_rule(self, name: str) -> bool:
        if name in self._config.rules:
            return name not in self._unseen
        return self._knows_every_rule and not self._is_selective

    def saw_code(self, code: str) -> bool:
        """Whether every rule that can give this code was seen."""
        sections = {self._config.rules[name].section for name in self._unseen if name in self._config.rules}
        givers = {_SECTION_OF_CODE[code]} if code in _SECTION_OF_CODE else _DRIFT_SECTIONS
        unseen = sections if code in NOT_CHECKED else givers & sections
        return self._knows_every_rule and not unseen

    def rule_named(self, name: str) -> Rule[Any] | None:
        return self._config.rules.get(name)

    def severity(self, name: str) -> Severity:
        rule = self._config.rules.get(name)
        return rule.options.severity if rule else "error"
