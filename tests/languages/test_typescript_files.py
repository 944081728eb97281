"""Skipping the bodies of a TypeScript file changes nothing that is read from it."""

import pytest

from contractlint.core.source import Source
from contractlint.languages.syntax import descendants
from contractlint.languages.typescript import files, pages
from contractlint.languages.typescript.files import ScriptFile

STEPS = "".join(f"  const step{index} = {index} + 1;\n" for index in range(30))
FUNCTION = f"export function walk(): void {{\n{STEPS}}}\n"
TYPE = "export type After = 1;\n"
SKIPPED = {
    "function": FUNCTION,
    "long signature": f"function walk(\n  from: string,\n): void {{\n{STEPS}}}\n",
    "class": f"/** Walks. */\nexport class Walker {{\n  walk() {{\n{STEPS}  }}\n}}\n",
    "constant": f"const walk = wrap(() => {{\n{STEPS}}});\n",
    "default export": f"export default wrap(() => {{\n{STEPS}}})();\n",
    "other scripts": f"// 歩く\n{FUNCTION}",
    "list": "const all = [\n" + "  [1, 2],\n" * 60 + "];\n",
}
NOT_SKIPPED = {
    "inside a template": f"const sample = `\n{FUNCTION}`;\n",
    "inside a comment": f"/*\n{FUNCTION}*/\n",
    "closed early by a template": f"function walk() {{\n{STEPS}  return `{{\n}}`;\n}}\n",
    "closed by an indented brace": f"function walk() {{\n{STEPS}  }}\n  interface Next {{\n  a: 1;\n}}\n",
    "a comment across two bodies": f"function a() {{\n{STEPS}  /*\n}}\nfunction b() {{\n{STEPS}  */\n}}\n",
    "a template across two bodies": f"function a() {{\n{STEPS}  `\n}}\nfunction b() {{\n{STEPS}  `;\n}}\n",
    "a second statement on the line": f"const all = []; all.push(() => {{\n{STEPS}}});\n",
    "an import": "import {\n" + "  name,\n" * 60 + '} from "./names";\n',
    "two lists": "const a = [\n" + "  1,\n" * 90 + "  ];\n  const b = [\n];\n",
    "a pattern": "const {\n" + "  name,\n" * 60 + '} = require("./names");\n',
}


def nodes(statement):
    return [(node.type, node.byte_range, tuple(node.start_point)) for node in descendants(statement)]


@pytest.mark.parametrize("name", [*SKIPPED, *NOT_SKIPPED])
def test_filled_statements_are_those_of_the_whole_file(name):
    file = ScriptFile(Source("a.ts", (SKIPPED | NOT_SKIPPED)[name] * 2 + TYPE))
    whole = [nodes(statement) for statement in file.statements]
    assert [nodes(file.filled(statement)) for statement in file.outlined_statements] == whole
    assert ([nodes(statement) for statement in file.outlined_statements] != whole) == (name in SKIPPED)


def test_an_error_in_a_skipped_body_is_seen_there_alone():
    file = ScriptFile(Source("a.ts", FUNCTION.replace("7 + 1", "7 +") + TYPE))
    assert [file.filled(statement).has_error for statement in file.outlined_statements] == [True, False]


def paged(monkeypatch, code):
    monkeypatch.setattr(files, "MOST_PARSED_AT_ONCE", 100)
    monkeypatch.setattr(pages, "PAGE_BYTES", 100)
    return ScriptFile(Source("a.ts", code))


def test_a_file_in_pages_has_the_index_of_the_whole_file(monkeypatch):
    filler = "".join(f"export const item{number} = [{number}];\n" for number in range(20))
    quoted = "const sample = `\n" + "export type Quoted = 1;\n" * 8 + "`;\n"
    code = f"interface Both {{ a: 1 }}\n{filler}{quoted}{filler}"
    code += "export * from './b';\ninterface Both { b: 1 }\n"
    whole, file = ScriptFile(Source("a.ts", code)).index, paged(monkeypatch, code)
    assert isinstance(file.outline, pages.Pages)
    assert list(file.index.exported) == list(whole.exported)
    assert len(file.index.stars) == 1
    assert {name: list(map(nodes, found)) for name, found in file.index.declared.items()} == {
        name: list(map(nodes, found)) for name, found in whole.declared.items()
    }


def test_only_the_pages_that_are_needed_are_kept(monkeypatch):
    file = paged(monkeypatch, "".join(f"export type T{number} = {number};\n" for number in range(1000)))
    assert file.index.declared["T500"][0].text == b"type T500 = 500;"
    assert len(file.outline._kept) == 1


def test_a_large_file_with_an_error_is_parsed_whole(monkeypatch):
    file = paged(monkeypatch, TYPE * 20 + "export const broken = ;\n" + TYPE * 20)
    assert file.has_error
    assert len(file.index.declared["After"]) == 40
