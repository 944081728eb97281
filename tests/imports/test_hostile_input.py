"""Whatever the bytes, a scan ends with imports or with a refusal that names the file."""

import random

import pytest

from contractlint.checking import check
from contractlint.imports.queries import graph_edges
from contractlint.project.checkout import Project
from tests.support import write_files

CONFIG = {"contractlint.yaml": "cycles: {rule: {}}"}
TOKENS = r"""import export from require type as default def if TYPE_CHECKING __import__ a B . .. * , ; : =
( ) { } [ ] < > </ /> / // /* */ # ` ${ ' " ''' f' \ './0' 'x' é => <script> </script> <!-- import("""
PIECES = [*TOKENS.split(), "\n", "\n  ", "\r", "\0", "{\n", "\n}", "import {B} from './0';", "from . import "]


@pytest.mark.parametrize("suffix", ["ts", "tsx", "js", "vue", "py"])
def test_random_tokens(tmp_path, suffix):
    rng = random.Random(suffix)
    files = {
        f"{n}.{suffix}": "".join(piece + rng.choice(("", " ")) for piece in rng.choices(PIECES, k=40))
        for n in range(250)
    }
    edges = graph_edges(Project(str(write_files(tmp_path, files))))
    assert edges
    for edge in edges:
        assert 1 <= edge.line <= len(files[edge.file].splitlines())


@pytest.mark.parametrize(
    "data",
    [
        b"import 'b'; // \xe9",
        "import 'b';".encode("utf-16"),
        "import 'b';".encode("utf-16-le"),
        b"/* " * 20_000 + b"import('b')",
        b"x = /[" * 20_000 + b"import('b')",
    ],
    ids=["Latin-1", "UTF-16", "UTF-16 with no mark", "open comments", "open patterns"],
)
def test_a_script_that_cannot_be_scanned_is_named(tmp_path, data):
    write_files(tmp_path, CONFIG).joinpath("a.ts").write_bytes(data)
    [finding] = check(str(tmp_path), cache=False).findings
    assert (finding.code, finding.locations[0].path) == ("unreadable", "a.ts")
    assert "a.ts" in finding.message


@pytest.mark.parametrize(
    "file", [{"a.ts": f"import './{'a/' * 5000}b';"}, {"a.py": f"from .{'a.' * 5000}a import b"}]
)
def test_an_endless_name_leads_nowhere(tmp_path, file):
    [finding] = check(str(write_files(tmp_path, CONFIG | file)), cache=False).findings
    assert finding.code == "unresolved"
