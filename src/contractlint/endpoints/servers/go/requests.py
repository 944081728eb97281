"""The parts of a request that a handler can get hold of, and what each library's calls do with them."""

from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.endpoints.go_values import JSON_PACKAGES, UNMARSHALERS
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.values import Origin

Role: TypeAlias = Literal[
    "gin",
    "echo",
    "fiber",
    "beego",
    "beego_context",
    "beego_input",
    "binder",
    "request",
    "writer",
    "url",
    "query",
    "form",
    "body",
    "decoder",
    "encoder",
]
Effect: TypeAlias = Literal[
    "decode", "decode_any", "bind_json", "bind", "bind_echo", "bind_query", "bind_fiber_query", "bind_form",
    "query_key", "form_key", "body_key", "any_key", "path_key",
    "send", "send_other", "write", "status", "nothing",
]  # fmt: skip
CONTEXTS: frozenset[Role] = frozenset(("gin", "echo", "fiber", "beego", "beego_context", "beego_input"))
"""Each holds both the request and the response."""


class Use(Struct, frozen=True):
    """What one call does. The numbers are the places of its arguments."""

    effect: Effect
    value: int = 0
    status: int | None = None


_GIN = "github.com/gin-gonic/gin"
_ECHO = "github.com/labstack/echo"
_RENDER = "github.com/go-chi/render"
BEEGO_PACKAGES = ("github.com/beego/beego/server/web", "github.com/beego/beego", "github.com/astaxie/beego")

_ROOTS: dict[str, Role] = {
    f"{_GIN}.Context()": "gin",
    f"{_ECHO}.Context()": "echo",
    "github.com/gofiber/fiber.Ctx()": "fiber",
    **{f"{package}.Controller()": "beego" for package in BEEGO_PACKAGES},
    **{f"{package}/context.Context()": "beego_context" for package in BEEGO_PACKAGES},
    "net/http.Request()": "request",
    "net/http.ResponseWriter()": "writer",
    **{f"{package}.NewDecoder()": "decoder" for package in JSON_PACKAGES},
    **{f"{package}.NewEncoder()": "encoder" for package in JSON_PACKAGES},
    **dict.fromkeys(("io.ReadAll()", "io/ioutil.ReadAll()", "io.LimitReader()"), "body"),
    **dict.fromkeys(("net/http.MaxBytesReader()", "bytes.NewReader()", "bytes.NewBuffer()"), "body"),
}
PASSING = frozenset(name.rpartition(".")[2].removesuffix("()") for name in _ROOTS)
"""The last words of the functions whose result stands for the part of a request that they are given."""

_STEPS: dict[tuple[Role, str], Role] = {
    ("gin", "Request"): "request",
    ("gin", "Writer"): "writer",
    ("gin", "GetRawData()"): "body",
    ("echo", "Request()"): "request",
    ("echo", "Response()"): "writer",
    ("echo", "QueryParams()"): "query",
    ("echo", "QueryString()"): "query",
    ("echo", "FormParams()"): "form",
    ("echo", "MultipartForm()"): "form",
    ("gin", "MultipartForm()"): "form",
    **dict.fromkeys((("fiber", "Status()"), ("fiber", "Type()")), "fiber"),
    **dict.fromkeys((("fiber", "Body()"), ("fiber", "BodyRaw()")), "body"),
    ("fiber", "Bind()"): "binder",
    ("fiber", "Queries()"): "query",
    ("fiber", "MultipartForm()"): "form",
    ("beego", "Controller"): "beego",
    ("beego", "Ctx"): "beego_context",
    ("beego", "Input()"): "form",
    ("beego_context", "Input"): "beego_input",
    ("beego_context", "Request"): "request",
    ("beego_input", "RequestBody"): "body",
    ("writer", "Writer"): "writer",
    ("request", "WithContext()"): "request",
    ("request", "Clone()"): "request",
    ("request", "URL"): "url",
    ("request", "Body"): "body",
    **dict.fromkeys((("request", "Form"), ("request", "PostForm"), ("request", "MultipartForm")), "form"),
    ("form", "Value"): "form",
    ("form", "File"): "form",
    ("url", "Query()"): "query",
    ("url", "RawQuery"): "query",
}


def _named(role: Role, use: Use, names: str) -> dict[tuple[Role, str], Use]:
    return {(role, name): use for name in names.split()}


METHODS: dict[tuple[Role, str], Use] = {
    **_named("gin", Use("bind_json"), "BindJSON ShouldBindJSON ShouldBindBodyWithJSON ShouldBindBodyWith"),
    **_named("gin", Use("bind"), "Bind ShouldBind BindWith MustBindWith ShouldBindWith"),
    **_named("gin", Use("bind_query"), "BindQuery ShouldBindQuery"),
    **_named("gin", Use("query_key"), "Query DefaultQuery GetQuery QueryArray GetQueryArray"),
    **_named("gin", Use("query_key"), "QueryMap GetQueryMap"),
    **_named(
        "gin", Use("body_key"), "PostForm DefaultPostForm GetPostForm PostFormArray PostFormMap FormFile"
    ),
    **_named("gin", Use("send", 1, 0), "JSON IndentedJSON PureJSON AsciiJSON SecureJSON AbortWithStatusJSON"),
    **_named("gin", Use("write", 1, 0), "String"),
    **_named("gin", Use("write", 2, 0), "Data"),
    **_named("gin", Use("send_other", status=0), "DataFromReader HTML XML YAML Render ProtoBuf"),
    **_named("gin", Use("send_other"), "File FileAttachment FileFromFS Stream SSEvent"),
    **_named("gin", Use("status", status=0), "Status AbortWithStatus AbortWithError"),
    **_named("echo", Use("bind_echo"), "Bind"),
    **_named("echo", Use("query_key"), "QueryParam"),
    **_named("echo", Use("form_key"), "FormValue"),
    **_named("echo", Use("body_key"), "FormFile"),
    **_named("echo", Use("send", 1, 0), "JSON JSONPretty"),
    **_named("echo", Use("write", 1, 0), "String JSONBlob"),
    **_named("echo", Use("write", 2, 0), "Blob"),
    **_named("echo", Use("send_other", status=0), "HTML HTMLBlob XML Render Stream"),
    **_named("echo", Use("send_other"), "File Attachment Inline"),
    **_named("echo", Use("status", status=0), "NoContent"),
    **_named("fiber", Use("decode_any"), "BodyParser"),
    **_named("fiber", Use("bind_fiber_query"), "QueryParser"),
    **_named("fiber", Use("query_key"), "Query QueryInt QueryBool QueryFloat"),
    **_named("fiber", Use("form_key"), "FormValue"),
    **_named("fiber", Use("body_key"), "FormFile"),
    **_named("fiber", Use("send"), "JSON"),
    **_named("fiber", Use("write"), "Send SendString"),
    **_named("fiber", Use("send_other"), "SendFile SendStream Render Download XML"),
    **_named("fiber", Use("status", status=0), "Status SendStatus"),
    **_named("beego", Use("decode"), "BindJSON"),
    **_named("beego", Use("bind_form"), "ParseForm BindForm"),
    **_named("beego", Use("bind"), "Bind"),
    **_named(
        "beego", Use("any_key"), "GetString GetStrings GetBool GetFloat GetInt GetInt8 GetInt16 GetInt32"
    ),
    **_named("beego", Use("any_key"), "GetInt64 GetUint8 GetUint16 GetUint32 GetUint64"),
    **_named("beego", Use("body_key"), "GetFile GetFiles SaveToFile"),
    **_named("beego_context", Use("decode"), "BindJSON"),
    **_named("beego_context", Use("bind_form"), "BindForm"),
    **_named("beego_context", Use("bind"), "Bind"),
    **_named("beego_input", Use("any_key"), "Query"),
    **_named("beego_input", Use("any_key", 1), "Bind"),
    **_named("binder", Use("decode_any"), "Body"),
    **_named("binder", Use("decode"), "JSON"),
    **_named("binder", Use("bind_fiber_query"), "Query"),
    **_named("request", Use("form_key"), "FormValue"),
    **_named("request", Use("body_key"), "PostFormValue FormFile"),
    **_named("gin", Use("path_key"), "Param"),
    **_named("echo", Use("path_key"), "Param"),
    **_named("request", Use("path_key"), "PathValue"),
    **_named("query", Use("query_key"), "Get Has"),
    **_named("form", Use("form_key"), "Get Has"),
    **_named("decoder", Use("decode"), "Decode"),
    **_named("encoder", Use("send"), "Encode"),
    **_named("writer", Use("status", status=0), "WriteHeader"),
    **_named("writer", Use("write"), "Write WriteString"),
}
FUNCTIONS: dict[str, Use] = {
    **dict.fromkeys(UNMARSHALERS, Use("decode", 1)),
    f"{_RENDER}.DecodeJSON": Use("decode", 1),
    **{f"{_RENDER}.{name}": Use("decode_any", 1) for name in ("Decode", "Bind")},
    **{f"{_RENDER}.{name}": Use("send", 2) for name in ("JSON", "Respond", "Render", "RenderList")},
    "github.com/unrolled/render.New().JSON": Use("send", 2, 1),
    "github.com/hay-kot/httpkit/server.JSON": Use("send", 2, 1),
    "github.com/hay-kot/httpkit/server.Decode": Use("decode", 1),
    f"{_RENDER}.NoContent": Use("nothing"),
    f"{_RENDER}.Status": Use("status", status=1),
    "github.com/gorilla/schema.NewDecoder().Decode": Use("bind_form"),
    "github.com/go-chi/chi.URLParam": Use("path_key", 1),
    "github.com/gofiber/fiber.Query": Use("query_key", 1),
    **dict.fromkeys(("io.WriteString", "fmt.Fprint", "fmt.Fprintln"), Use("write", 1)),
    "net/http.Error": Use("status", status=2),
    **{
        f"net/http.{name}": Use("nothing")
        for name in ("SetCookie", "Redirect", "NotFound", "NewResponseController")
    },
    **{
        name.removesuffix("()"): Use("nothing")
        for name, role in _ROOTS.items()
        if role in ("decoder", "encoder")
    },
    "net/http.MaxBytesReader": Use("nothing"),
}


def role_of(origin: Origin | None) -> Role | None:
    return next(filter(None, map(role_named, sorted(library_names(origin)))), None)


def role_named(library_name: str) -> Role | None:
    root, call, rest = library_name.partition("()")
    role = _ROOTS.get(root + call)
    for step in rest.split(".")[1:]:
        role = _STEPS.get((role, step)) if role else None
    return role
