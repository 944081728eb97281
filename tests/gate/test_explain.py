"""The pages of `explain` and the config's schema are true, whole, and equal to their copies under docs/."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from contractlint.explain.config_schema import DESCRIPTIONS, config_schema
from contractlint.explain.pages import CODES, read_page
from tests.gate.support import contractlint
from tests.support import REPOSITORY, assert_findings, findings_of


def test_every_code_has_a_page_and_every_page_a_code():
    assert {page.stem for page in (REPOSITORY / "src/contractlint/explain/codes").iterdir()} == set(CODES)


@pytest.mark.parametrize("code", CODES)
def test_page(code, tmp_path):
    page = read_page(code)
    failing, passing = page.examples
    assert page.summary and page.meaning and page.advice
    assert [line.split()[0] for line in failing.findings] == [code]
    assert passing.findings == []
    findings = findings_of(tmp_path / "failing", failing.files)
    assert_findings(findings, failing.findings)
    assert all(finding.help for finding in findings), "each finding says what to do next"
    assert_findings(findings_of(tmp_path / "passing", passing.files), [])


def test_explain(tmp_path):
    assert "## Fails" in contractlint(tmp_path, "explain", "import-cycle").out
    assert [line.split()[0] for line in contractlint(tmp_path, "explain").out.splitlines()] == list(CODES)
    assert contractlint(tmp_path, "explain", "value-drif") == (
        2,
        "",
        "error: there is no code `value-drif`; did you mean `value-drift`?\n",
    )


def test_the_reference_is_current():
    committed = (REPOSITORY / "docs/codes.md").read_text(encoding="utf-8")
    assert contractlint(REPOSITORY, "explain", "--all").out == committed, (
        "run `contractlint explain --all > docs/codes.md`"
    )


def test_the_committed_schema_is_current():
    committed = json.loads((REPOSITORY / "contractlint.schema.json").read_text(encoding="utf-8"))
    printed = json.loads(contractlint(REPOSITORY, "schema").out)
    assert printed == committed, "run `contractlint schema --output contractlint.schema.json`"


def test_every_description_is_of_a_key():
    schema = config_schema()
    types = [schema, *schema["definitions"].values()]
    assert {key["description"] for type_ in types for key in type_["properties"].values()} == set(
        DESCRIPTIONS.values()
    )


def test_the_schema_takes_real_configs_and_refuses_mistakes():
    Draft7Validator.check_schema(config_schema())
    validator = Draft7Validator(config_schema())
    configs = [read_page(code).examples[0].files["contractlint.yaml"] for code in CODES]
    configs += [path.read_text(encoding="utf-8") for path in REPOSITORY.glob("rules/*.yaml")]
    for config in configs:
        validator.validate(yaml.safe_load(config))
    for mistake in ("contract: {}", "cycles: {a: {level: module}}", "contracts: {a: {field: x}}"):
        assert not validator.is_valid(yaml.safe_load(mistake))
