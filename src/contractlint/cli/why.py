"""`contractlint why`"""

import os
from typing import get_args

import click

from contractlint.checking import open_project
from contractlint.cli import output as shared
from contractlint.config.options import ImportKind
from contractlint.project.paths import relative_to


@click.command("why", short_help="Show the shortest chain of imports between two things.")
@click.argument("start", metavar="FROM", type=click.Path())
@click.argument("end", metavar="TO", type=click.Path())
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(get_args(ImportKind)),
    multiple=True,
    default=("load", "type", "lazy", "use"),
    help="Follow only imports of this kind. May be repeated. Default: all but dev.",
)
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)
@shared.no_cache_option
def command(start: str, end: str, kinds: tuple[str, ...], format_: str, no_cache: bool) -> int:
    """Show the shortest chain of imports that leads from FROM to TO. Without one, the exit status is 1.

    Each is a file, a folder, a glob, or the name of a package, crate or module; TO may be third-party.
    The search covers the nearest folder with a contractlint.yaml, else this one.

    \b
      contractlint why packages/llm node:fs
    """
    from contractlint.imports.graph import ImportGraph
    from contractlint.imports.queries import shortest_chain
    from contractlint.reports.chains import chain_json, chain_text

    project = open_project(None, cache=not no_cache)
    names = [
        relative_to(os.path.realpath(name), project.root) if os.path.exists(name) else name
        for name in (start, end)
    ]
    chain = shortest_chain(project, names[0], names[1], kinds)
    shared.warn_of(project.service(ImportGraph).problems())
    shared.emit(chain_json(chain) if format_ == "json" else chain_text(start, end, chain))
    return int(not chain)
