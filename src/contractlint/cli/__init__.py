"""The command line. A command is one module here that defines `command`, and one row of `COMMANDS`.

`output` has the options that commands share and writes their results; `progress` draws the bar.
"""

import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn, cast

import click

from contractlint.core.version import VERSION

COMMANDS = (
    "check",
    "compare",
    "show",
    "endpoints",
    "graph",
    "why",
    "audit",
    "init",
    "baseline",
    "explain",
    "schema",
    "completion",
)
"""In the order of `--help`. A module is imported only when its command is used, since start-up matters."""
COULD_NOT_RUN = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return cast("click.Command", import_module(f"{__name__}.{cmd_name}").command)
        if ctx.resilient_parsing:
            return None
        from contractlint.core.errors import suggestion

        raise click.UsageError(f"there is no command `{cmd_name}`{suggestion(cmd_name, COMMANDS)}", ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, "-V", "--version", message="contractlint %(version)s")
def contractlint() -> None:
    """Finds drift between the declarations of one contract, forbidden imports and import cycles.

    It reads source and runs none of it. Exit status: 0 clean, 1 findings, 2 could not run.
    """


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A run is short and keeps most of what it builds, so looking for garbage often, or at exit, is waste.
    gc.set_threshold(20_000_000, 200)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Runs one command line and gives its exit status."""
    try:
        return contractlint.main(arguments, "contractlint", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return COULD_NOT_RUN
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("CONTRACTLINT_DEBUG"):
            raise
        click.echo(f"error: {_describe(error)}", err=True)
        return COULD_NOT_RUN


def _describe(error: Exception) -> str:
    from contractlint.core.errors import InputError, UsageError
    from contractlint.reports.plain import printable

    if isinstance(error, InputError) and error.span:
        return printable(f"{error.span!r}: {error}")
    if isinstance(error, UsageError | InputError | OSError):
        return printable(str(error))
    cause = printable(f"{type(error).__name__}: {error}")
    return f"internal fault, nothing was checked ({cause}); CONTRACTLINT_DEBUG=1 shows where"
