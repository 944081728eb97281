"""MCP tools: finding them, and holding what they publish to their handlers."""

import json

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


def test_a_rule_that_compares_no_tool_does_not_pass(tmp_path):
    assert_findings(
        findings_of(tmp_path, HIGH_LEVEL | RULE), ["unresolved contractlint.yaml:1 'checks nothing'"]
    )
