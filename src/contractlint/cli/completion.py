"""`contractlint completion`"""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from contractlint.cli.output import emit

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion", short_help="Print a shell's completion script.")
@click.argument("shell", type=click.Choice(_SHELLS))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options, codes and rule names.

    \b
      bash, in ~/.bashrc:   eval "$(contractlint completion bash)"
      zsh, in ~/.zshrc:     eval "$(contractlint completion zsh)"
      fish, in config.fish: contractlint completion fish | source
    """
    emit(_SHELLS[shell](context.find_root().command, {}, "contractlint", "_CONTRACTLINT_COMPLETE").source())
