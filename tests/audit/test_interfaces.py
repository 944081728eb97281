"""The audit's evidence from protobuf, GraphQL and the environment."""

import pytest

from contractlint.audit.auditing import audit
from contractlint.project.checkout import Project
from contractlint.project.jobs import MANY_FILES
from contractlint.proposing.environment import environment_contracts
from tests.audit.support import MANIFESTS, PYDANTIC, audited, confident, using
from tests.support import write_files

READS = "import os\n" + "".join(f'os.getenv("{name}")\n' for name in ("HOST", "PORT", "DEBUG"))
OFFERS = "HOST=a\nPORT=1\n#DEBUG=1\n"


def environment(offered, read):
    return {".env.example": f"{OFFERS}{offered}=\n", "api/main.py": f'{READS}os.getenv("{read}")\n'}


@pytest.mark.parametrize(
    ("offered", "read"),
    [
        ("OCR_ARG", "OCR_ARGS"),
        ("SMTP_PASS", "SMTP_PASSWORD"),
        ("S3BUCKET", "S3_BUCKET"),
        ("DB_URI", "DB_URL"),
        ("MAIL_HOSt", "MAIL_HOST"),
        ("MAIL_SENDER", "MAIL_DEFAULT_SENDER"),
        ("QUEUE_HOSTS_LIST", "QUEUE_HOSTS"),
        ("BANK_SECRET_KEY", "SHOP_BANK_SECRET_KEY"),
        ("SEARCH_BASE_URL", "SEARCH_API_BASE"),
    ],
)
def test_a_variable_is_read_under_a_near_name(tmp_path, offered, read):
    [finding] = audited(tmp_path, environment(offered, read)).report().findings
    assert (finding.locations[0].path, finding.witness) == (".env.example", offered)
    assert read in finding.message


@pytest.mark.parametrize(
    ("offered", "read"),
    [
        ("HTTP_PROXY", "HTTPS_PROXY"),
        ("KEY_1", "KEY_2"),
        ("MAX_AGE", "MIN_AGE"),
        ("DB_USER", "DB_USER_FILE"),
        ("MAIL_API_KEY", "API_KEY"),
        ("MAIL_1_HOST", "MAIL_HOST"),
        ("MAIL_API_KEY", "BANK_API_KEY"),
        ("MAIL_API_KEY", "MAIL_API_URL"),
    ],
)
def test_two_variables_are_not_one(tmp_path, offered, read):
    assert confident(tmp_path, environment(offered, read)) == []


@pytest.mark.parametrize(
    "other",
    [
        {"compose.yaml": "services: {api: {environment: ['OCR_ARGS=${OCR_ARG}']}}"},
        {"deploy/.env.sample": "OCR_ARGS=\n"},
        {"api/more.py": "import os, sys\nos.getenv('OCR_' + sys.argv[1])\n"},
    ],
)
def test_something_else_explains_the_variable(tmp_path, other):
    assert confident(tmp_path, environment("OCR_ARG", "OCR_ARGS") | other) == []


def test_the_example_of_one_package_is_not_held_to_another(tmp_path):
    files = environment("OCR_ARG", "OCR_ARGS")
    files["web/.env.example"] = files.pop(".env.example")
    assert confident(tmp_path, files) == []


def test_the_contract_leaves_out_what_other_programs_read(tmp_path):
    result = audited(tmp_path, environment("POSTGRES_DB", "SECRET"))
    [(_, [example, code])] = environment_contracts(Project(str(tmp_path)), result)
    assert (example.at, example.ignore_values, code.at) == (".env.example", ["POSTGRES_DB"], "**")


def test_a_large_project_s_variables_follow_its_edits(tmp_path):
    filler = {f"api/part{number}.py": "" for number in range(MANY_FILES)}
    write_files(tmp_path, MANIFESTS | filler | environment("OCR_ARG", "OCR_ARG"))

    def witnesses_after(files):
        project = Project(str(write_files(tmp_path, files)), use_cache=True)
        return [finding.witness for finding in audit(project).report().findings]

    assert witnesses_after({}) == []
    assert witnesses_after({"api/main.py": f'{READS}os.getenv("OCR_ARGS")\n'}) == ["OCR_ARG"]
    assert witnesses_after({"api/part0.py": "size = 1\n"}) == ["OCR_ARG"]
    assert witnesses_after({"api/part1.py": 'import os\nos.getenv("OCR_ARG")\n'}) == []


def post(more):
    fields = f"title: string; body: string; slug: string; pinned: boolean; {more}"
    return {"web/post.ts": f"export interface NewPost {{ {fields} }}"} | using("NewPost")


FIELDS = "title: String!, body: String!, slug: String!, pinned: Boolean!"
MESSAGE = """syntax = "proto3";
message NewPost { string title = 1; string body = 2; string slug = 3; bool pinned = 4; int64 views = 5; }
"""
ROUTE = 'service Posts { rpc Add(NewPost) returns (NewPost) { option (google.api.http) = {post: "/p"}; } }'


def test_an_input_refuses_a_field_of_its_twin(tmp_path):
    files = post("stars?: number") | {"api/schema.graphql": f"input NewPost {{ {FIELDS} }}"}
    assert confident(tmp_path, files) == [("field-drift", "stars")]


def test_a_client_may_add_to_an_object_type(tmp_path):
    files = post("stars?: number") | {"api/schema.graphql": f"type NewPost {{ {FIELDS} }}"}
    assert confident(tmp_path, files) == []


def test_a_message_is_held_to_its_twin_only_where_it_travels_as_json(tmp_path):
    assert confident(tmp_path, post("views: number") | {"api/post.proto": MESSAGE}) == []
    assert confident(tmp_path, {"api/post.proto": MESSAGE + ROUTE}) == [("type-drift", "views")]


def test_the_model_of_a_server_is_converted(tmp_path):
    model = "class NewPost(BaseModel):\n title: str\n body: str\n slug: str\n pinned: bool\n views: int\n"
    files = {"api/post.py": PYDANTIC + model, "api/post.proto": MESSAGE + ROUTE}
    assert confident(tmp_path, files | using("NewPost")) == []
