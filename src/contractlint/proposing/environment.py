"""Proposes to hold each example of the environment to the code that reads it."""

from collections.abc import Iterator

from contractlint.audit.evidence.environment import RULE
from contractlint.audit.results import Audit
from contractlint.config.options import DeclarationOptions
from contractlint.endpoints.scope import Scope
from contractlint.notations.environment.examples import is_example, offered_in, reads_in
from contractlint.project.checkout import Project
from contractlint.project.globs import literal
from contractlint.project.paths import child, is_within, parent

_READ_SHARE, _FEWEST_READ = 0.75, 3
"""An example of which code reads less is mostly for other programs, and gets no contract."""


def environment_contracts(project: Project, audit: Audit) -> Iterator[tuple[str, list[DeclarationOptions]]]:
    """What no code reads today is left out, unless the audit has found it misspelt."""
    product = project.service(Scope).files(["**"])
    offered = {path: offered_in(project, path) for path in filter(is_example, product)}
    readers: dict[str, list[str]] = {}
    for read in reads_in(project, product, product) if any(offered.values()) else ():
        readers.setdefault(read.text, []).append(read.span.source.path)
    misspelt = {finding.subject for finding in audit.findings if finding.rule == RULE}
    for path, names in offered.items():
        unread = [name for name in names if name not in readers and (path, name) not in misspelt]
        places = [place for name in names for place in readers.get(name, ())]
        if len(names) - len(unread) >= max(_FEWEST_READ, _READ_SHARE * len(names)):
            folder = parent(path) if all(is_within(place, parent(path)) for place in places) else ""
            example = DeclarationOptions(at=path, as_="env", side="producer", ignore_values=[*unread])
            code = DeclarationOptions(at=child(literal(folder), "**"), as_="env", side="consumer")
            yield RULE, [example, code]
