"""`contractlint init`"""

import os
from collections import Counter
from collections.abc import Iterator

import click

from contractlint.cli import output as shared
from contractlint.cli.progress import progress_bar
from contractlint.config.loading import CONFIG_NAME, Config, load_config, read_config
from contractlint.core.errors import UsageError
from contractlint.core.source import Source
from contractlint.project.checkout import Project
from contractlint.proposing.plan import Plan, make_plan
from contractlint.proposing.writing import HEADER, flow, with_rules
from contractlint.reports.plain import plural, printable

_NOUNS = {
    "calls": ("rule on calls", "rules on calls"),
    "mirrors": ("mirror", ""),
    "contracts": ("contract", ""),
    "boundaries": ("boundary", "boundaries"),
    "cycles": ("cycle rule", ""),
}


@click.command("init", short_help="Write a contractlint.yaml for the code as it is.")
@shared.folder_argument
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.option("--update", is_flag=True, help="Add rules for what is unguarded, and change no other.")
@click.option(
    "--output", metavar="FILE", type=click.Path(dir_okay=False), help="Write to FILE; `-` prints it."
)
@shared.no_cache_option
def command(folder: str | None, force: bool, update: bool, output: str | None, no_cache: bool) -> int:
    """Write a contractlint.yaml for DIR: rules on calls, mirrors, other contracts, the boundaries between
    its own packages, and cycles. DIR defaults to this folder.
    """
    root = folder or "."
    own_path = os.path.normpath(os.path.join(root, CONFIG_NAME))
    path = output or own_path
    exists = path != "-" and os.path.lexists(path)
    if force and update:
        raise UsageError("`--force` replaces the config and `--update` keeps it; give one of them")
    if exists and not (force or update):
        raise UsageError(
            f"{path} exists; `--update` adds to it, `--force` replaces it, and `--output -` prints a new one"
        )
    former = path if exists else own_path
    existing = load_config(root, former, needs_rules=False) if update else Config()
    project = Project(root, existing.exclude, use_cache=not no_cache)
    with progress_bar() as progress:
        plan = make_plan(project, existing, progress)
    if not plan.proposals and not update:
        raise UsageError("found no calls, contracts or imports here, so there is no config to write")
    text = with_rules(_text_of(former) if update else HEADER, plan.lines_by_section(), former)
    losses = list(_losses(root, path, text)) if exists and force else []
    if plan.proposals or not exists:
        shared.emit(text, path)
    if path != "-":
        lines = [*losses, *plan.unread, *(_updated(plan, path) if update else _written(plan, path))]
        shared.emit("".join(f"{printable(line)}\n" for line in lines))
    return 0


def _text_of(path: str) -> str:
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def _losses(root: str, path: str, text: str) -> Iterator[str]:
    """What the file has that the new text does not."""
    try:
        old = load_config(root, path, needs_rules=False)
    except UsageError as error:
        yield f"Dropped all of {path}, which could not be read: {error}"
        return
    new = read_config(Project(root), Source(CONFIG_NAME, text))
    for name, rule in old.rules.items():
        if name not in new.rules or new.rules[name].section != rule.section:
            yield f"Dropped the rule `{name}` ({rule.section})."
        elif new.rules[name].options != rule.options:
            yield f"Replaced the rule `{name}` ({rule.section}), which was {flow(rule.node.plain())}."
    if old.exclude:
        yield f"Dropped `exclude`: {', '.join(old.exclude)}."
    if old.imports != new.imports:
        yield "Dropped `imports`."


def _written(plan: Plan, path: str) -> Iterator[str]:
    counts = Counter(proposal.section for proposal in plan.proposals)
    written = ", ".join(plural(counts[key], *nouns) for key, nouns in _NOUNS.items() if counts[key])
    yield f"Wrote {path}: {written}."
    yield from _left_over(plan)
    yield "Next: `contractlint check`, then `contractlint baseline` to accept what you cannot mend yet."


def _updated(plan: Plan, path: str) -> Iterator[str]:
    yield from (f"Added the rule `{proposal.name}` ({proposal.section})." for proposal in plan.proposals)
    if plan.proposals:
        yield f"Wrote {path}. No finding was accepted; `contractlint check` shows what the new rules find."
    else:
        yield f"Found nothing to add to {path}."
    yield from _left_over(plan)


def _left_over(plan: Plan) -> Iterator[str]:
    if plan.left_over:
        yield f"Left out {plural(plan.left_over, 'lesser rule')} to keep it short; `--update` adds more."
