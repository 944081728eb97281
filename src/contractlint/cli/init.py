"""`contractlint init`"""

import os

import click

from contractlint.audit.auditing import audit
from contractlint.cli import output as shared
from contractlint.cli.progress import progress_bar
from contractlint.config.loading import CONFIG_NAME
from contractlint.core.errors import UsageError
from contractlint.project.checkout import Project
from contractlint.reports.plain import plural, printable

_NOUNS = {
    "calls": ("rule on calls", ""),
    "contracts": ("contract", ""),
    "boundaries": ("boundary", "boundaries"),
    "cycles": ("cycle rule", ""),
}


@click.command("init", short_help="Write a contractlint.yaml from what `audit` finds.")
@shared.folder_argument
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.option(
    "--output", metavar="FILE", type=click.Path(dir_okay=False), help="Write to FILE; `-` prints it."
)
@shared.no_cache_option
def command(folder: str | None, force: bool, output: str | None, no_cache: bool) -> int:
    """Write a contractlint.yaml for DIR: the contracts that `audit` is sure of, each package's present
    imports as its allowlist, and rules against cycles. DIR defaults to this folder.
    """
    from contractlint.audit.configuring import write_config

    path = output or os.path.normpath(os.path.join(folder or ".", CONFIG_NAME))
    if path != "-" and os.path.lexists(path) and not force:
        raise UsageError(f"{path} exists; `--force` replaces it, and `--output -` prints a new one")
    project = Project(folder or ".", use_cache=not no_cache)
    with progress_bar() as progress:
        text, counts = write_config(project, audit(project, progress), progress)
    if not text:
        raise UsageError("found no contracts and no imports here, so there is no config to write")
    shared.emit(text, path)
    if path != "-":
        written = ", ".join(plural(count, *_NOUNS[section]) for section, count in counts.items())
        click.echo(f"Wrote {printable(path)}: {written}.")
        click.echo(
            "Next: `contractlint check`, then `contractlint baseline` to accept what you cannot mend yet."
        )
    return 0
