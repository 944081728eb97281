"""`contractlint show`"""

import sys

import click

from contractlint.cli.output import emit, wants_color
from contractlint.reports.plain import json_document


@click.command("show", short_help="Print a declaration as JSON Schema.")
@click.argument("reference", metavar="REF", type=click.Path())
def command(reference: str) -> int:
    """Print what contractlint understands of REF, as JSON Schema 2020-12.

    Parts that it does not understand are reported on stderr, and the exit status is then 1.

    \b
      contractlint show src/api.ts#Request.messages[]
    """
    from contractlint.comparing import show

    schema, findings = show(".", reference)
    if schema is not None:
        emit(json_document(schema))
    if findings:
        from contractlint.reports.text import render_findings
        from contractlint.running import with_help

        sys.stderr.write(render_findings(list(map(with_help, findings)), color=wants_color(sys.stderr)))
    return int(bool(findings))
