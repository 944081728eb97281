"""The routes of axum, and what its handlers read and send."""

import pytest

from contractlint.endpoints.model import Gap
from contractlint.endpoints.servers.axum import find
from contractlint.project.checkout import Project
from contractlint.shapes.model import Array, Object
from contractlint.shapes.normal import normalize
from tests.support import write_files

HEAD = """use axum::{extract::*, http::StatusCode, routing::*, Json, Router};
use axum::response::{IntoResponse, Response};
#[derive(Serialize)] struct User { id: u8 }
#[derive(Deserialize)] struct NewUser { name: String }
#[derive(Deserialize)] struct Paging { page: u8 }
fn load() -> Result<Option<User>, DbError> { todo!() }
"""


def found_in(root, code, others=None):
    files = {"src/lib.rs": HEAD + code, **(others or {})}
    project = Project(str(write_files(root, {**files, "Cargo.toml": '[package]\nname = "app"\n'})))
    return list(find(project, list(files), list(files)))


def listed(found):
    return sorted(
        f"{'library' if item.is_third_party else 'gap'} {item.prefix}"
        if isinstance(item, Gap)
        else f"{item.method} {item.path}"
        for item in found
    )


def keys(shape):
    options = normalize(shape)
    if lists := options.shapes(Array):
        return [keys(lists[0].items)]
    return {name for record in options.shapes(Object) for name in record.fields}


ROUTES = {
    "both syntaxes of a path": (
        'fn app() -> Router { Router::new().route("/a/:id/*rest", get(h)).route("/b/{id}/{*rest}", any(h)) }',
        ["ALL /b/{id}/{*rest}", "GET /a/{id}/{*rest}"],
    ),
    "a router that either branch makes": (
        """fn app(all: bool) -> Router {
            let api = if all { Router::new().route("/a", get(h)) } else { Router::new() };
            Router::new().nest("/api", api.clone().route("/b", put(h).layer(l).delete(h)).with_state(s))
        }""",
        ["DELETE /api/b", "GET /api/a", "PUT /api/b"],
    ),
    "methods of a struct, and a loop": (
        """struct Server; impl Server {
            fn users(&self) -> Router { Router::new().route("/", post(h)) }
            fn app(&self) -> Router {
                let mut app = Router::new();
                for version in ["v1", "v2"] { app = app.nest(&format!("/{version}"), self.users()); }
                app
        } }""",
        ["POST /v1", "POST /v2"],
    ),
    "a trait that extends Router": (
        """trait Health { fn with_health(self) -> Self; }
        impl Health for Router { fn with_health(self) -> Self { self.route("/health", get(h)) } }
        fn app() -> Router { Router::new().nest("/ops", Router::new().with_health()) }""",
        ["GET /ops/health"],
    ),
    "utoipa": (
        """use utoipa_axum::{router::OpenApiRouter, routes};
        const ONE: &str = "/{id}";
        #[utoipa::path(method(get, head), path = ONE, responses((status = 200, body = User)))] fn show() {}
        #[utoipa::path(post, path = "")] fn create() {}
        fn routes() -> OpenApiRouter { OpenApiRouter::new().routes(routes!(show)).routes(routes!(create)) }
        fn app() -> Router {
            let (api, document) = OpenApiRouter::new().nest("/users", routes()).split_for_parts();
            Router::new().nest("/api", api).merge(utoipa_swagger_ui::SwaggerUi::new("/docs").url(document))
        }""",
        ["GET /api/users/{id}", "HEAD /api/users/{id}", "POST /api/users", "library /docs"],
    ),
    "a router from a macro": ('fn app() -> Router { Router::new().nest("/x", crud!(User)) }', ["gap /x"]),
    "methods that a builder collects": (
        """struct Crud { one: MethodRouter }
        impl Crud {
            fn delete(mut self) -> Self { self.one = self.one.delete(h); self }
            fn router(self) -> Router { Router::new().route("/one", self.one) }
        }
        fn app() -> Router { Router::new().merge(Crud { one: get(h) }.delete().router()) }""",
        ["gap /one"],
    ),
    "a router that mounts itself": (
        'fn app() -> Router { Router::new().route("/a", get(h)).nest("/x", app()) }',
        ["GET /a", "gap /x"],
    ),
}


@pytest.mark.parametrize(("code", "expected"), ROUTES.values(), ids=ROUTES)
def test_routes(tmp_path, code, expected):
    assert listed(found_in(tmp_path, code)) == expected


def test_a_very_long_chain(tmp_path):
    chain = "".join(f'.route("/{number}", get(h))' for number in range(1500))
    code = f'fn app() {{ Router::new().nest("/a", all()) }}\nfn all() -> Router {{ Router::new(){chain} }}'
    assert listed(found_in(tmp_path, code)) == sorted(f"GET /a/{number}" for number in range(1500))


def test_a_file_that_only_tests_have_is_left_out(tmp_path):
    mock = {"src/mock.rs": 'fn app() -> axum::Router { axum::Router::new().route("/mock", get(h)) }'}
    assert found_in(tmp_path, "#[cfg(test)] mod mock;", mock) == []


def exchange_of(root, handler):
    (endpoint,) = found_in(root, f'{handler}\nfn app() -> Router {{ Router::new().route("/", post(h)) }}')
    return endpoint.exchange


VALIDATED = """struct Checked<T>(T);
impl<S, T> FromRequest<S> for Checked<T> {
    async fn from_request(request: Request, state: &S) -> Result<Self, E> {
        let Json(value) = Json::<T>::from_request(request, state).await?;
        Ok(Self(value))
} }
"""
BODIES = {
    "Json": ("fn h(State(s): State<S>, Json(user): Json<NewUser>) {}", "json"),
    "Form": ("fn h(user: Form<NewUser>) {}", "form"),
    "a rejection that is caught": ("fn h(user: Result<Json<NewUser>, JsonRejection>) {}", "json"),
    "a wrapper": (VALIDATED + "fn h(Checked(user): Checked<NewUser>) {}", "json"),
    "a struct that extracts itself": (
        "#[derive(Deserialize, FromRequest)] #[from_request(via(Form))] struct Named { name: String }\n"
        "fn h(user: Named) {}",
        "form",
    ),
    "a derived wrapper": (
        "#[derive(FromRequest)] #[from_request(via(axum::Json), rejection(E))] struct Body<T>(T);\n"
        "fn h(user: Body<NewUser>) {}",
        "json",
    ),
}


@pytest.mark.parametrize(("handler", "encoding"), BODIES.values(), ids=BODIES)
def test_bodies(tmp_path, handler, encoding):
    exchange = exchange_of(tmp_path, handler)
    assert (keys(exchange.body.reads), exchange.encoding, exchange.query) == ({"name"}, encoding, None)


def test_several_extractors_share_the_query(tmp_path):
    query = exchange_of(tmp_path, "fn h(a: Query<Paging>, b: Query<NewUser>) {}").query
    (record,) = normalize(query.reads).shapes(Object)
    assert (set(record.fields), record.extra) == ({"page", "name"}, None)


def test_the_query_stays_open_beside_the_raw_one(tmp_path):
    query = exchange_of(tmp_path, "fn h(a: Query<Paging>, b: axum::extract::RawQuery) {}").query
    assert normalize(query.reads).shapes(Object)[0].extra is not None


ERASED = """struct Reply { json: serde_json::Value, status: StatusCode }
impl Reply {
    fn of<T>(value: T, status: StatusCode) -> Self {
        Self { json: serde_json::to_value(value).unwrap(), status }
    }
}
impl IntoResponse for Reply { fn into_response(self) -> Response { Json(self.json).into_response() } }
"""
RESPONSES = {
    "the signature": ("fn h() -> Result<(StatusCode, Json<Vec<User>>), E> { todo!() }", [{"id"}], 200),
    "a tuple": ("fn h() -> impl IntoResponse { (StatusCode::CREATED, Json(User { id: 1 })) }", {"id"}, 201),
    "errors are left out": (
        """fn h() -> Response { match load() {
            Ok(Some(user)) => Json(user).into_response(),
            Ok(None) => (StatusCode::NOT_FOUND, Json(json!({"error": "no"}))).into_response(),
            Err(error) => error.into_response(),
        } }""",
        {"id"},
        200,
    ),
    "json!": ('fn h() -> Json<serde_json::Value> { Json(json!({"a": 1, "b": f(1, 2)})) }', {"a", "b"}, 200),
    "a struct of the handler": (
        "fn h() -> impl IntoResponse { #[derive(Serialize)] struct Own { own: u8 } Json(Own { own: 1 }) }",
        {"own"},
        200,
    ),
    "a list that is collected": (
        "fn h() -> Response { let v: Vec<_> = ids.iter().map(|id| User { id }).collect(); Json(v) }",
        [{"id"}],
        200,
    ),
    "a service behind a trait": (
        """use std::sync::Arc; trait Users { async fn one(&self) -> Result<User, E>; }
        struct App { users: Arc<dyn Users + Send> }
        fn h(State(app): State<App>) -> Result<impl IntoResponse, E> { Ok(Json(app.users.one().await?)) }""",
        {"id"},
        200,
    ),
    "the json! of axum-extra": ('fn h() -> Result<ErasedJson, E> { Ok(json!({"ok": true})) }', {"ok"}, 200),
    "rows of sqlx": (
        'fn h() -> impl IntoResponse { Json(sqlx::query_as!(User, "…").fetch_all(db).await.unwrap()) }',
        [{"id"}],
        200,
    ),
    "a response type of the checkout": (
        ERASED
        + """fn h() -> Result<Reply, E> {
            let Some(user) = load()? else { return Ok(Reply::of(json!({"error": 1}), StatusCode::GONE)) };
            Ok(Reply::of(user, StatusCode::ACCEPTED))
        }""",
        {"id"},
        202,
    ),
}


@pytest.mark.parametrize(("handler", "expected", "status"), RESPONSES.values(), ids=RESPONSES)
def test_responses(tmp_path, handler, expected, status):
    exchange = exchange_of(tmp_path, handler)
    assert (keys(exchange.response.writes), exchange.status) == (expected, status)


def test_an_envelope_takes_the_type_of_what_it_is_given(tmp_path):
    handler = """#[derive(Serialize)] struct Page<T> { items: Vec<T> }
    impl<T> Page<T> { fn new(items: Vec<T>) -> Self { Self { items } } }
    impl<T> IntoResponse for Page<T> { fn into_response(self) -> Response { Json(self).into_response() } }
    fn all() -> Vec<User> { todo!() }
    fn h() -> impl IntoResponse { Page::new(all()) }"""
    (page,) = normalize(exchange_of(tmp_path, handler).response.writes).shapes(Object)
    assert keys(page.fields["items"].shape) == [{"id"}]


def test_one_way_that_is_not_understood_leaves_the_response_unknown(tmp_path):
    handler = (
        "fn h() -> Response { if old() { return proxy::forward(); } Json(User { id: 1 }).into_response() }"
    )
    assert exchange_of(tmp_path, handler).response is None
