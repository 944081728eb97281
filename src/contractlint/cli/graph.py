"""`contractlint graph`"""

from typing import Literal

import click

from contractlint.checking import open_project
from contractlint.cli import output as shared


@click.command("graph", short_help="Print the import graph.")
@shared.folder_argument
@click.option(
    "--level",
    type=click.Choice(["file", "folder", "package"]),
    default="file",
    help="What a node is. Default: file.",
)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["json", "mermaid", "dot"]),
    default="json",
    help="Default: json.",
)
@click.option("--external", is_flag=True, help="Draw third-party packages too. JSON always has them.")
@shared.output_option
@shared.no_cache_option
def command(
    folder: str | None,
    level: Literal["file", "folder", "package"],
    format_: str,
    external: bool,
    output: str | None,
    no_cache: bool,
) -> None:
    """Print the import graph of DIR, less what its config excludes, if it has one.

    DIR defaults to the nearest folder with a contractlint.yaml, else to this one. In a picture, a dashed
    arrow stands for imports that do not run at load, and a number for how many there are.

    \b
      contractlint graph --level package --format dot | dot -Tsvg > packages.svg
    """
    from contractlint.imports.graph import ImportGraph
    from contractlint.imports.queries import graph_edges
    from contractlint.reports.graphs import GRAPH_FORMATS

    project = open_project(folder, cache=not no_cache)
    edges = graph_edges(project, level)
    shared.warn_of(project.service(ImportGraph).problems())
    shown = [edge for edge in edges if format_ == "json" or external or not edge.external]
    shared.emit(GRAPH_FORMATS[format_](shown), output)
