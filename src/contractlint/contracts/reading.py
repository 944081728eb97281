"""Reads the declarations that a rule of the `contracts` section lists."""

from contractlint.config.options import ContractOptions, DeclarationOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts.headers import with_one_spelling
from contractlint.contracts.sides import Side, read_side, tell_apart
from contractlint.core.errors import InputError, Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.project.checkout import Project
from contractlint.shapes.paths import parse_path


def read_sides(project: Project, rule: Rule[ContractOptions]) -> tuple[list[Side], list[Finding]]:
    """The sides that could be read, and a finding for each that could not."""
    sides, findings = [], []
    seen: list[DeclarationOptions] = []
    try:
        parse_path(rule.options.field)
    except Unresolved as error:
        raise UsageError(error.message, rule.span("field")) from None
    entries: list[str | DeclarationOptions] = listed(rule.options.declarations)
    for index, entry in enumerate(entries):
        options = DeclarationOptions(at=entry) if isinstance(entry, str) else entry
        if options in seen:
            raise UsageError(f"`{options.at}` is listed twice", rule.span("declarations", index))
        seen.append(options)
        if options.match is not None:
            from contractlint.core.expressions import compile_expression

            compile_expression(options.match, rule.span("declarations", index, "match"))
        try:
            sides.append(read_side(project, options, rule.options.field, index))
        except InputError as error:
            findings.append(
                error.finding(rule.span("declarations", index, "at"), options.at, options.rev or "")
            )
    sides = with_one_spelling(project, sides, rule.options.field)
    tell_apart(sides)
    return sides, findings
