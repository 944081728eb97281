"""Routes in a function that is hard to parse are found, or else are a gap."""

from tests.endpoints.python_servers import found_in

START = """from fastapi import FastAPI
def connect(app: FastAPI):
    @app.get("/kites")
    def kites(): ...
"""
END = "connect(FastAPI())\n"


def test_a_nested_f_string_does_not_hide_a_long_function(tmp_path):
    body = """    print(f"{a if a else f'at {i!s}'}")\n""" + "    print(a)\n" * 600
    endpoints, gaps = found_in(tmp_path, {"app.py": START + body + END})
    assert (list(endpoints), gaps) == (["GET /kites"], [])


def test_a_function_that_cannot_be_read_is_a_gap(tmp_path):
    endpoints, gaps = found_in(tmp_path, {"app.py": START + "    a" + ".b" * 3000 + "\n" + END})
    assert not endpoints
    assert {gap.reason for gap in gaps} == {
        "routes may be missing, since this is nested too deeply to be read"
    }
