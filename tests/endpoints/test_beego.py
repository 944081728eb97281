"""The routes of Beego, and what its controllers read."""

import pytest

from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from tests.endpoints.test_go_servers import listed, outline
from tests.support import write_files

SOURCE = """package main
import ("encoding/json"; "github.com/beego/beego/v2/server/web")
type Draft struct { Name string `json:"name"` }
type Base struct { web.Controller }
type Notes struct { Base }
func (c *Base) page() string { return c.GetString("page") }
func (c *Notes) Get() { c.page(); c.Ctx.Input.Query("owner") }
func (c *Notes) Save() {
    var draft Draft
    json.Unmarshal(c.Ctx.Input.RequestBody, &draft)
    c.Ctx.Input.Query("id")
}
"""
ROUTES = {
    'web.Router("/a/:id([0-9]+)", &Notes{})': ["GET /a/{id}"],
    'web.Router("/a/:id:int", &Notes{}, "put,POST:Save;get:Get")': [
        "PUT /a/{id}",
        "POST /a/{id}",
        "GET /a/{id}",
    ],
    'web.Router("/a/?:owner/?:name", &Notes{})': ["GET /a/{owner}/{name}", "GET /a", "GET /a/{owner}"],
    'web.Router("/a/*", &Notes{}, "*:Save")': ["ALL /a/{*rest}"],
    """ns := web.NewNamespace("/v1", web.NSNamespace("/a", web.NSRouter("/b", &Notes{})),
        web.NSPost("/c", nil))
    web.AddNamespace(ns)""": ["GET /v1/a/b", "POST /v1/c"],
    'web.AddNamespace(web.NewNamespace("/v1", web.NSInclude(&Notes{})))': ["gap /v1"],
    'web.Include(&Notes{}); web.Router("/a", &Notes{})': ["GET /a"],
}


def found(root, code):
    files = {"go.mod": "module shop\n", "main.go": f"{SOURCE}func main() {{ {code} }}\n"}
    project = Project(str(write_files(root, files)))
    return list(find_endpoints(project, project.files))


@pytest.mark.parametrize(("code", "expected"), ROUTES.items())
def test_routes(tmp_path, code, expected):
    assert list(map(listed, found(tmp_path, code))) == expected


def test_a_controller_reads_its_request_through_its_receiver(tmp_path):
    listing, saving = found(tmp_path, 'web.Router("/a", &Notes{}, "get:Get;post:Save")')
    assert outline(listing.exchange.query.reads) == "{page owner}"
    assert outline(saving.exchange.query.reads) == "{id}"
    assert outline(saving.exchange.body.reads) == "{name}"
