"""The calls that Go's net/http makes, with what they send and expect."""

import pytest

from contractlint.endpoints.clients.table import find_calls
from contractlint.project.checkout import Project
from tests.endpoints.test_go_servers import outline
from tests.support import write_files

HEADER = """package client
import ("bytes"; "encoding/json"; "fmt"; "io"; "net/http"; "net/url")
type Draft struct { Name string `json:"name"` }
type Order struct { ID int `json:"id"` }
type Problem struct { Cause string `json:"cause"` }
type Client struct { base string; http *http.Client }
"""
SAMPLES = {
    "a plain call, with an error body": (
        """func load(id int) (order Order) {
            reply, _ := http.Get(fmt.Sprintf("http://localhost:8080/orders/%d", id))
            if reply.StatusCode != 200 { var p Problem; json.NewDecoder(reply.Body).Decode(&p); return }
            json.NewDecoder(reply.Body).Decode(&order)
            return
        }""",
        [("GET", "/orders/{}", "{}", "{id}")],
    ),
    "a wrapper that encodes and decodes": (
        """func (c *Client) do(method, path string, in, out any) error {
            var body io.Reader
            if in != nil { raw, _ := json.Marshal(in); body = bytes.NewReader(raw) }
            request, _ := http.NewRequestWithContext(nil, method, c.base+path, body)
            return c.send(request, out)
        }
        func (c *Client) send(request *http.Request, out any) error {
            reply, _ := c.http.Do(request)
            raw, _ := io.ReadAll(reply.Body)
            return json.Unmarshal(raw, out)
        }
        func (c *Client) Create(d Draft) { var o Order; c.do(http.MethodPost, "/orders", d, &o) }
        func (c *Client) Drop(id string) { c.do("DELETE", "/orders/"+id, nil, nil) }""",
        [("POST", "/orders", "{name!}", "{id}"), ("DELETE", "/orders/{}", "{}", None)],
    ),
    "a map in a buffer": (
        """func (c *Client) Rename(name string) {
            var buffer bytes.Buffer
            json.NewEncoder(&buffer).Encode(map[string]string{"name": name})
            c.http.Post(c.base+"/rename", "application/json", &buffer)
        }""",
        [("POST", "/rename", "{name!}", None)],
    ),
    "a URL that is built": (
        """func (c *Client) List() {
            base, _ := url.Parse(c.base + "/v1")
            http.Get(base.JoinPath("/orders").String())
        }""",
        [("GET", "/v1/orders", "{}", None)],
    ),
    "a header is no call": ('func f(r *http.Request) { r.Header.Get("/a") }', []),
}


@pytest.mark.parametrize(("code", "expected"), SAMPLES.values(), ids=SAMPLES)
def test_calls(tmp_path, code, expected):
    project = Project(str(write_files(tmp_path, {"go.mod": "module shop\n", "client.go": HEADER + code})))
    found = []
    for call in find_calls(project, project.files):
        body, response = call.exchange.body, call.exchange.response
        found.append(
            (call.method, call.path, body and outline(body.writes), response and outline(response.reads))
        )
    assert found == expected
