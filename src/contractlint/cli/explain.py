"""`contractlint explain`"""

import sys

import click

from contractlint.cli.output import emit, wants_color
from contractlint.core.errors import UsageError, suggestion
from contractlint.explain.pages import CODES, read_page, reference


def _complete_code(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return [code for code in CODES if typed in code]


@click.command("explain", short_help="Say what a code means, with examples.")
@click.argument("code", required=False, shell_complete=_complete_code)
@click.option("--all", "all_", is_flag=True, help="Print the page of every code.")
def command(code: str | None, all_: bool) -> None:
    """Say what CODE means and what to do, with a failing and a passing example.

    Without CODE, list the codes.
    """
    if all_:
        _print_markdown(reference())
    elif code is None:
        width = max(map(len, CODES))
        emit("".join(f"{known:{width}}  {read_page(known).summary}\n" for known in CODES))
    elif code in CODES:
        _print_markdown(read_page(code).markdown())
    else:
        hint = suggestion(code, CODES) or "; `contractlint explain` lists them"
        raise UsageError(f"there is no code `{code}`{hint}")


def _print_markdown(text: str) -> None:
    if not wants_color(sys.stdout):
        emit(text)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(text, code_theme="ansi_dark"))
