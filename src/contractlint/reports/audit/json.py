"""The report as data, with the groups that the audit formed."""

from contractlint.audit.results import Audit
from contractlint.reports import Target
from contractlint.reports.json import report_data
from contractlint.reports.plain import json_document


def render(audit: Audit, target: Target, *, everything: bool) -> str:
    groups = [
        {
            "name": group.name,
            "declarations": [options.at for options in group.declarations],
            "why": group.why,
            "confident": group.is_confident,
        }
        for group in audit.groups
    ]
    return json_document(report_data(audit.report(everything=everything)) | {"groups": groups})
