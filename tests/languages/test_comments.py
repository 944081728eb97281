import pytest

from contractlint.core.source import Source
from contractlint.languages.comments import find_comments, without_comments

CASES = {
    "a.ts": (
        'const é = "// no", r = /[/*]"/, t = `/* no ${a /* one */ + `//`}`; // two\nx = a / b; /* three\n*/',
        ["/* one */", "// two", "/* three\n*/"],
    ),
    "a.tsx": ("const a = <p>it's // no {/* one */}</p>; // two", ["/* one */", "// two"]),
    "a.vue": (
        '<!-- one -->\n<p>// no</p>\n<script>\nlet a = "<!--" // two\n</script>',
        ["<!-- one -->", "// two"],
    ),
    "a.py": ('a = "#", \'\\\'#\'  # one\nb = """\n# no " \n"""  # two', ["# one", "# two"]),
    "a.rs": (
        "fn f<'a>(x: &'a str) { // one\n"
        ' r#"" // no"#; \'"\'; "a\n// no"; /* a /* b */ c */ \'\\\'\' } /// two',
        ["// one", "/* a /* b */ c */", "/// two"],
    ),
    "a.go": ('a := `\\` // one\nb := "/*" + `\n// no` /* two */', ["// one", "/* two */"]),
    "a.toml": ("a = 'x\\' # one\nb = '''\n# no'''\nc = \"#\"", ["# one"]),
    "a.yaml": (
        "a: it's x#y # one\nb: '# no' # two\nc: |\n  # no\n\n  # no\n# three\n"
        "d:\n  - run: >-\n      # no\n    # four",
        ["# one", "# two", "# three", "# four"],
    ),
    "a.sql": ("select '--', 'it''s' -- one\n/* two */", ["-- one", "/* two */"]),
    "a.sh": ('echo $# "# no" ${#a} # one', ["# one"]),
    "docker/Dockerfile": ("# one\nFROM a", ["# one"]),
    "a.md": ("# Title\n<!-- one -->\n`<!-- no -->`\n```\n<!-- no -->\n```", ["<!-- one -->"]),
    "a.txt": ("# no // no", []),
}


@pytest.mark.parametrize("path", CASES)
def test_comments_are_told_from_strings(path):
    text, expected = CASES[path]
    assert [span.text for span in find_comments(Source(path, text))] == expected


def test_blanking_keeps_every_offset():
    assert without_comments(Source("a.go", "a /* é\nb */ c // d")) == "a     \n     c     "


def test_docstrings_are_blanked_and_other_strings_kept():
    text = (
        '# c\n"""doc"""\ndef f(\n  a,\n) -> int:  # c\n  r"""doc"""\n  q = """kept"""\n  {"k":\n"""kept"""\n}'
    )
    code = without_comments(Source("a.py", text))
    assert (code.count("doc"), code.count("kept"), len(code)) == (0, 2, len(text))
