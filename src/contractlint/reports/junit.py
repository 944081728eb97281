"""JUnit XML: a test case for each finding. A warning is a skipped case, so that it fails no build."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from contractlint.core.findings import Report
from contractlint.reports import Target
from contractlint.reports.plain import details, printable, statement, summary_line


def render(report: Report, target: Target) -> str:
    failures = sum(finding.severity == "error" for finding in report.findings)
    counts = {"tests": str(len(report.findings) or 1), "failures": str(failures), "errors": "0"}
    suites = Element("testsuites", counts, name="contractlint")
    skipped = str(len(report.findings) - failures)
    suite = SubElement(suites, "testsuite", counts, name="contractlint", skipped=skipped)
    for finding in report.findings:
        # Services follow a case from run to run by its name, so that holds no line number.
        name = printable(" ".join(filter(None, [finding.code, finding.field, f"[{finding.id}]"])))
        case = SubElement(suite, "testcase", classname=printable(finding.rule or "contractlint"), name=name)
        tag = "failure" if finding.severity == "error" else "skipped"
        outcome = SubElement(case, tag, message=statement(finding), type=finding.code)
        outcome.text = "\n".join(details(finding))
    if not report.findings:
        # Many services take a report without a case for a broken run.
        SubElement(suite, "testcase", classname="contractlint", name="no findings")
    SubElement(suite, "system-out").text = summary_line(report)
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'
