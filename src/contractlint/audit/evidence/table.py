"""The kinds of evidence that declarations belong together. Each is a module of this package, and a row here.

To add one, write a module with either of these, and add its name to the list that fits:

`PAIRING`, where the audit is to compare two declarations:

    find(inventory) -> Iterable[Pair]    takes its entries from `inventory.entry(reference)`, and says `why`
    breaks(case) -> bool                 whether this evidence shows that a difference does harm

`JUDGING`, where the module compares on its own, as the one on calls does:

    find(inventory) -> Iterable[tuple[Finding, Effect]]    errors are confident; the effect ranks them
    start(inventory) -> None                               optional: sets another core to work beforehand

It adds what it compared to `inventory.contracts`, also where all agrees, so that `init` can guard it.

Let words in the text narrow what is parsed (`files_holding`), and keep work between runs with
`inventory.per_file` or `remember`. What two modules share comes from `inventory.service`. Prefer silence
to a guess: a difference that `breaks` refuses is still listed as a warning by `--all`.
"""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from msgspec.structs import replace

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.core.findings import Finding
from contractlint.pairing.pairs import Pair

WEAK = "names"
"""The row that is asked only for `--all`. Its pairs form groups of their own."""
PAIRING = ["ties", "twins", "generated", "comments", "mirrors", "variants", "values", WEAK]
"""A pair that several find belongs to the first."""
STATED = ("ties", "comments")
"""The rows where the code itself says that the two are one contract."""
JUDGING = ["calls", "specs", "columns", "queries", "environment"]


def start_jobs(inventory: Inventory) -> None:
    for name in JUDGING:
        if start := getattr(_module(name), "start", None):
            start(inventory)


def gather_pairs(inventory: Inventory, *, everything: bool) -> list[Pair]:
    pairs: dict[object, Pair] = {}
    for name in PAIRING:
        for pair in _module(name).find(inventory) if everything or name != WEAK else ():
            pairs.setdefault(frozenset(pair.entries), replace(pair, evidence=name))
    return list(pairs.values())


def gather_findings(inventory: Inventory) -> Iterator[tuple[Finding, Effect]]:
    for name in JUDGING:
        yield from _module(name).find(inventory)


def breaks(case: Case) -> bool:
    return bool(_module(case.pair.evidence).breaks(case))


def _module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name}")
