"""`endpoints --against`"""

from contractlint.config.options import CallOptions
from contractlint.core.errors import UsageError
from contractlint.core.findings import Report
from contractlint.endpoints.changes import breaking_changes
from contractlint.endpoints.survey import Survey
from contractlint.notations.table import has_reader
from contractlint.project.checkout import Project
from contractlint.project.history import copy_at, named_commit


def compare_endpoints(project: Project, revision: str) -> Report:
    commit = named_commit(project.root, revision)
    with copy_at(project.root, commit, keep=project.use_cache, is_needed=has_reader) as root:
        before = Survey(Project(root, project.exclude), CallOptions())
        former = [*before.endpoints, *before.tools.all]
        if not former:
            raise UsageError(f"no endpoint was found at `{revision}`, so there is nothing to compare with")
        after = Survey(project, CallOptions())
        present = [*after.endpoints, *after.tools.all]
        findings = list(breaking_changes(former, present, after.gaps, revision))
        exchanges = [endpoint.exchange for endpoint in before.endpoints]
    summary = {
        "endpoints": len(former),
        "responses_not_known": sum(exchange.response is None for exchange in exchanges),
        "unread_routes": sum(not gap.is_third_party for gap in (*before.gaps, *before.tools.gaps)),
    }
    return Report(findings=findings, summary=summary)
