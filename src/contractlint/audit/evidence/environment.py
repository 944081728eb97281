"""A variable that an example file offers and nothing reads, beside a near namesake that is read instead."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import Inventory
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.languages.table import language_of
from contractlint.notations.environment.examples import is_example, offered_in, reads_in
from contractlint.project.checkout import Project
from contractlint.project.memory import remember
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
        if near := [other for other in spelled if _is_misspelling(span.text, other)]:
            # Code may also put the name together from a prefix.
            paths = {*users.naming(*near), *users.naming(span.text.partition("_")[0] + "_")}
            reads = reads_in(project, sorted(paths), product)
            meant = {read.text: read.span for read in reversed(reads) if read.text in near}
            if len(meant) == 1 and not any(re.match(read.pattern, span.text) for read in reads):
                findings.append(_finding(span, *meant.popitem()))
    return findings


def _is_misspelling(first: str, second: str) -> bool:
    """The same letters, or one word that is shortened or slightly changed."""
    ours, theirs = first.split("_"), second.split("_")
    if "".join(ours) == "".join(theirs):
        return True
    changed = [words for words in zip(ours, theirs, strict=False) if words[0] != words[1]]
    if len(ours) != len(theirs) or len(ours) < 2 or len(changed) != 1:
        return False
    short, long = sorted(changed[0], key=len)
    if not (short + long).isalpha() or (short, long) == ("HTTP", "HTTPS") or len(short) < 3:
        return False
    is_last = ours[-1] != theirs[-1]
    is_typo = long[:2] == short[:2] and SequenceMatcher(None, short, long).ratio() >= 0.85
    return is_typo or (is_last and long.startswith(short)) or {short, long} == {"URI", "URL"}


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
