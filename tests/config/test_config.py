"""Mistakes in the config stop the run and name their line."""

import pytest

from contractlint.core.errors import UsageError
from tests.support import findings_of

SCHEMAS = {"a.json": '{"enum": [1]}', "b.json": '{"enum": [1]}', "list.json": "[1]"}
IT = "contracts:\n  it:\n"
CONTRACT = IT + "    declarations: [a.json, b.json]\n"


@pytest.mark.parametrize(
    ("config", "line", "text"),
    [
        ("contract: {}", 1, "did you mean `contracts`"),
        (CONTRACT + "    feild: a", 4, "did you mean `field`"),
        (CONTRACT + "    severity: warn", 4, "did you mean `warning`"),
        (CONTRACT + "    skip: [limit-drft]", 4, "did you mean `limit-drift`"),
        (CONTRACT + "    json: yes", 4, "expected true or false, not text"),
        (CONTRACT + "    expect:\n      enmu: [1]", 5, "did you mean `enum`"),
        (CONTRACT + "    expect: {type: strng}", 4, "`strng` is not a JSON Schema type"),
        (CONTRACT + "    refuses:\n      - {value: 2, mesage: x}", 5, "did you mean `message`"),
        (CONTRACT + "    field: a[", 4, "not a field path"),
        (CONTRACT + "  it: {}", 4, "`it` is given twice"),
        (
            IT + "    declarations:\n      - a.json\n      - {at: b.json, omit-null: true}",
            5,
            "`omits-null`",
        ),
        ("contracts:\n  it:\n    field: a", 2, "`declarations` is required"),
        (IT + "    declarations: []", 3, "cannot be empty"),
        (IT + "    declarations: [a.json, a.json]", 3, "listed twice"),
        (IT + "    declarations: list.json", 3, "compares nothing"),
        (
            IT + "    declarations: [{at: a.json, side: producer}, {at: b.json, side: producer}]",
            3,
            "compares nothing",
        ),
        ("contracts:\n  - it", 2, "expected a map, not a list"),
        ("cycles:\n  it:\n    known:\n      - members: [a, b]", 4, "`reason` is required"),
        ('patterns:\n  it:\n    forbid:\n      - "\\beval"', 4, "control character U+0008"),
        (IT + '    declarations: [a.json, {at: b.txt, match: "\\b(x)"}]', 3, "single quotes"),
        (CONTRACT + '    expect: {pattern: "a\\b"}', 4, "control character"),
        (CONTRACT + "imports: {root: a}", 4, "did you mean `roots`"),
        (CONTRACT + "imports: {aliases: {a: ./a/*}}", 4, "the alias `a`"),
        ("contracts: [\n", 2, "not valid YAML"),
        ("# nothing yet\n", 1, "no rules"),
        ("- a", 1, "expected a map"),
    ],
)
def test_a_mistake_names_its_line(config, line, text, tmp_path):
    with pytest.raises(UsageError) as raised:
        findings_of(tmp_path, SCHEMAS | {"contractlint.yaml": config})
    assert str(raised.value).startswith(f"contractlint.yaml:{line}:")
    assert text in str(raised.value)


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    config = "\ufeff" + (CONTRACT + "    ignore: größe\n").replace("\n", "\r\n")
    (finding,) = findings_of(tmp_path, SCHEMAS | {"contractlint.yaml": config})
    assert (finding.locations[0].line, finding.locations[0].column) == (4, 13)
    assert "größe" in finding.message
