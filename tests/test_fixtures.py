"""The two example systems: clean as they agree, and caught at the right place whichever part drifts."""

import re
import shutil
import subprocess

import pytest

from contractlint.checking import check
from contractlint.config.loading import load_config
from tests.support import REPOSITORY, assert_findings, describe

LLM, SELECTION = "llm-boundary", "model-selection"
DRIFTED = {
    LLM: [
        "value-drift packages/api/index.ts:3 system",
        "default-drift packages/server/handlers.ts:28 cache",
        "value-drift packages/llm/README.md '/api/llm/object' '/api/llm/json'",
        "forbidden-import packages/llm/src/client.ts:1 @acme/runner",
        "import-cycle packages/llm/src/client.ts:1 runner",
    ],
    SELECTION: [
        "value-drift crates/types/src/requests.rs default_provider",
        "value-drift catalog.toml:21 gale-2",
        "required-drift crates/types/src/events.rs:9 selection",
        "example-mismatch crates/types/src/events.rs",
        "duplicate-package Cargo.lock agent-kit acme-llm",
        "forbidden-code crates/server/src/lib.rs:20",
    ],
}

API, TYPES, CLIENT = "packages/api/index.ts", "packages/llm/src/types.ts", "packages/llm/src/client.ts"
STORED, SCHEMAS = "packages/runner/schemas.ts", "packages/server/schemas.ts"
HANDLERS, ROUTES = "packages/server/handlers.ts", "packages/server/routes.ts"
REQUESTS, EVENTS = "crates/types/src/requests.rs", "crates/types/src/events.rs"
CHOOSE, SERVER, TYPESCRIPT = "crates/llm/src/lib.rs", "crates/server/src/lib.rs", "client/src/requests.ts"
OPENAPI, DOC = "openapi.yaml", "docs/model-selection.md"
SECOND_COPY = (
    '[[package]]\nname = "model-picker"\nversion = "0.3.0"\nsource = "git+https://example.com/p#1"\n\n'
)

# For each rule: the file, the text to replace (its first occurrence), the new text, and the code expected
# in that file.
EDITS = {
    (LLM, "message-roles"): [
        (API, '"tool";', '"tool" | "system";', "value-drift"),
        (STORED, '"tool"]', '"tool", "system"]', "value-drift"),
        (TYPES, ', "tool"]', "]", "value-drift"),
        (TYPES, "return \"put instructions in the 'system' field\"", "return undefined", "value-drift"),
        (SCHEMAS, '"tool"]', '"tool", "system"]', "value-drift"),
        (OPENAPI, "assistant, tool", "assistant", "value-drift"),
        (STORED, "100000", "Infinity", "not-json"),
    ],
    (LLM, "system-role-refusal"): [
        (TYPES, "in the 'system' field", "elsewhere", "example-mismatch"),
        (SCHEMAS, "in the 'system' field", "elsewhere", "example-mismatch"),
    ],
    (LLM, "requests-check-their-messages"): [
        (TYPES, "if (problem) return problem;", "", "example-mismatch"),
        (SCHEMAS, "z.array(MessageSchema)", "z.array(z.object({ role: z.string() }))", "example-mismatch"),
    ],
    (LLM, "cache-default"): [
        (TYPES, "cache?: boolean;\n}\n\nexport", "cache: boolean;\n}\n\nexport", "required-drift"),
        (TYPES, "cache?: boolean;\n}\n\nconst", "cache?: string;\n}\n\nconst", "type-drift"),
        (TYPES, "A reply is cached when the caller leaves the field out", "Caching", "example-mismatch"),
        (TYPES, "An object is cached when the caller leaves the field out", "Caching", "example-mismatch"),
        (TYPES, "request.cache !== undefined && ", "", "required-drift"),
        (TYPES, "cache = true }", "cache }", "required-drift"),
        (SCHEMAS, "z.boolean().default(true)", "z.boolean().default(false)", "default-drift"),
        (SCHEMAS, ".optional().default(true)", ".optional()", "default-drift"),
        (OPENAPI, "true, description: Reuse an earlier reply", "false", "default-drift"),
        (OPENAPI, "required: [schema]", "required: [schema, cache]", "required-drift"),
        (OPENAPI, "true, description: Reuse an earlier object", "'yes'", "invalid-default"),
        ("packages/server/cache.ts", "!== false", "=== true", "default-drift"),
        (HANDLERS, "if (wantsCaching(payload))", "if (payload.cache)", "default-drift"),
        (HANDLERS, "wantsCaching(payload) ?", "payload.cache ?", "default-drift"),
    ],
    (LLM, "cache-refusal"): [
        (TYPES, "'cache' must be true or false", "bad request", "example-mismatch"),
        (TYPES, "'cache' must be a boolean", "bad request", "example-mismatch"),
    ],
    (LLM, "routes"): [
        (ROUTES, '"/models"', '"/catalog"', "value-drift"),
        (ROUTES, '"/api/llm"', '"/api/ai"', "value-drift"),
        (OPENAPI, "    get:", "    head:", "value-drift"),
        ("packages/llm/README.md", "| GET ", "| POST", "value-drift"),
    ],
    (LLM, "chat-request-is-json"): [(TYPES, "system?: string", "onToken?: () => void", "not-json")],
    (LLM, "object-request-is-json"): [(TYPES, "schema: Record<", "schema: Map<", "not-json")],
    (LLM, "text-handler-validates"): [
        (HANDLERS, "if (problem) return", "// if (problem) return", "missing-code")
    ],
    (LLM, "object-handler-validates"): [(HANDLERS, "= objectRequest", "= chatRequest", "missing-code")],
    (LLM, "llm-reaches-a-browser"): [
        (CLIENT, "import type", 'import "node:fs";\nimport type', "forbidden-import"),
        (CLIENT, "import type", 'import "openai";\nimport type', "forbidden-import"),
    ],
    (LLM, "no-package-cycles"): [
        (CLIENT, "import type", 'import "@acme/runner";\nimport type', "import-cycle")
    ],
    (SELECTION, "provider-field"): [
        (OPENAPI, "required: [prompt]", "required: [prompt, provider]", "required-drift"),
        (OPENAPI, "provider: { type: string, description: Who serves the session }", "", "field-drift"),
        (REQUESTS, "pub provider", "pub vendor", "field-drift"),
        (REQUESTS, '#[serde(default, skip_serializing_if = "Option::is_none")]', "", "nullable-drift"),
        (TYPESCRIPT, "provider?: string", "provider: string", "required-drift"),
    ],
    (SELECTION, "model-field"): [
        (OPENAPI, "minLength: 1, description: What writes", "description: What writes", "limit-drift"),
        (OPENAPI, "minLength: 1, description: What answers", "description: What answers", "limit-drift"),
        (REQUESTS, "pub model: Option<String>", "pub model: Option<u32>", "type-drift"),
        (TYPESCRIPT, " || model.length === 0", "", "limit-drift"),
    ],
    (SELECTION, "unknown-model-policy"): [
        (REQUESTS, "snake_case", "kebab-case", "value-drift"),
        (OPENAPI, ", default_provider]", "]", "value-drift"),
        (TYPESCRIPT, '"catalog_only", ', '"catalog_only", "any", ', "value-drift"),
        (DOC, "`catalog_only`", "`catalog`", "value-drift"),
    ],
    (SELECTION, "models-are-in-the-catalog"): [
        ("catalog.toml", 'fast = "breeze-2"', 'fast = "breeze-1"', "value-drift"),
        ("catalog.toml", 'default = "breeze-2"', 'default = "breeze-1"', "value-drift"),
        (TYPESCRIPT, '"gale-3"', '"gale-4"', "value-drift"),
    ],
    (SELECTION, "providers-are-in-the-catalog"): [("catalog.toml", '= "relay"', '= "gone"', "value-drift")],
    (SELECTION, "old-events-load"): [
        (EVENTS, "Option<Selection>", "Selection", "example-mismatch"),
        (OPENAPI, "[provider, model]", "[provider, model, selection]", "example-mismatch"),
    ],
    (SELECTION, "picker-pin"): [
        ("Cargo.toml", '"3f9c', '"0000', "value-drift"),
        ("Cargo.lock", "#3f9c", "#0000", "value-drift"),
        (DOC, "`3f9c", "`0000", "value-drift"),
    ],
    (SELECTION, "routes"): [
        (SERVER, "post(complete)", "post(complete).get(complete)", "value-drift"),
        (OPENAPI, "    post:", "    put:", "value-drift"),
        (DOC, "/runs/:run/sessions", "/sessions", "value-drift"),
    ],
    (SELECTION, "only-llm-uses-the-picker"): [
        ("crates/server/Cargo.toml", "axum.", "model-picker.", "forbidden-import")
    ],
    (SELECTION, "one-picker"): [
        ("Cargo.lock", "[[package]]", SECOND_COPY + "[[package]]", "duplicate-package")
    ],
    (SELECTION, "provider-stays-separate"): [
        (SERVER, "&provider, &model", '&format!("{provider}/{model}")', "forbidden-code"),
        (SERVER, "&provider, &model", '&format!("{}:{}", provider, model)', "forbidden-code"),
        (
            TYPESCRIPT,
            "stringify(request)",
            "stringify(`${request.provider}/${request.model}`)",
            "forbidden-code",
        ),
        (
            TYPESCRIPT,
            "stringify(request)",
            'stringify(request.provider + "/" + request.model)',
            "forbidden-code",
        ),
    ],
    (SELECTION, "server-refuses-an-empty-model"): [(CHOOSE, "str::is_empty", "|_| false", "missing-code")],
    (SELECTION, "handlers-share-one-resolver"): [(SERVER, "= choose(", "= guess(", "missing-code")],
    (SELECTION, "no-fallback-resolver"): [
        (CHOOSE, "pub struct", "struct FallbackTarget;\npub struct", "forbidden-code")
    ],
}


def rules_of(system):
    return str(REPOSITORY / "rules" / f"{system}.yaml")


def copy_of(system, tmp_path):
    return shutil.copytree(REPOSITORY / "fixtures" / system / "agreeing", tmp_path / system)


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize("system", DRIFTED)
@pytest.mark.parametrize("form", ["agreeing", "drifted"])
def test_each_form_gives_exactly_its_findings(system, form):
    report = check(str(REPOSITORY / "fixtures" / system / form), rules_of(system), cache=False)
    assert_findings(report.findings, DRIFTED[system] if form == "drifted" else [])


@pytest.mark.parametrize(
    ("system", "rule", "path", "old", "new", "code"),
    [
        pytest.param(system, rule, *change, id=f"{system}/{rule}/{index}")
        for (system, rule), changes in EDITS.items()
        for index, change in enumerate(changes)
    ],
)
def test_one_edit_is_caught_where_it_was_made(tmp_path, system, rule, path, old, new, code):
    root = copy_of(system, tmp_path)
    edit(root / path, old, new)
    findings = check(str(root), rules_of(system), [rule], cache=False).findings
    said = "\n".join(map(describe, findings))
    assert (code, "error", path) in [(f.code, f.severity, f.locations[0].path) for f in findings], said
    assert not {"unreadable", "unresolved"} & {finding.code for finding in findings}, said


@pytest.mark.parametrize("system", DRIFTED)
def test_every_rule_has_an_edit_that_breaks_it(system):
    rules = load_config(str(REPOSITORY), rules_of(system)).rules
    assert set(rules) == {rule for name, rule in EDITS if name == system}


def test_node_is_refused_behind_an_allowed_package(tmp_path):
    root = copy_of(LLM, tmp_path)
    edit(root / "packages/utils/index.ts", "export", 'import "node:fs";\nexport')
    (finding,) = check(str(root), rules_of(LLM), cache=False).findings
    assert finding.code == "forbidden-import"
    assert {TYPES, "packages/utils/index.ts"} <= {location.path for location in finding.locations}


STORED_EVENTS = f"""
contracts:
  stored-events:
    declarations:
      - {{at: "{EVENTS}#SessionCreated", rev: HEAD, side: producer}}
      - {{at: "{EVENTS}#SessionCreated", side: consumer}}
"""


@pytest.mark.parametrize(
    ("old", "new", "witness"),
    [
        ("pub model: String,", "pub model: String,\n    pub title: Option<String>,", None),
        ("pub model: String,", "pub model: String,\n    pub title: String,", "^(?!.*'title').*'model'"),
        ("Option<Selection>", "Selection", "^(?!.*'selection').*'model'"),
        ("Passthrough { provider: String, wire_id: String },", "", "'kind': 'passthrough'"),
    ],
    ids=["new optional field", "new required field", "selection required", "variant removed"],
)
def test_events_that_the_last_commit_stored_still_load(tmp_path, old, new, witness):
    root = copy_of(SELECTION, tmp_path)
    (root / "contractlint.yaml").write_text(STORED_EVENTS, encoding="utf-8")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        subprocess.run([*git, *command], cwd=root, check=True, capture_output=True)
    edit(root / EVENTS, old, new)
    findings = check(str(root), cache=False).findings
    assert len(findings) == bool(witness), [describe(finding) for finding in findings]
    assert not witness or re.search(witness, repr(findings[0].witness))
