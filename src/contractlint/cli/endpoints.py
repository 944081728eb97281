"""`contractlint endpoints`"""

import click

from contractlint.checking import open_project
from contractlint.cli import output as shared


@click.command("endpoints", short_help="List each endpoint with the calls that reach it.")
@shared.folder_argument
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json", "openapi"]),
    default="text",
    help="Default: text.",
)
@shared.output_option
@shared.no_cache_option
def command(folder: str | None, format_: str, output: str | None, no_cache: bool) -> None:
    """List the endpoints of DIR with their callers, then the calls that are not linked, with the cause.

    DIR defaults to the nearest folder with a contractlint.yaml, else to this one.

    \b
      contractlint endpoints --format openapi --output openapi.json
    """
    from contractlint.config.options import CallOptions
    from contractlint.endpoints.survey import Survey
    from contractlint.reports.endpoints import ENDPOINT_FORMATS

    survey = Survey(open_project(folder, cache=not no_cache), CallOptions())
    shared.emit(ENDPOINT_FORMATS[format_](survey), output)
