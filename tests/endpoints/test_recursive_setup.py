"""Code that only looks as if it set up routes is not followed without end."""

from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from tests.support import write_files


def test_a_method_that_calls_itself_from_its_callbacks_is_read_once(tmp_path):
    server = """package main
import "net/http"
type Disk struct{}
func (d *Disk) attach() {
    go func() { fuse.Mount("/mnt"); d.attach() }()
    go func() { fuse.Mount("/mnt"); d.attach() }()
}
func main() {
    disk := &Disk{}
    disk.attach()
    http.HandleFunc("GET /disks", nil)
    http.ListenAndServe(":80", nil)
}
"""
    project = Project(str(write_files(tmp_path, {"go.mod": "module disks", "main.go": server})))
    assert [found.path for found in find_endpoints(project, project.files)] == ["/disks"]


def test_a_field_that_is_filled_from_a_fresh_record_of_its_type_ends(tmp_path):
    server = """package main
import "net/http"
type Plan struct{ Routes *http.ServeMux }
func stored() *Plan { return &Plan{} }
func (plan *Plan) Restore() { plan.Routes = stored().Routes }
func serve(mux *http.ServeMux) {}
func main() {
    serve(stored().Routes)
    http.HandleFunc("GET /plans", nil)
    http.ListenAndServe(":80", nil)
}
"""
    project = Project(str(write_files(tmp_path, {"go.mod": "module plans", "main.go": server})))
    assert [found.path for found in find_endpoints(project, project.files)] == ["/plans"]
