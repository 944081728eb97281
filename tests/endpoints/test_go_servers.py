"""The routes of net/http, chi, gin, echo and gorilla/mux, and what their handlers read and send."""

import pytest

from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from contractlint.shapes.model import Array, Object
from contractlint.shapes.normal import normalize
from tests.support import write_files

HEADER = """package main
import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/render"
	"github.com/gofiber/fiber/v2"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
	"other.example/lib"
	"shop/orders"
)
type W = http.ResponseWriter
type Draft struct { Name string `json:"name"`; Note string `json:"note"` }
type Order struct { ID int `json:"id"` }
type Problem struct { Cause string `json:"cause"` }
func h(w http.ResponseWriter, r *http.Request) {}
"""
ORDERS = """package orders
import ("github.com/go-chi/chi/v5"; "github.com/gin-gonic/gin")
type API struct{}
func (a API) Routes() chi.Router { r := chi.NewRouter(); r.Get("/{id:[0-9]{1,3}}", nil); return r }
func (a *API) Register(group *gin.RouterGroup) { group.Group("/orders").GET("/:id", nil) }
"""


def found(root, code):
    files = {
        "go.mod": "module shop\n",
        "main.go": HEADER + code,
        "orders/orders.go": ORDERS if "orders." in code else "package orders\n",
        "main_test.go": 'package main\nimport "net/http"\nfunc f() { http.HandleFunc("/tested", h) }\n',
    }
    project = Project(str(write_files(root, files)))
    return list(find_endpoints(project, project.files))


def listed(end):
    if isinstance(end, Endpoint):
        return f"{end.method} {'' if end.is_mounted else '…'}{end.path}"
    return f"{'foreign' if end.is_third_party else 'gap'} {end.prefix}"


ROUTES = {
    "Fiber": (
        """func add(r fiber.Router) { r.Delete("/:id", nil) }
        func main() {
            app, inner := fiber.New(), fiber.New()
            add(app.Group("/api").Group("/a")); inner.All("/c/:page?", nil); app.Mount("/in", inner)
            app.Route("/b", func(r fiber.Router) { r.Post("/", nil) })
        }""",
        ["DELETE /api/a/{id}", "ALL /in/c/{*page}", "POST /b"],
    ),
    "Huma": (
        """func add(api huma.API) {
            huma.Register(api, huma.Operation{Method: http.MethodPut, Path: "/a/{id}"}, nil)
        }
        func main() {
            api := humachi.New(chi.NewRouter(), huma.DefaultConfig("", ""))
            add(huma.NewGroup(api, "/v1")); huma.Get(api, "/b", nil)
        }""",
        ["PUT /v1/a/{id}", "GET /b"],
    ),
    "patterns of net/http": (
        """func main() {
            m := http.NewServeMux()
            m.HandleFunc("GET /a/{id}", h); m.HandleFunc(http.MethodPut + " /b/{path...}", h)
            m.Handle("/c/{$}", http.HandlerFunc(h)); m.HandleFunc("/d/", h); http.HandleFunc("/e", h)
            m.Handle("/files/", http.StripPrefix("/files/", http.FileServer(http.Dir("."))))
        }""",
        ["GET /a/{id}", "PUT /b/{*path}", "ALL /c", "ALL /d/{*rest}", "ALL /e", "foreign /files"],
    ),
    "routers inside handlers": (
        """func logged(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w W, r *http.Request) { next.ServeHTTP(w, r) })
        }
        func main() {
            root, stripped, whole := http.NewServeMux(), chi.NewRouter(), http.NewServeMux()
            stripped.Get("/a", h); whole.HandleFunc("GET /v2/b", h)
            root.Handle("/v1/", logged(lib.Wrap(http.StripPrefix("/v1", stripped))))
            root.Handle("/v2/", whole)
        }""",
        ["GET /v1/a", "GET /v2/b"],
    ),
    "tests of the method": (
        """func only(w W, r *http.Request) {
            if r.Method != http.MethodPost { http.Error(w, "no", http.StatusMethodNotAllowed); return }
            w.WriteHeader(204)
        }
        func two(w W, r *http.Request) {
            switch r.Method { case "GET", "PUT": w.WriteHeader(200); default: w.WriteHeader(405) }
        }
        func rest(w W, r *http.Request) { if r.Method == "DELETE" { w.WriteHeader(405); return }
            w.Write(nil) }
        func main() { http.HandleFunc("/a", only)
            http.HandleFunc("/b", two); http.HandleFunc("/c", rest) }""",
        ["POST /a", "GET /b", "PUT /b", "ALL /c"],
    ),
    "chi and gin, across packages": (
        """func main() {
            r := chi.NewRouter()
            r.Route("/api", func(r chi.Router) {
                r.Group(func(r chi.Router) { r.With(lib.Auth).Post("/", h) })
                r.Mount("/orders", orders.API{}.Routes())
                r.Method("PUT", "/all/*", nil)
                r.Mount("/debug", lib.Profiler())
            })
            api := &orders.API{}
            api.Register(gin.Default().Group("/v1"))
        }""",
        [
            "POST /api",
            "GET /api/orders/{id}",
            "PUT /api/all/{*rest}",
            "foreign /api/debug",
            "GET /v1/orders/{id}",
        ],
    ),
    "a router in a field": (
        """type Server struct { router *chi.Mux }
        func New() *Server { s := &Server{}; s.router = chi.NewRouter(); s.routes(); return s }
        func (s *Server) routes() { s.router.Get("/a", h) }""",
        ["GET /a"],
    ),
    "an embedded router": (
        """type Server struct { *echo.Echo }
        func main() { s := Server{echo.New()}; s.Group("/v1", lib.Auth).DELETE("/:id", nil, lib.Log) }""",
        ["DELETE /v1/{id}"],
    ),
    "a table of routes": (
        """type route struct { method, path string }
        var table = []route{{"GET", "/a"}, {method: http.MethodPost, path: "/b/*rest"}}
        func main() { e := gin.New(); for _, r := range table { e.Handle(r.method, r.path, nil) } }""",
        ["GET /a", "POST /b/{*rest}"],
    ),
    "a map of routes": (
        """func main() {
            for pattern, serve := range map[string]http.HandlerFunc{"GET /a": h, "PUT /b": h} {
                http.Handle(pattern, serve)
            }
        }""",
        ["GET /a", "PUT /b"],
    ),
    "gorilla": (
        """func main() {
            api := mux.NewRouter().PathPrefix("/api").Subrouter()
            api.HandleFunc("/a/{id:[0-9]+}", h).Name("a").Methods("GET", "PUT")
            api.Methods("POST").Path("/b").HandlerFunc(h)
        }""",
        ["GET /api/a/{id}", "PUT /api/a/{id}", "POST /api/b"],
    ),
    "paths that are not known": (
        """func main() {
            e := gin.New()
            e.Group(os.Getenv("BASE")).GET("/a", nil)
            for _, name := range lib.Names() { e.GET("/kinds/" + name, nil) }
        }
        func unused(g *gin.RouterGroup) { g.GET("/b", nil) }""",
        ["GET …/a", "gap /kinds", "GET …/b"],
    ),
    "recursion and lookalikes": (
        """func nest(r chi.Router) { r.Get("/a", h); r.Route("/in", nest) }
        func main() { nest(chi.NewRouter()); lib.Cache().Get("/b", h); http.Get("/c") }""",
        ["GET /a", "gap /in"],
    ),
}


@pytest.mark.parametrize(("code", "expected"), ROUTES.values(), ids=ROUTES)
def test_routes(tmp_path, code, expected):
    assert sorted(map(listed, found(tmp_path, code))) == sorted(expected)


def outline(shape):
    """Objects and lists only. `!` marks a required field and `…` an open object."""
    parts = [f"[{outline(array.items)}]" for array in normalize(shape).shapes(Array)]
    for record in normalize(shape).shapes(Object):
        fields = [
            f"{name}{'' if field.optional else '!'}{outline(field.shape)}"
            for name, field in record.fields.items()
        ]
        parts.append("{" + " ".join(fields + ["…"] * bool(record.extra)) + "}")
    return "|".join(parts)


HELPERS = """
func reply(w W, status int, v any) { w.WriteHeader(status); json.NewEncoder(w).Encode(v) }
func decode[T any](r *http.Request) (T, error) {
    var v T; err := json.NewDecoder(r.Body).Decode(&v); return v, err
}
type Envelope struct { Data any `json:"data"` }
type Page[T any] struct { Rows []T `json:"rows"` }
func paged[T any](w W, rows []T) { reply(w, 200, Page[T]{rows}) }
type Store interface { Find() (*Order, error) }
var store Store
type Checked struct { Name string `json:"name" binding:"required"` }
type Filter struct { Term string `form:"q" query:"term" binding:"required"`
    Size int `form:"size,default=5"` }
type Responder struct { C *gin.Context }
func (r Responder) OK(data any) { r.C.JSON(200, Envelope{data}) }
type Context struct { *gin.Context }
func wrap(c *gin.Context) *Context { return &Context{c} }
func api(run func(*Context) (any, error)) gin.HandlerFunc {
    return func(c *gin.Context) { own := wrap(c); out, _ := run(own); own.JSON(200, gin.H{"result": out}) }
}
func typed[In, Out any](run func(In) (Out, error)) http.HandlerFunc {
    return func(w W, r *http.Request) { in, _ := decode[In](r); out, _ := run(in); reply(w, 200, out) }
}
"""
PLAIN = 'http.HandleFunc("POST /a", func(w W, r *http.Request) {{ {} }})'.format
GIN = 'gin.New().{}("/a", func(c *gin.Context) {{ {} }})'.format
ECHO = 'echo.New().{}("/a", func(c echo.Context) error {{ {} }})'.format
EXCHANGES = {
    "a type that encodes another struct in its place": (
        """http.HandleFunc("GET /a", func(w W, r *http.Request) { json.NewEncoder(w).Encode(Login{}) })
        }
        type Login struct { User string `json:"user"`; Secret string `json:"-"` }
        func (l Login) MarshalJSON() ([]byte, error) {
            type Plain Login
            return json.Marshal(&struct { *Plain; Hint string `json:"hint"` }{Plain: (*Plain)(&l)})""",
        (None, None, "{hint! user}"),
    ),
    "Fiber's context": (
        """fiber.New().Post("/", func(c *fiber.Ctx) error {
            var d Draft; c.QueryInt("page")
            if c.BodyParser(&d) != nil || d.Name == "" { return c.Status(400).JSON(Problem{}) }
            return c.Status(fiber.StatusCreated).JSON(fiber.Map{"order": Order{}})
        })""",
        ("{page}", "{name! note}", "{order!{id!}}"),
    ),
    "the structs of Huma": (
        """huma.Post(humachi.New(chi.NewRouter(), nil), "/", func(_ lib.Context, in *struct {
            ID int `path:"id"`; Page int `query:"page" required:"true"`
            Body struct { Name string `json:"name"`; Note string `json:"note,omitempty"` }
        }) (*struct{ Body []Order }, error) { return nil, nil })""",
        ("{page!}", "{name! note}", "[{id!}]"),
    ),
    "a field that has a value before it is bound": (
        """gin.New().GET("/", func(c *gin.Context) { p := &Paging{Limit: 100}; c.BindQuery(p) })
        }
        type Paging struct {
            Limit int `form:"limit" binding:"min=1"`; Since int `form:"since" binding:"min=1"`""",
        ("{limit since!}", "{}", None),
    ),
    "a generic decoder, a test by hand, and an error": (
        PLAIN(
            'd, _ := decode[Draft](r); if d.Name == "" { reply(w, 400, Problem{}); return }\n'
            "reply(w, 201, Order{})"
        ),
        ("{}", "{name! note}", "{id!}"),
    ),
    "Unmarshal and Marshal": (
        PLAIN(
            "raw, _ := io.ReadAll(r.Body); var d struct{ N int }; json.Unmarshal(raw, &d)\n"
            "o, _ := store.Find(); out, _ := json.Marshal(o); w.Write(out)"
        ),
        ("{}", "{N}", "{id!}"),
    ),
    "keys of the query": (
        PLAIN('q := r.URL.Query(); if q.Get("a") == "" { w.WriteHeader(400); return }; _ = q["b"]'),
        ("{a! b}", "{}", None),
    ),
    "a query that a library reads": (
        PLAIN('r.URL.Query().Get("a"); lib.Paginate(r.URL.Query()); w.Write(lib.Bytes())'),
        ("{a …}", "{}", None),
    ),
    "a loop over the query, and JSON in a form": (
        PLAIN(
            'for key := range r.URL.Query() { lib.Use(key) }; r.URL.Query().Get("a")\n'
            'var d Draft; json.Unmarshal([]byte(r.FormValue("draft")), &d)'
        ),
        ("{draft a …}", "{draft}", None),
    ),
    "an envelope": (PLAIN("reply(w, 200, Envelope{Data: []Order{}})"), (None, None, "{data![{id!}]}")),
    "an inferred type argument": (PLAIN("paged(w, []Order{})"), (None, None, "{rows![{id!}]}")),
    "a typed wrapper": (
        'http.Handle("POST /a", typed(func(d Draft) (Order, error) { return lib.Run() }))',
        ("{}", "{name note}", "{id!}"),
    ),
    "a map that grows": (
        PLAIN('m := map[string]any{"a": Order{}}; if lib.On { m["b"] = 1 }; render.JSON(w, r, m)'),
        (None, None, "{a!{id!} b}"),
    ),
    "a map that a library fills": (
        PLAIN('m := map[string]any{"a": 1}; maps.Copy(m, lib.More); reply(w, 200, m)'),
        (None, None, "{a! …}"),
    ),
    "binding tags without gin": (PLAIN("decode[Checked](r)"), ("{}", "{name}", None)),
    "gin's binding and gin.H": (
        GIN(
            "POST",
            "var in Checked; if c.ShouldBind(&in) != nil { c.JSON(400, Problem{}); return }\n"
            'c.JSON(200, gin.H{"ok": true})',
        ),
        ("{}", "{name!}", "{ok!}"),
    ),
    "form tags, and a struct around the context": (
        GIN("GET", "var f Filter; c.ShouldBind(&f); out := Responder{C: c}; out.OK(Order{})"),
        ("{q! size}", "{}", "{data!{id!}}"),
    ),
    "the project's own context": (
        'gin.New().POST("/a", api(func(c *Context) (any, error) { c.BindJSON(&Draft{})\n'
        "return Order{}, nil }))",
        ("{}", "{name note}", "{result!{id!}}"),
    ),
    "a multipart form": (
        GIN(
            "POST",
            'form, _ := c.MultipartForm(); _ = form.Value["title"]; photo, _ := c.FormFile("photo")\n'
            "file, _ := photo.Open(); raw, _ := io.ReadAll(file); json.Unmarshal(raw, &Draft{})",
        ),
        (None, "{title photo}", None),
    ),
    "either of two replies": (
        GIN("GET", 'if c.Query("one") != "" { c.JSON(200, Order{}); return }; c.JSON(200, Draft{})'),
        ("{one}", "{}", "{id!}|{name! note!}"),
    ),
    "echo": (
        ECHO("PUT", 'd := new(Draft); c.Bind(d); c.QueryParam("x"); return c.JSON(http.StatusOK, d)'),
        ("{x}", "{name note}", "{name! note!}"),
    ),
    "a handler from a library": ('http.Handle("POST /a", lib.Handler())', (None, None, None)),
}


@pytest.mark.parametrize(("route", "expected"), EXCHANGES.values(), ids=EXCHANGES)
def test_exchanges(tmp_path, route, expected):
    (endpoint,) = found(tmp_path, f"{HELPERS}func main() {{ {route} }}")
    query, body, response = endpoint.exchange.query, endpoint.exchange.body, endpoint.exchange.response
    shapes = (query and query.reads, body and body.reads, response and response.writes)
    assert tuple(shape and outline(shape) for shape in shapes) == expected
