"""`audit --since` stops a change that leaves a file unreadable."""

import pytest

from tests.audit.support import MANIFESTS, spec
from tests.audit.test_columns import ALEMBIC
from tests.gate.test_git import committed
from tests.gate.test_since import SERVER, TYPE, errors
from tests.support import write_files

CODE = {
    "api/main.py": SERVER,
    "web/crate.ts": TYPE,
    "web/Crate.vue": "<template><p>a & b</p></template>\n<script setup>\nconst size = 1;\n</script>\n",
    "core/src/lib.rs": "pub struct Crate { label: String }\n",
    "tool/main.go": "package main\n\ntype Crate struct{ Label string }\n",
    "openapi.yaml": spec(paths="{/crates: {post: {responses: {}}}}"),
}


def unreadable(folder):
    found = errors(folder, "audit", "--since", "HEAD")
    return [finding["locations"][0]["path"] for finding in found if finding["code"] == "unreadable"]


@pytest.mark.parametrize(
    ("files", "path", "old", "new"),
    [
        (CODE, "api/main.py", "class Receipt(BaseModel):", "class Receipt(BaseModel"),
        (CODE, "web/crate.ts", "label: string", "label: (string"),
        (CODE, "web/Crate.vue", "size = 1", "size = (1"),
        (CODE, "core/src/lib.rs", "String }", "String"),
        (CODE, "tool/main.go", "string }", "string"),
        (CODE, "openapi.yaml", "{}}}}", "{}}"),
        (ALEMBIC, "api/models.py", "title: Mapped[str]", "title: Mapped[str"),
        (ALEMBIC, "api/alembic/versions/first.py", "def upgrade():", "def upgrade("),
    ],
)
def test_a_new_syntax_error_fails(tmp_path, files, path, old, new):
    committed(tmp_path, MANIFESTS | files)
    write_files(tmp_path, {path: "\n" + files[path]})
    assert unreadable(tmp_path) == []
    assert old in files[path]
    write_files(tmp_path, {path: files[path].replace(old, new)})
    assert unreadable(tmp_path) == [path]


def test_a_new_migration_with_a_syntax_error_fails(tmp_path):
    committed(tmp_path, MANIFESTS | ALEMBIC)
    write_files(tmp_path, {"api/alembic/versions/second.py": 'revision = "b"\ndef upgrade(\n'})
    assert unreadable(tmp_path) == ["api/alembic/versions/second.py"]


def test_a_template_may_be_added_and_edited(tmp_path):
    committed(tmp_path, MANIFESTS | CODE | {"starter/old.py": "class {{ name }}: ...\n"})
    templates = {"starter/old.py": "class {{ title }}: ...\n", "starter/new.ts": "const {% name %} = 1;\n"}
    write_files(tmp_path, templates)
    assert unreadable(tmp_path) == []
