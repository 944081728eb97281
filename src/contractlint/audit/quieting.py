"""Finds the options under which `check` reports a group's confident findings and nothing else."""

from collections import Counter

from msgspec.structs import replace

from contractlint.audit.results import Group
from contractlint.audit.workers import CONTAINED
from contractlint.comparing import contract_rule
from contractlint.config.options import ContractOptions, DeclarationOptions
from contractlint.findings import NOT_CHECKED, Code, Finding
from contractlint.project.checkout import Project
from contractlint.rules import contracts
from contractlint.shapes.paths import format_path, parse_path

_SKIP_FROM = 3
"""Fewer unwanted findings of one code than this are ignored by field, which keeps the code checked elsewhere."""


def quiet_contract(project: Project, group: Group) -> ContractOptions | None:
    """None if the group cannot be checked as a whole."""
    try:
        return _quiet_contract(project, group)
    except CONTAINED:
        return None


def _quiet_contract(project: Project, group: Group) -> ContractOptions | None:
    wanted = set(group.reported)

    def unwanted(declarations: list[DeclarationOptions]) -> list[Finding]:
        options = ContractOptions(declarations=[*declarations])
        findings = contracts.check(project, contract_rule(group.name, options, group.name))
        return [finding for finding in findings if (finding.code, finding.field or "") not in wanted]

    declarations = group.declarations
    noise = unwanted(declarations)
    for index, notation in enumerate(group.notations):
        if notation not in ("TypeScript", "JSON Schema", "Zod") and any(
            f.code == "nullable-drift" for f in noise
        ):
            trial = [
                replace(each, omits_null=True) if at == index else each
                for at, each in enumerate(declarations)
            ]
            if len(left := unwanted(trial)) < len(noise):
                declarations, noise = trial, left
    skip = _codes_to_skip(noise, wanted, group)
    fields = dict.fromkeys(finding.field or "" for finding in noise if finding.code not in skip)
    if any(each.code in NOT_CHECKED and _holds_any(each.field or "", wanted, group) for each in noise):
        return None
    tops = Counter(map(_top, fields))
    # Several differences inside one field are those of another contract, or of none.
    widened = (
        top if tops[top := _top(field)] > 1 and not _holds_any(top, wanted, group) else field
        for field in fields
    )
    ignore = [field for field in dict.fromkeys(widened) if not _holds_any(field, wanted, group)]
    return ContractOptions(declarations=[*declarations], skip=skip, ignore=ignore)


def _top(field: str) -> str:
    path = parse_path(field)
    named = next((index for index, step in enumerate(path) if isinstance(step, str)), len(path))
    return format_path(path[: named + 1])


def _codes_to_skip(noise: list[Finding], wanted: set[tuple[Code, str]], group: Group) -> list[Code]:
    counts = Counter(finding.code for finding in noise)
    # Ignoring these fields would hide a wanted finding, or everything.
    stuck = {finding.code for finding in noise if _holds_any(finding.field or "", wanted, group)}
    needed = {code for code, _ in wanted}.union(NOT_CHECKED)
    return sorted(
        code
        for code, count in counts.items()
        if code not in needed and (count >= _SKIP_FROM or code in stuck)
    )


def _holds_any(field: str, wanted: set[tuple[Code, str]], group: Group) -> bool:
    is_everything = field in ("", group.field)
    return is_everything or any(
        other == field or other.startswith((f"{field}.", f"{field}[")) for _, other in wanted
    )
