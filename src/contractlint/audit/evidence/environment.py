"""A variable that an example file offers and nothing reads, beside a near namesake that is read instead."""

import re
from collections.abc import Iterator
from functools import partial

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.endpoints.scope import Scope
from contractlint.languages.table import language_of
from contractlint.notations.environment.examples import is_example, offered_in, reads_in
from contractlint.notations.environment.likeness import are_nearly_one
from contractlint.project.checkout import Project
from contractlint.project.memory import remember
from contractlint.project.paths import is_within
from contractlint.project.search import Corpus

RULE = "environment"
_DEPLOYMENT = re.compile(r"\.(?:ya?ml|sh|toml|prisma|tf|conf|ini)$|(?:Dockerfile|Makefile)[^/]*$")
"""Such a file may hand a variable on under another name."""


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    judge = partial(_judge, inventory.project, inventory.product)
    return ((found, Effect.SPELLING) for found in remember(inventory.project, RULE, list[Finding], judge))


def _judge(project: Project, product: list[str]) -> list[Finding]:
    """Only a name that no file mentions can be misspelt, so code is seldom parsed."""
    offered = [span for path in filter(is_example, product) for span in offered_in(project, path).values()]
    users = Corpus(project, (path for path in product if language_of(path) or _DEPLOYMENT.search(path)))
    documented, findings = {span.text for span in offered}, []
    unused = [span for span in offered if not users.naming(span.text)]
    spelled = [name for name in users.names() if name.isupper() and name not in documented] if unused else []
    for span in unused:
        if near := [other for other in spelled if are_nearly_one(span.text, other)]:
            # Code may also put the name together from a prefix.
            paths = {*users.naming(*near), *users.naming(span.text.partition("_")[0] + "_")}
            reads = reads_in(project, _served_by(project, span.source.path, paths), product)
            meant = {read.text: read.span for read in reversed(reads) if read.text in near}
            if len(meant) == 1 and not any(re.match(read.pattern, span.text) for read in reads):
                findings.append(_finding(span, *meant.popitem()))
    return findings


def _served_by(project: Project, example: str, paths: set[str]) -> list[str]:
    """An example inside a package is for that package."""
    package = project.service(Scope).package_of(example)
    return sorted(path for path in paths if is_within(path, package))


def _finding(offered: Span, meant: str, read: Span) -> Finding:
    return Finding(
        code="value-drift",
        rule=RULE,
        message=f"setting `{offered.text}` does nothing: no code reads it, and `{meant}` is read instead",
        locations=(offered.locate("offered here"), read.locate(f"reads `{meant}`")),
        subject=(offered.source.path, offered.text),
        witness=offered.text,
        mistake_kind=offered.source.path,
        help="Give the variable one name in both places.",
    )
