"""`contractlint schema`"""

import click

from contractlint.cli import output as shared
from contractlint.explain.config_schema import config_schema
from contractlint.reports.plain import json_document


@click.command("schema", short_help="Print the JSON Schema of contractlint.yaml.")
@shared.output_option
def command(output: str | None) -> None:
    """Print the JSON Schema of contractlint.yaml, for editors.

    Save it, and name it on the first line of the config:

    \b
      # yaml-language-server: $schema=contractlint.schema.json
    """
    shared.emit(json_document(config_schema()), output)
