"""`contractlint check`"""

import click

from contractlint.checking import check, choose_root
from contractlint.cli import output as shared


@click.command("check", short_help="Run the rules of contractlint.yaml.")
@shared.folder_argument
@shared.config_option
@shared.rule_option
@shared.format_option
@shared.output_option
@click.option("--no-baseline", is_flag=True, help="Also report what the baseline records.")
@shared.no_cache_option
def command(
    folder: str | None,
    config: str | None,
    rules: tuple[str, ...],
    format_: str,
    output: str | None,
    no_baseline: bool,
    no_cache: bool,
) -> int:
    """Run the rules of contractlint.yaml on DIR.

    DIR defaults to the nearest folder, at or above this one, that has a contractlint.yaml.
    """
    root = choose_root(folder, config)
    report = check(root, config, rules, cache=not no_cache, baseline=not no_baseline)
    return shared.emit_report(report, root, format_, output)
