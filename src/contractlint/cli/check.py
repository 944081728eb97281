"""`contractlint check`"""

import os

import click

from contractlint.checking import check, choose_root
from contractlint.cli import output as shared
from contractlint.config.loading import CONFIG_NAME

_SET_IN_HOOKS = ("GIT_INDEX_FILE", "PRE_COMMIT")


@click.command("check", short_help="Run the rules of contractlint.yaml.")
@shared.folder_argument
@shared.config_option
@shared.rule_option
@shared.format_option
@shared.output_option
@click.option("--no-baseline", is_flag=True, help="Also report what the baseline records.")
@shared.since_option
@click.option("--list-unread", is_flag=True, help="List what mirrors and calls could not read.")
@click.option(
    "--staged/--no-staged",
    default=None,
    help="Check what is staged in git, not the files on disk. Default: only in the hook of a commit.",
)
@shared.no_cache_option
def command(
    folder: str | None,
    config: str | None,
    rules: tuple[str, ...],
    format_: str,
    output: str | None,
    no_baseline: bool,
    since: str | None,
    list_unread: bool,
    staged: bool | None,
    no_cache: bool,
) -> int:
    """Run the rules of contractlint.yaml on DIR.

    DIR defaults to the nearest folder, at or above this one, that has a contractlint.yaml.
    """
    root = choose_root(folder, config)
    checked = root
    if staged or (staged is None and any(name in os.environ for name in _SET_IN_HOOKS)):
        from contractlint.project.staging import staged_copy

        if copy := staged_copy(root, is_required=bool(staged)):
            checked, config = copy.locate(root), copy.locate(config or os.path.join(root, CONFIG_NAME))
    report = check(
        checked,
        config,
        rules,
        cache=not no_cache,
        baseline=not no_baseline,
        since=since,
        list_unread=list_unread,
    )
    return shared.emit_report(report, root, format_, output)
