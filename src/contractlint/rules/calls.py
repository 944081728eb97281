"""The `calls` section: each call is held to the endpoint that answers it."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.config.options import CallOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.endpoints.guards import guard_findings
from contractlint.endpoints.path_parameters import parameter_findings
from contractlint.endpoints.spec import has_operations, spec_findings
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.unlinked import unlinked_findings, unread_findings
from contractlint.endpoints.verdicts import breakages
from contractlint.endpoints.wording import drift_findings
from contractlint.project.checkout import Project

DEFAULT_NAME = "calls-meet-endpoints"
"""Of the rule in an audit, and in the config that `init` writes."""


def check(project: Project, rule: Rule[CallOptions]) -> Iterator[Finding]:
    options = rule.options
    if options.base and "://" in options.base:
        raise UsageError("`base` is a path such as /api, with no host", rule.span("base"))
    if empty := list(_empty_globs(project, rule)):
        yield from empty
        return
    survey = Survey(project, options)
    spec = (options.spec or "").removeprefix("./")
    if spec:
        yield from spec_findings(survey, spec, strict=options.strict)
    found = list(survey_findings(survey, strict=options.strict))
    found += survey.tools.findings(strict=options.strict)
    project.counts.update(survey.counts())
    is_explained = any(finding.severity == "error" for finding in found)
    has_other_work = (spec and has_operations(survey, spec)) or survey.tools.compared
    if not has_other_work and not is_explained and not any(link.endpoint for link in survey.links):
        yield _links_nothing(rule, survey)
    else:
        yield from found
        yield from _stale_ignores(rule, survey)


def survey_findings(survey: Survey, *, strict: bool) -> Iterator[Finding]:
    yield from unlinked_findings(survey, strict=strict)
    yield from guard_findings(survey)
    yield from parameter_findings(survey)
    yield from drift_findings(survey.project, breakages(survey, strict=strict))
    yield from unread_findings(survey, strict=strict)


def _empty_globs(project: Project, rule: Rule[CallOptions]) -> Iterator[Finding]:
    for key, globs in (("from", rule.options.from_), ("to", rule.options.to)):
        for index, glob in enumerate(listed(globs)):
            if not glob.startswith("!") and not project.files_matching(glob):
                problem = Unresolved(f"`{key}` names no file: {glob}", help="Mend the glob, or remove it.")
                yield replace(problem.finding(rule.span(key, index), key, glob), voids_rule=True)


def _links_nothing(rule: Rule[CallOptions], survey: Survey) -> Finding:
    if rule.options.spec:
        cause = "`spec` has no operation to compare either"
    elif not survey.links:
        cause = "no call was found in `from`"
    elif not survey.endpoints:
        cause = "no endpoint was found in `to`"
    else:
        first = min(survey.links, key=lambda link: link.call.path is None)
        cause = f"of the first, at {first.call.span!r}, {first.why}"
    advice = "`contractlint endpoints` lists what was found, and why each call is not linked."
    problem = Unresolved(f"this rule links no call, so it checks nothing: {cause}", help=advice)
    return replace(problem.finding(rule.span(), "no links"), voids_rule=True)


def _stale_ignores(rule: Rule[CallOptions], survey: Survey) -> Iterator[Finding]:
    for index, entry in enumerate(listed(rule.options.ignore)):
        if entry not in survey.ignores.used:
            yield Finding(
                code="stale-exception",
                severity="warning",
                message=f"`ignore` has `{entry}`, which names no call",
                locations=(rule.span("ignore", index).locate(),),
                subject=("ignore", entry),
                help="Remove it.",
            )
