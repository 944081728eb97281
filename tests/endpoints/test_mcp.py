"""MCP tools: finding them, and holding what they publish to their handlers."""

import json

import pytest

from contractlint.config.options import CallOptions
from contractlint.endpoints.survey import Survey
from contractlint.project.checkout import Project
from contractlint.reports.endpoints import ENDPOINT_FORMATS
from tests.support import assert_findings, findings_of, write_files

RULE = {"contractlint.yaml": "calls: {tools: {}}\n"}
SCRIPT = """\
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
const server = new Server({ name: "notes", version: "1" });
const text = { type: "string" };
const object = (properties, required) => ({ type: "object", properties, required });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: tools.filter(Boolean) }));
"""


def script(tools, handler):
    return f"""{SCRIPT}const tools = [{tools}];
server.setRequestHandler(CallToolRequestSchema, async (request) => {{
  const {{ name, arguments: input = {{}} }} = request.params;
{handler}
}});
"""


def test_a_schema_is_held_to_the_parser_or_type_under_its_name(tmp_path):
    tools = """
      { name: "find", inputSchema: object({ term: text, folder: text }, ["term", "folder"]) },
      { name: "sort", inputSchema: object({ by: { enum: ["age", "size"] }, spare: text }, []) },
      { name: "ping", inputSchema: object({}, []) },
    """
    handler = """
      function find(given: { term: string; folder?: string }) { return given.folder ?? "inbox"; }
      switch (name) {
        case "ping": { return "pong"; }
        case "find": { return find(input); }
        case "sort": { return z.object({ by: z.enum(["age"]) }).parse(input); }
      }
    """
    assert_findings(
        findings_of(tmp_path, RULE | {"server.ts": script(tools, handler)}),
        [
            "required-drift server.ts:9 folder find 'the schema requires it'",
            "value-drift server.ts:10 size sort",
            "required-drift server.ts:10 by 'the handler requires it'",
            "field-drift server.ts:10 spare 'drops it'",
        ],
    )


def test_a_table_of_handlers_is_followed_and_a_tool_can_be_ignored(tmp_path):
    tools = ", ".join(f'{{ name: "{name}", inputSchema: object({{ noteId: text }}, []) }}' for name in "abc")
    handler = """
      const handlers = { a: (one) => one.noteId, b: (one) => one.note_id, c: (one) => one.note_id };
      return handlers[name](input);
    """
    files = {"contractlint.yaml": "calls: {tools: {ignore: TOOL c}}\n", "server.ts": script(tools, handler)}
    assert_findings(findings_of(tmp_path, files), ["field-drift server.ts:8 note_id `b` noteId"])


def test_a_handler_is_found_inside_its_wrappers(tmp_path):
    server = script(
        '{ name: "a", inputSchema: object({ id: text }, []) }', "return input as { id?: number };"
    )
    server = (
        server.replace("async (request)", "logged('calls', async (request)").removesuffix("});\n") + "}));"
    )
    assert_findings(findings_of(tmp_path, RULE | {"server.ts": server}), ["type-drift server.ts:8 id"])


def test_a_switch_may_have_hundreds_of_cases(tmp_path):
    tools = ", ".join(f'{{ name: "t{n}", inputSchema: object({{ k{n}: text }}, []) }}' for n in range(300))
    cases = "".join(f'case "t{n}": {{ return input as {{ k{n}?: string }}; }}\n' for n in range(299))
    handler = f'switch (name) {{ {cases} case "t299": return input as {{ k299?: number }}; }}'
    found = findings_of(tmp_path, RULE | {"server.ts": script(tools, handler)})
    assert_findings(found, ["type-drift server.ts:8 k299"])


def test_python_models_and_signatures(tmp_path):
    server = """\
from mcp.server import Server
from mcp.types import Tool
from pydantic import BaseModel

app = Server("notes")


class Find(BaseModel):
    term: str
    limit: int = 10


def rename(old: str, new: str): ...


@app.list_tools()
async def tools():
    limit = {"type": "integer", "default": 20, "description": f"At most {app.name}"}
    find = {"type": "object", "properties": {"term": {}, "limit": limit}, "required": ["term"]}
    return [
        Tool(name="find", inputSchema=find),
        Tool(name="same", inputSchema=Find.model_json_schema()),
        Tool(name="rename", inputSchema={"type": "object", "properties": {"old": {}}, "required": ["old"]}),
    ]


@app.call_tool()
async def call(name: str, arguments: dict):
    if name == "find":
        return Find(**arguments)
    elif name == "same":
        return Find.model_validate(arguments)
    elif name == "rename":
        return rename(**arguments)
"""
    assert_findings(
        findings_of(tmp_path, RULE | {"server.py": server}),
        ["default-drift server.py:19 limit 20 10", "field-drift server.py:23 new 'the handler requires it'"],
    )


TWO_TOOLS = ", ".join(f'{{ name: "{name}", inputSchema: object({{ id: text }}, []) }}' for name in "ab")
SERVE_A = 'if (name === "a") return input.id;'


@pytest.mark.parametrize(
    "handler",
    [
        'switch (name) { case "a": return input.id; default: throw new Error(name); }',
        'switch (name) { case "a": case "bee": return input.id; }',
        'if (name !== "a") throw new Error(name); return input.id;',
        'if (["a"].includes(name)) return input.id; return { content: [{ text: `Unknown tool ${name}` }] };',
        f"try {{ {SERVE_A} throw new Error(); }} catch (error) {{ return {{ content: [error.message] }}; }}",
        f"console.log(name, input); {SERVE_A} return {{ content: tools, isError: true }};",
        "const run = { a: (one) => one.id }[name]; if (!run) throw new Error(); return run(input);",
        f"function run(name, input) {{ {SERVE_A} throw name; }}"
        " const done = await run(name, input); return [done];",
    ],
)
def test_a_listed_tool_needs_a_branch(tmp_path, handler):
    found = findings_of(tmp_path, RULE | {"server.ts": script(TWO_TOOLS, handler)})
    assert_findings(found, ["missing-endpoint server.ts:8 `b` 'no branch'"])


@pytest.mark.parametrize(
    "rest",
    [
        'return { content: [{ text: "pong" }] };',
        "return upstream.callTool(request.params);",
        'if (name.startsWith("b")) return input.id; throw new Error();',
        "for (const group of groups) { if (group.has(name)) return group.run(input); } throw new Error();",
        "const table = {}; fill(table); if (!table[name]) throw new Error(); return table[name](input);",
        'let known = name; if (old) known = renamed(name); if (known === "c") return 1; throw new Error();',
        "try { throw new Error(); } catch { return plugins.run(name, input); }",
        'const done = await other(name); return { content: [done], isError: done === "error" };',
        'if (name === "b") throw new Error("soon");',
    ],
)
def test_a_tool_may_be_served_in_another_way(tmp_path, rest):
    assert findings_of(tmp_path, RULE | {"server.ts": script(TWO_TOOLS, f"{SERVE_A} {rest}")}) == []


@pytest.mark.parametrize(
    "handler",
    [
        'if name in ("a", "c"):\n        return 1\n    return [TextContent(text=f"Unknown tool: {name}")]',
        'match name:\n        case "a":\n            return 1\n'
        "        case _:\n            raise ValueError(name)",
        'run = {"a": print}.get(name)\n    if run is None:\n'
        "        raise ValueError(name)\n    return await run()",
    ],
)
def test_a_listed_tool_needs_a_branch_in_python(tmp_path, handler):
    server = f"""\
from mcp.server import Server
from mcp.types import TextContent, Tool
app = Server("notes")
@app.list_tools()
async def tools():
    return [Tool(name="a", inputSchema={{}}), Tool(name="b", inputSchema={{}})]
@app.call_tool()
async def call(name, arguments):
    {handler}
"""
    assert_findings(findings_of(tmp_path, RULE | {"server.py": server}), ["missing-endpoint server.py:6 `b`"])


HIGH_LEVEL = {
    "server.ts": """\
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "notes", version: "1" });
server.registerTool("add", { inputSchema: { title: z.string(), pin: z.boolean().optional() } }, () => {});
server.tool("drop", "Removes a note.", { id: z.number() }, () => {});
server.tool(process.argv[2], () => {});
({ tool() {} }).tool("not-a-tool", () => {});
function plain(name: string) { server.tool(name, () => {}); }
plain("wipe");
""",
    "server.py": """\
from mcp.server.fastmcp import Context, FastMCP

mcp = FastMCP("notes")


@mcp.tool(name="search")
def look(term: str, context: Context, limit: int = 3): ...
""",
}


def test_tools_are_listed_as_endpoints(tmp_path):
    survey = Survey(Project(str(write_files(tmp_path, HIGH_LEVEL))), CallOptions())
    listing = json.loads(ENDPOINT_FORMATS["json"](survey))
    found = [(endpoint["method"], endpoint["path"]) for endpoint in listing["endpoints"]]
    assert found == [("TOOL", "add"), ("TOOL", "drop"), ("TOOL", "search"), ("TOOL", "wipe")]
    assert [gap["line"] for gap in listing["unreadable"]] == [6]


def test_python_tools_are_found_however_they_are_added(tmp_path):
    server = """\
from mcp.server.fastmcp import FastMCP
from plugins import made
def added(): ...
def called(): ...
def register(mcp: FastMCP):
    @mcp.tool("inner")
    async def first(term: str): ...
    mcp.add_tool(added)
    mcp.tool(name="renamed")(called)
    mcp.add_tool(made())
"""
    survey = Survey(Project(str(write_files(tmp_path, {"server.py": server}))), CallOptions())
    listing = json.loads(ENDPOINT_FORMATS["json"](survey))
    assert [endpoint["path"] for endpoint in listing["endpoints"]] == ["added", "inner", "renamed"]
    assert [gap["line"] for gap in listing["unreadable"]] == [10]


def test_a_tool_is_a_reference(tmp_path):
    config = """\
contracts:
  add: {declarations: ["server.ts#TOOL add", t.ts#Add]}
  search: {declarations: ["server.py#TOOL search", t.ts#Search]}
"""
    types = "export interface Add { title: string; pin?: boolean }\n"
    types += "export interface Search { term: string; limit: number }"
    found = findings_of(tmp_path, HIGH_LEVEL | {"contractlint.yaml": config, "t.ts": types})
    assert_findings(found, ["required-drift t.ts:2 limit"])


def test_what_a_tool_publishes_is_read_or_reported(tmp_path):
    server = f"""{HIGH_LEVEL["server.ts"]}import {{ colour, more }} from "palette";
const Page = z.object({{ page: z.number() }});
server.tool("Hinted", `Lists ${{colour}}.`, {{ readOnlyHint: true }}, () => {{}});
server.tool("Paged", {{ ...Page.shape }}, () => {{}});
server.tool("Tinted", {{ page: colour }}, () => {{}});
server.tool("Open", {{ ...more }}, () => {{}});
"""
    names = ("Hinted", "Paged", "Tinted", "Open")
    rules = (f'{name}: {{declarations: ["server.ts#TOOL {name}", t.ts#Page]}}' for name in names)
    files = {"server.ts": server, "t.ts": "export interface Page { page: number }"}
    found = findings_of(tmp_path, files | {"contractlint.yaml": f"contracts: {{{', '.join(rules)}}}"})
    assert {(finding.rule, finding.code) for finding in found if finding.code != "required-drift"} == {
        ("Hinted", "unresolved"),
        ("Tinted", "unreadable"),
        ("Open", "unreadable"),
    }


def test_a_rule_that_compares_no_tool_does_not_pass(tmp_path):
    assert_findings(
        findings_of(tmp_path, HIGH_LEVEL | RULE), ["unresolved contractlint.yaml:1 'checks nothing'"]
    )


def test_a_key_that_is_read_and_not_published(tmp_path):
    tools = """
      { name: "find", inputSchema: object({ term: text }, ["term"]) },
      { name: "sort", inputSchema: object({ by: text }, []) },
    """
    handler = """
      trace(input.session);
      if (name === "find") return find(input.needle);
      if (name === "sort") return sort(input.by, input.order);
    """
    assert_findings(
        findings_of(tmp_path, RULE | {"server.ts": script(tools, handler)}),
        ["field-drift server.ts needle 'calls it `term`'", "warning field-drift server.ts order 'takes it'"],
    )


def test_a_subscript_requires_its_key_unless_that_is_tested_for(tmp_path):
    server = """\
from mcp.server import Server
from mcp.types import Tool
server = Server("notes")
@server.list_tools()
async def tools():
    return [Tool(name="find", inputSchema={"type": "object", "properties": {"term": {"type": "string"}}})]
@server.call_tool()
async def call(name, arguments):
    if name == "find":
        order = arguments["order"] if "order" in arguments else None
        return find(arguments.get("term"), arguments["folder"], order)
"""
    assert_findings(
        findings_of(tmp_path, RULE | {"server.py": server}),
        ["field-drift server.py folder 'requires it'", "warning field-drift server.py order 'takes it'"],
    )


def test_a_fallback_is_held_to_the_published_default(tmp_path):
    fields = "most: { default: 5 }, order: { default: 'age' }, folder: { default: 'inbox' }"
    tools = f'{{ name: "find", inputSchema: object({{ {fields} }}, []) }}'
    handler = 'if (name === "find") return find(input.most ?? 10, input.order || "age", input.folder ?? "");'
    assert_findings(
        findings_of(tmp_path, RULE | {"server.ts": script(tools, handler)}),
        ["default-drift server.ts '5 in the schema and 10 in the handler'"],
    )
