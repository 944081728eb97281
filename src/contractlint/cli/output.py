"""What commands share: their common options, and how results leave the process."""

import os
import sys
from typing import TextIO

import click

from contractlint.core.errors import UsageError
from contractlint.core.findings import Finding, Report
from contractlint.reports import FORMATS, Target, render


def _complete_rule(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from contractlint.checking import choose_root
    from contractlint.config.loading import load_config

    folder, config = context.params.get("folder"), context.params.get("config")
    try:
        return [
            name for name in load_config(choose_root(folder, config), config).rules if name.startswith(typed)
        ]
    except UsageError:
        return []


folder_argument = click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False)
)
config_option = click.option(
    "--config",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="The rules to run, in place of DIR/contractlint.yaml. Their paths stay relative to DIR.",
)
rule_option = click.option(
    "--rule",
    "rules",
    metavar="NAME",
    multiple=True,
    shell_complete=_complete_rule,
    help="Run only this rule. May be repeated.",
)
since_option = click.option(
    "--since", metavar="REV", help="Report only what the merge base of REV and HEAD did not have."
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
format_option = click.option(
    "--format", "format_", type=click.Choice(FORMATS), default="text", help="How to report. Default: text."
)
output_option = click.option(
    "--output", metavar="FILE", type=click.Path(dir_okay=False), help="Write to FILE, not to stdout."
)


def emit_report(report: Report, root: str | None, format_: str, output: str | None = None) -> int:
    """Writes a report on the folder `root`, and gives the exit status, which is the same in every format."""
    color = output in (None, "-") and wants_color(sys.stdout)
    emit(render(report, format_, Target(root, color)), output)
    return int(report.failed)


def warn_of(problems: list[Finding]) -> None:
    """Prints what could not be read, for a command whose result is not a report and would hide it."""
    from contractlint.reports.plain import place, printable

    for problem in problems:
        click.echo(f"warning: {place(problem.locations[0])}: {printable(problem.message)}", err=True)


def wants_color(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def emit(text: str, output: str | None = None) -> None:
    if output is None or output == "-":
        _print(text)
        return
    try:
        os.makedirs(os.path.dirname(output) or ".", exist_ok=True)
        with open(output, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from None


def _print(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more at exit, and would complain of the same fault.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"cannot write the output: {error.strerror}") from None
