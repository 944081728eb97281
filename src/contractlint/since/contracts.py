"""What an audit compared on its own before a change, such as a model and its migrations, is compared again.

A change may go so far that the audit no longer sees the two as one contract, as when it renames a table.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import compare_sides, sides_agree
from contractlint.contracts.sides import sides_of
from contractlint.core.errors import InputError
from contractlint.core.findings import NOT_CHECKED, Finding
from contractlint.project.globs import glob_matcher
from contractlint.since.base import Base
from contractlint.since.regressions import AGREED_BEFORE


def broken_contracts(base: Base, past: Iterable[tuple[str, list[DeclarationOptions]]]) -> Iterator[Finding]:
    for name, formers in past:
        declarations = [base.as_now(options) for options in formers]
        if any(map(glob_matcher(options.path for options in declarations), base.changes.edited)):
            with suppress(InputError, RecursionError):
                found = compare_sides(sides_of(base.present, declarations))
                drift = [finding for finding in found if finding.code not in NOT_CHECKED]
                if drift and sides_agree(sides_of(base.project, formers)):
                    yield from (replace(finding, rule=name, help=AGREED_BEFORE) for finding in drift)
