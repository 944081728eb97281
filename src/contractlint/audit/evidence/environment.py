"""A variable that an example file offers and nothing reads, beside a near namesake that is read instead."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import partial

from msgspec import Struct

from contractlint.audit.effects import Effect
from contractlint.audit.inventory import CONTAINED, Inventory
from contractlint.config.options import DeclarationOptions
from contractlint.core import findings
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.globs import literal
from contractlint.project.jobs import MANY_FILES, Job, Pending
from contractlint.project.packing import Vocabulary
from contractlint.project.paths import child, is_within, parent
from contractlint.project.search import files_holding
from contractlint.shapes.model import Const

RULE = "environment"
_EXAMPLE = re.compile(
    r"(?:^|[/.])(?:(?:env|conf)(?:[._-]\w+)?[._-](?:example|sample|template|dist)|(?:example|sample)\.env)$"
)
_DEPLOYMENT = re.compile(r"\.(?:ya?ml|sh|toml|prisma|tf|conf|ini)$|(?:Dockerfile|Makefile)[^/]*$")
"""Such a file may hand a variable on under another name."""
_READ_SHARE, _FEWEST_READ = 0.75, 3
"""An example of which code reads less is mostly for other programs, and gets no contract."""


class Examples(Struct):
    findings: list[Finding] = []
    contracts: list[list[DeclarationOptions]] = []


def start(inventory: Inventory) -> None:
    inventory.service(_pending)


def find(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    if pending := inventory.service(_pending):
        examples = pending.result()
        inventory.contracts += ((RULE, declarations) for declarations in examples.contracts)
        yield from ((finding, Effect.SPELLING) for finding in examples.findings)


def _pending(inventory: Inventory) -> Pending[Examples] | None:
    """Reads of the environment are all over the code, and share little with what else is compared."""
    if not (paths := list(filter(_EXAMPLE.search, inventory.product))):
        return None
    judge = partial(_judge, paths, inventory.product)
    job = Job(f"audit-{RULE}", ascii(inventory.product), judge, Vocabulary([sys.modules[__name__], findings]))
    return Pending(inventory.project, job, is_large=len(inventory.code) >= MANY_FILES)


def _judge(paths: list[str], product: list[str], project: Project) -> Examples:
    from contractlint.notations.environment.code import files_with_reads, names_read
    from contractlint.notations.environment.names import ANY

    offered = {path: _offered(project, path) for path in paths}
    documented = {name for names in offered.values() for name in names}
    read: dict[str, list[Span]] = {}
    stretches: set[str] = set()
    within = frozenset(product)
    for path in files_with_reads(project, product) if documented else ():
        with suppress(*CONTAINED):
            for found in names_read(project, path, within):
                if ANY not in found.text:
                    read.setdefault(found.text, []).append(found.span)
                elif found.text != ANY:
                    stretches.add(found.pattern)
    users = [path for path in product if language_of(path) or _DEPLOYMENT.search(path)]
    examples = Examples()
    for path, names in offered.items():
        unread = [name for name in names if name not in read]
        for name in list(unread):
            meant = [other for other in read if other not in documented and _is_misspelling(name, other)]
            is_covered = any(re.match(pattern, name) for pattern in stretches)
            if len(meant) == 1 and not is_covered and not _is_mentioned(project, users, name):
                examples.findings.append(_finding(names[name], read[meant[0]][0], meant[0]))
                unread.remove(name)
        places = [span.source.path for name in names for span in read.get(name, ())]
        if len(names) - len(unread) >= max(_FEWEST_READ, _READ_SHARE * len(names)):
            folder = parent(path) if all(is_within(place, parent(path)) for place in places) else ""
            example = DeclarationOptions(at=path, as_="env", side="producer", ignore_values=[*unread])
            code = DeclarationOptions(at=child(literal(folder), "**"), as_="env", side="consumer")
            examples.contracts.append([example, code])
    return examples


def _offered(project: Project, path: str) -> dict[str, Span]:
    """Empty for a file in some other format."""
    from contractlint.notations.environment.dotenv import variables

    with suppress(*CONTAINED):
        members = list(variables(project.source(path)))
        if all(isinstance(member, Const) for member in members):
            return {member.span.text: member.span for member in members if member.span.text.isupper()}
    return {}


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


def _is_mentioned(project: Project, paths: list[str], name: str) -> bool:
    word = re.compile(rf"\b{name}\b")
    return any(word.search(project.source(path).text) for path in files_holding(project, paths, name))


def _finding(offered: Span, read: Span, meant: str) -> Finding:
    return Finding(
        code="value-drift",
        rule=RULE,
        message=f"setting `{offered.text}` does nothing: no code reads it, and `{meant}` is read instead",
        locations=(offered.locate("offered here"), read.locate(f"reads `{meant}`")),
        subject=(offered.source.path, offered.text),
        witness=offered.text,
        help="Give the variable one name in both places.",
    )
