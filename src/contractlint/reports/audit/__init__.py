"""Formats that show more of an audit than its findings, one module each."""

from importlib import import_module

from contractlint.audit.results import Audit
from contractlint.reports import Target, render

AUDIT_FORMATS = ("text", "json", "html")


def render_audit(audit: Audit, format_: str, target: Target, *, everything: bool = False) -> str:
    if format_ not in AUDIT_FORMATS:
        return render(audit.report(everything=everything), format_, target)
    return str(import_module(f"{__name__}.{format_}").render(audit, target, everything=everything))
