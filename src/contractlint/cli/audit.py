"""`contractlint audit`"""

import sys

import click

from contractlint.audit.auditing import audit
from contractlint.cli import output as shared
from contractlint.cli.progress import progress_bar
from contractlint.core.errors import UsageError
from contractlint.project.checkout import Project
from contractlint.reports import FORMATS, Target
from contractlint.reports.audit import AUDIT_FORMATS, render_audit
from contractlint.reports.plain import plural


@click.command("audit", short_help="Find drift and cycles, with no config.")
@shared.folder_argument
@click.option("--all", "everything", is_flag=True, help="Show every finding in full, doubtful ones too.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(dict.fromkeys((*FORMATS, *AUDIT_FORMATS)))),
    default="text",
    help="How to report. Default: text.",
)
@shared.since_option
@shared.output_option
@shared.no_cache_option
def command(
    folder: str | None, everything: bool, format_: str, since: str | None, output: str | None, no_cache: bool
) -> int:
    """Find the declarations in DIR that state one contract, and report where they have drifted.

    It also lists package cycles and load-time file cycles. DIR defaults to this folder.
    """
    project = Project(folder or ".", use_cache=not no_cache)
    with progress_bar() as progress:
        if since is None:
            result = audit(project, progress, everything=everything)
        else:
            from contractlint.since.audits import audit_since

            result = audit_since(project, since, progress, everything=everything)
    if not result.summary["files"] and not result.summary["imports"]:
        left_out = result.summary["left_out"]
        only = [plural(count, f"{language} file") for language, count in result.not_read.items()]
        only += ["tests, examples or vendored code"] * bool(left_out)
        but = f", only {', '.join(only)}" if only else ""
        raise UsageError(f"{folder or '.'} has no source or schema to audit{but}")
    target = Target(folder or ".", color=output in (None, "-") and shared.wants_color(sys.stdout))
    shared.emit(render_audit(result, format_, target, everything=everything), output)
    return int(result.report().failed)
