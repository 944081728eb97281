"""A contract that could never fail is a mistake in the config."""

import pytest

from contractlint.core.errors import UsageError
from tests.support import findings_of

FILES = {
    "left.ts": "export interface Pet { legs: number }\nexport type Pets = Pet[];\nexport type Same = Pet;",
    "right.ts": "export interface Pet { legs: string }\nexport type Pets = Pet[];",
    "index.ts": 'export { Pet, Pet as Animal } from "./left";',
    "one.txt": "a\n",
    "two.txt": "b\n",
}
BOTH = "declarations: [left.ts#Pet, right.ts#Pet]"


def run(tmp_path, contract):
    return findings_of(tmp_path, FILES | {"contractlint.yaml": f"contracts:\n  pets: {{{contract}}}\n"})


@pytest.mark.parametrize(
    ("contract", "cause"),
    [
        (f"{BOTH}, ignore: '*'", "`ignore` leaves out all"),
        (f"{BOTH}, field: legs, ignore: legs", "`ignore` leaves out all"),
        (f"{BOTH}, field: legs, ignore: '*'", "`ignore` leaves out all"),
        ("declarations: [left.ts#Pet.legs, right.ts#Pet.legs], ignore: legs", "`ignore` leaves out all"),
        ("declarations: [left.ts#Pet, {at: right.ts#Pet, ignore: '*'}]", "`ignore` leaves out all"),
        ("declarations: [left.ts#Pets, right.ts#Pets], ignore: '[]'", "`ignore` leaves out all"),
        ("declarations: [left.ts#Pets, right.ts#Pets], ignore: '[].*'", "`ignore` leaves out all"),
        ("declarations: [left.ts#Pet, ./left.ts#Pet]", "the same declaration"),
        ("declarations: [left.ts#Pet, index.ts#Pet]", "the same declaration"),
        ("declarations: [left.ts#Pet, index.ts#Animal]", "the same declaration"),
        ("declarations: [left.ts#Pet, {at: left.ts#Pet, side: consumer}]", "the same declaration"),
        (f"{BOTH}, skip: [value-drift, type-drift, nullable-drift, required-drift, field-drift]", "`skip`"),
        ("declarations: [{at: one.txt, match: (a)}, {at: two.txt, match: (b)}], skip: value-drift", "`skip`"),
        ("declarations: left.ts#Pet, accepts: [{legs: 1}], skip: example-mismatch", "`skip`"),
        ("declarations: left.ts#Pet, expect: {description: A pet}", "compares nothing"),
        ("declarations: left.ts#Pet, expect: {}", "compares nothing"),
    ],
)
def test_a_contract_that_cannot_fail_is_refused(contract, cause, tmp_path):
    with pytest.raises(UsageError, match=cause):
        run(tmp_path, contract)


@pytest.mark.parametrize(
    ("contract", "codes"),
    [
        (f"{BOTH}, ignore: legs", []),
        (f"{BOTH}, skip: type-drift", []),
        ("declarations: [left.ts#Pet, left.ts#Same]", []),
        ("declarations: [left.ts#Pet, index.ts#Pet, right.ts#Pet]", ["type-drift"]),
    ],
)
def test_a_contract_that_a_later_edit_can_fail_is_kept(contract, codes, tmp_path):
    assert [finding.code for finding in run(tmp_path, contract)] == codes
