"""Runs json-schema-org/JSON-Schema-Test-Suite through `accepts` and `refuses`, and counts the verdicts.

    python benchmarks/json_schema_suite.py PATH_TO_THE_SUITE [--verbose]

Each instance is put to both. A verdict is right only if one of them passes and the other fails, as the suite
says. The optional tests are left out, and so is the file on remote references.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import contractlint

DRAFTS = {
    "draft4": "http://json-schema.org/draft-04/schema#",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
OUTCOMES = ("right", "wrong", "unreadable")


def outcomes(group, draft):
    """One for each test of a group."""
    schema = group["schema"]
    contracts = {}
    for index, test in enumerate(group["tests"]):
        contracts[f"accepts-{index}"] = {"declarations": ["schema.json"], "accepts": [test["data"]]}
        contracts[f"refuses-{index}"] = {
            "declarations": ["schema.json"],
            "refuses": [{"value": test["data"]}],
        }
    with TemporaryDirectory() as folder:
        stated = {"$schema": DRAFTS[draft], **schema} if isinstance(schema, dict) else schema
        Path(folder, "schema.json").write_text(json.dumps(stated))
        config = json.dumps({"contracts": contracts}, ensure_ascii=False)
        Path(folder, "contractlint.yaml").write_text(config, encoding="utf-8")
        findings = contractlint.check(folder, cache=False).findings
    for index, test in enumerate(group["tests"]):
        accepts, refuses = (
            {finding.code for finding in findings if finding.rule == f"{key}-{index}"}
            for key in ("accepts", "refuses")
        )
        failed = ("example-mismatch" in accepts, "example-mismatch" in refuses)
        if failed == (not test["valid"], test["valid"]):
            yield "right"
        else:
            yield "unreadable" if not any(failed) and accepts & {"unreadable", "unresolved"} else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("suite", type=Path, help="a checkout of the suite")
    parser.add_argument("--verbose", action="store_true", help="list each test that is not right")
    arguments = parser.parse_args()
    total = Counter()
    for draft in DRAFTS:
        counts = Counter()
        for path in sorted((arguments.suite / "tests" / draft).glob("*.json")):
            groups = [] if path.name == "refRemote.json" else json.loads(path.read_text(encoding="utf-8"))
            for group in groups:
                for test, outcome in zip(group["tests"], outcomes(group, draft), strict=True):
                    counts[outcome] += 1
                    if arguments.verbose and outcome != "right":
                        print(f"  {outcome}: {path.name}: {group['description']}: {test['description']}")
        if not counts:
            parser.error(f"{arguments.suite} has no tests for {draft}")
        print(f"{draft}: " + ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES))
        total += counts
    share = total["right"] / total.total()
    print(
        "all: " + ", ".join(f"{total[outcome]} {outcome}" for outcome in OUTCOMES) + f" ({share:.1%} right)"
    )
    return 1 if total["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
