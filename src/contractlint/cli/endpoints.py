"""`contractlint endpoints`"""

import click

from contractlint.checking import open_project
from contractlint.cli import output as shared
from contractlint.core.errors import UsageError
from contractlint.reports import FORMATS

_LISTINGS = ("text", "json", "openapi")


@click.command("endpoints", short_help="List each endpoint with the calls that reach it.")
@shared.folder_argument
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(dict.fromkeys((*_LISTINGS, *FORMATS)))),
    default="text",
    help="text, json or openapi; with --against, any format of `check`. Default: text.",
)
@click.option("--against", metavar="REV", help="Report the changes since REV that break an outside client.")
@shared.output_option
@shared.no_cache_option
def command(folder: str | None, format_: str, against: str | None, output: str | None, no_cache: bool) -> int:
    """List the endpoints of DIR with their callers, then the calls that are not linked, with the cause.

    DIR defaults to the nearest folder with a contractlint.yaml, else to this one.

    \b
      contractlint endpoints --format openapi --output openapi.json
      contractlint endpoints --against v1.4.0
    """
    if format_ not in (_LISTINGS if against is None else FORMATS):
        verb = "needs" if against is None else "does not go with"
        raise UsageError(f"`--format {format_}` {verb} `--against`")
    project = open_project(folder, cache=not no_cache)
    if against is not None:
        from contractlint.since.endpoints import compare_endpoints

        return shared.emit_report(compare_endpoints(project, against), project.root, format_, output)
    from contractlint.config.options import CallOptions
    from contractlint.endpoints.survey import Survey
    from contractlint.reports.endpoints import ENDPOINT_FORMATS

    shared.emit(ENDPOINT_FORMATS[format_](Survey(project, CallOptions())), output)
    return 0
