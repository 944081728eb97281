"""`contractlint check`"""

import click

from contractlint.checking import check, choose_root
from contractlint.cli import output as shared


@click.command("check", short_help="Run the rules of contractlint.yaml.")
@shared.folder_argument
@shared.config_option
@click.option("--rule", "rules", metavar="NAME", multiple=True, help="Run only this rule. May be repeated.")
@shared.format_option
@shared.output_option
@shared.no_cache_option
def command(
    folder: str | None,
    config: str | None,
    rules: tuple[str, ...],
    format_: str,
    output: str | None,
    no_cache: bool,
) -> int:
    """Run the rules of contractlint.yaml on DIR.

    DIR defaults to the nearest folder, at or above this one, that has a contractlint.yaml.
    """
    root = choose_root(folder, config)
    return shared.emit_report(check(root, config, rules, cache=not no_cache), root, format_, output)
