"""What a finding on imports tells the baseline, so that a worse import is not taken for an accepted one."""

from tests.support import findings_of


def test_a_chain_names_every_destination_with_the_weakest_kind_on_its_way(tmp_path):
    files = {
        "contractlint.yaml": "boundaries: {rule: {from: page.ts, deny: ./db, transitive: true}}",
        "page.ts": 'import "./hub";',
        "hub.ts": 'import "./db/a";\nimport type { B } from "./typed";\nimport("./late");',
        "typed.ts": 'import "./db/b";',
        "late.ts": 'import "./db/c";\nimport "./hub";',
        **dict.fromkeys(("db/a.ts", "db/b.ts", "db/c.ts"), ""),
    }
    (finding,) = findings_of(tmp_path, files)
    assert finding.facts == ("db/a.ts",)
    assert set(finding.details) == {
        *("imports db/a.ts", "runs db/a.ts", "loads db/a.ts"),
        *("imports db/b.ts", "imports db/c.ts", "runs db/c.ts"),
    }


def test_a_cycle_tells_a_type_import_from_one_that_loads(tmp_path):
    files = {
        "contractlint.yaml": "cycles: {rule: {kinds: [load, type]}}",
        "a.ts": 'import { B } from "./b";\nexport let b: B;',
        "b.ts": 'import "./a";\nexport interface B {}',
    }
    (finding,) = findings_of(tmp_path, files)
    assert finding.details == ("a.ts imports b.ts", "b.ts imports a.ts", "b.ts loads a.ts", "b.ts runs a.ts")
