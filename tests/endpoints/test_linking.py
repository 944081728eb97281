"""Which endpoint a call reaches, or why it reaches none."""

import pytest

from contractlint.core.source import Source
from contractlint.endpoints.diagnosis import Diagnosis
from contractlint.endpoints.linking import Linker, Surroundings
from contractlint.endpoints.model import Call, Endpoint, Gap
from contractlint.endpoints.proxies import rewrites_of
from contractlint.endpoints.scope import Scope
from contractlint.project.checkout import Project
from tests.support import write_files

SERVER = Source("api/app.py", "").span()


def endpoint(route, **options):
    return Endpoint(*route.split(), options.pop("span", SERVER), "test", **options)


def call(route, file="web/app.ts", **options):
    return Call(*route.split(), Source(file, "").span(), "test", **options)


def link(endpoints, calls, gaps=(), **surroundings):
    endpoints = [endpoint(one) if isinstance(one, str) else one for one in endpoints]
    linker = Linker(endpoints, Surroundings(lambda path: path.partition("/")[0], **surroundings))
    links = linker.link([call(one) if isinstance(one, str) else one for one in calls])
    Diagnosis(linker, links, gaps, lacks_submodule=False).run()
    return links


def outcomes(*arguments, **options):
    return [one.endpoint.path if one.endpoint else one.outcome for one in link(*arguments, **options)]


@pytest.mark.parametrize(
    ("called", "reached"),
    [
        ("GET /users/me", "/users/me"),
        ("GET /users/me/", "/users/me"),
        ("HEAD /users/me", "/users/me"),
        ("GET /users/{}", "/users/{id}"),
        ("GET /users/7", "/users/{id}"),
        ("GET /users{}", "/users"),
        ("GET /reports/{}.csv", "/reports/{name}.csv"),
        ("GET /files/a/{}/c", "/files/{*path}"),
        ("GET /reports/{}.pdf", "missing"),
        ("DELETE /users/{}", "missing"),
        ("GET /nowhere", "missing"),
        ("GET /locales/en.json", "outside"),
    ],
)
def test_paths(called, reached):
    routes = ["/users", "/users/{id}", "/users/me", "/reports/{name}.csv", "/files/{*path}", "/{*page}"]
    assert outcomes([f"GET {route}" for route in routes], [called]) == [reached]


def test_a_parameter_does_not_swallow_a_renamed_sibling():
    (found,) = link(["GET /users/{id}", "GET /users/self"], ["GET /users/me"])
    assert (found.outcome, found.nearest.path) == ("missing", "/users/self")


WORKING = [f"GET /api/shelf{number}/books" for number in range(8)]
ENTERPRISE = [f"GET /api/audit/log{number}" for number in range(40)]


@pytest.mark.parametrize(
    ("called", "meant"),
    [
        ("PUT /api/loans/{}/renew", "/api/loans/{id}/renew"),
        ("POST /api/loans/{}/renw", "/api/loans/{id}/renew"),
        ("POST /loans/{}/renew", "/api/loans/{id}/renew"),
        ("POST /api/api/loans/{}/renew", "/api/loans/{id}/renew"),
        ("GET /shelf1/books", "/api/shelf1/books"),
        ("GET /api/shelf1/book", None),
        ("GET /health", None),
        ("POST /api/loans/{}/waive/all", None),
    ],
)
def test_a_slip_is_not_left_to_an_absent_server(called, meant):
    routes = [*WORKING, "POST /api/loans/{id}/renew", "GET /api/health"]
    found = link(routes, [*WORKING, *ENTERPRISE, called])[-1]
    assert (found.nearest.path if found.is_slip else None) == meant
    assert found.outcome == "missing" or not meant


@pytest.mark.parametrize(
    ("called", "outcome"),
    [
        ("DELETE /loans/overdue", "missing"),
        ("DELETE /loans/overdeu", "missing"),
        ("DELETE /loans/latest", "/loans/{id}"),
        ("PUT /loans/{}", "missing"),
    ],
)
def test_a_wrong_method_is_not_hidden_by_a_route_beside_it(called, outcome):
    routes = ["DELETE /loans/{id}", "PATCH /loans/{id}", "POST /loans/overdue", "PUT /loans/order"]
    assert outcomes(routes, ["PUT /loans/order", called])[-1] == outcome


def test_a_hole_may_name_a_route_that_has_no_other_call():
    assert outcomes(["PATCH /loans/{id}", "PUT /loans/order"], ["PUT /loans/{}"]) == ["/loans/order"]


@pytest.mark.parametrize(
    ("called", "file", "outcome"),
    [
        ("GET /v2/bookcovers", "api/sync.py", "missing"),
        ("GET /v2/book-cover", "api/sync.py", "outside"),
        ("PUT /branch/loans/{}/renew", "cli/main.py", "missing"),
        ("POST /public/loans/{}/renew", "cli/main.py", "outside"),
        ("PUT /branch/loans/{}/renew", "api/sync.py", "outside"),
    ],
)
def test_a_lone_call_that_is_very_close_to_a_route_shows_its_server(called, file, outcome):
    routes = ["GET /users", "GET /v2/book-covers", "POST /branch/loans/{id}/renew", "GET /v2/book-list"]
    found = link(routes, ["GET /users", call(called, file, has_open_base=True, base_name="URL")])[-1]
    assert (found.outcome if found.is_base_proven else "outside") == outcome


def test_a_setting_is_one_server_with_a_default_and_without():
    setting = {"has_open_base": True, "base_name": "env.API"}
    calls = [call("GET /users", host="http://localhost:80", **setting), call("POST /login", **setting)]
    assert outcomes(["GET /users"], calls) == ["/users", "missing"]


def test_routes_that_moved_further_down_are_one_cause():
    ends = ["GET {}", "POST {}", "PUT {}/{{}}", "DELETE {}/{{}}"]
    routes = ["GET /desk/hours", *(end.format("/desk/loans") for end in ends)]
    links = link(routes, ["GET /desk/hours", *(end.format("/desk") for end in ends)])
    assert {(one.outcome, one.cause) for one in links[1:]} == {("missing", "/desk")}


@pytest.mark.parametrize(("base_name", "outcome"), [("SERVER", "missing"), ("", "outside")])
def test_a_default_host_is_this_server_if_many_of_its_routes_fit(base_name, outcome):
    routes = [*WORKING, "GET /api/shelf0/size", "GET /api/shelf1/size", "GET /api/shelf2/size"]
    calls = [call(route, host="https://app.example", base_name=base_name) for route in routes]
    assert outcomes(WORKING, calls)[-1] == outcome


@pytest.mark.parametrize(
    ("path", "outcome"),
    [("/api{}/share", "unknown"), ("/{}api/share", "unknown"), ("/api/{}-log/share", "missing")],
)
def test_a_hole_beside_a_whole_word_may_hold_further_segments(path, outcome):
    assert outcomes(["GET /api/users"], ["GET /api/users", f"GET {path}"])[-1] == outcome


def test_an_open_base_is_the_one_that_fits_most_calls():
    routes = ["GET /api/v2/tags", "GET /api/v2/users", "GET /api/v1/users", "GET /api/v1/teams"]
    calls = [call(f"GET /{name}", has_open_base=True) for name in ("users", "tags")]
    assert outcomes(routes, calls) == ["/api/v2/users", "/api/v2/tags"]
    assert outcomes(routes, calls, base="/api/v1") == ["/api/v1/users", "missing"]


def test_a_stated_base_is_never_overridden_and_a_wrong_one_is_one_cause():
    names = ["users", "tags", "teams", "posts", "roles"]
    links = link([f"GET /api/{name}" for name in names], [f"GET /{name}" for name in names], base="/api")
    assert {(one.outcome, one.cause) for one in links} == {("missing", "/")}


@pytest.mark.parametrize(
    ("host", "reached"),
    [("http://localhost:8000", "/users"), ("http://backend", "/users"), ("https://x.example", "outside")],
)
def test_hosts(host, reached):
    assert outcomes(["GET /users"], [call("GET /users", host=host)]) == [reached]


def test_a_base_under_which_nothing_links_is_another_server():
    calls = ["GET /users", call("POST /v1/charges", has_open_base=True, base_name="PAYMENTS")]
    assert outcomes(["GET /users"], calls) == ["/users", "outside"]


def test_a_server_is_not_taken_to_call_itself():
    calls = ["GET /api/models", call("GET /models", "api/providers.py", has_open_base=True)]
    assert outcomes(["GET /api/models"], calls) == ["/api/models", "outside"]


def test_a_forwarding_handler_reaches_the_server_behind_it():
    proxy = endpoint("GET /api/users", span=Source("web/route.ts", "").span())
    backend = endpoint("GET /api/users")
    links = link(
        [proxy, backend], ["GET /api/users", call("GET /api/users", "web/route.ts", has_open_base=True)]
    )
    assert [one.endpoint for one in links] == [proxy, backend]


def test_a_router_that_nothing_mounts():
    loose = endpoint("GET /tags/{id}", is_mounted=False)
    assert outcomes([loose], ["GET /api/tags/{}"]) == ["/tags/{id}"]
    assert outcomes([loose, "GET /api/users"], ["GET /api/tags/{}"]) == ["missing"]
    others = [endpoint(f"GET /part{number}", is_mounted=False) for number in range(20)]
    assert outcomes([loose, *others, "GET /api/users"], ["GET /api/tags/{}"]) == ["/tags/{id}"]


def test_a_gap_covers_only_its_prefix():
    gaps = [Gap(SERVER, "not known", "/plugins"), Gap(SERVER, "a library", "/admin", is_third_party=True)]
    calls = ["GET /plugins/a", "GET /admin/login", "GET /tags"]
    assert outcomes(["GET /users"], calls, gaps) == ["hidden", "outside", "missing"]


def test_an_absent_server_leaves_a_real_mistake_visible():
    own = [f"GET /users/{name}" for name in ("a", "b", "c")]
    absent = [call(f"GET /billing/{name}", "web/ee/billing.ts") for name in "abcd"]
    assert outcomes(own, [*own, "GET /users/d", *absent])[3:] == ["missing", *["absent"] * 4]


def test_a_prefix_that_the_development_proxy_strips(tmp_path):
    config = "export default { server: { proxy: { '/api': { rewrite: (p) => p.replace(/^\\/api/, '') } } } };"
    project = Project(str(write_files(tmp_path, {"web/vite.config.ts": config})))
    stripping = {"rewrites": lambda package: rewrites_of(project, package)}
    assert outcomes(["GET /users"], ["GET /api/users"], **stripping) == ["/users"]
    assert outcomes(["GET /users"], ["GET /api/users"]) == ["missing"]


def test_what_counts_as_the_product(tmp_path):
    product = [
        "scripts/sync.py",
        "src/app/api/test/route.ts",
        "src/features/vendor/api.ts",
        "src/integration/a.ts",
    ]
    others = ["e2e/a.ts", "src/a.stories.tsx", "src/a.test.ts", "src/mocks/a.ts", "test/a.go", "vendor/a.go"]
    scope = Scope(Project(str(write_files(tmp_path, dict.fromkeys(product + others, "")))))
    assert scope.files(["**"]) == product
    assert scope.files(["e2e/**"]) == ["e2e/a.ts"]
    assert scope.files(["src/**", "!src/app/**"]) == product[2:]


def test_a_route_that_takes_any_word_does_not_show_whose_base_it_is():
    calls = ["GET /api/books", call("GET /api/v2", "jobs/stats.ts", has_open_base=True)]
    assert outcomes(["GET /api/books", "GET /api/{name}"], calls) == ["/api/books", "outside"]


def test_a_hole_beside_many_actions_may_name_one_of_them():
    actions = [f"POST /reports/kind{number}" for number in range(6)]
    assert link(["POST /reports/{id}", *actions], ["POST /reports/{}"])[0].why
    assert not link(["POST /reports/{id}", *actions[:2]], ["POST /reports/{}"])[0].why


SHELVES = ("loans", "holds", "fines", "books", "rooms", "desks", "cards", "notes")


@pytest.mark.parametrize(("count", "outcome"), [(8, "linked"), (3, "outside")])
def test_a_host_stands_for_a_prefix_only_if_many_routes_fit_under_it(count, outcome):
    calls = [call(f"GET /{name}", host="https://api.library.org") for name in SHELVES[:count]]
    assert {one.outcome for one in link([f"GET /api/{name}" for name in SHELVES], calls)} == {outcome}


def test_a_lone_word_that_fits_gives_no_base_to_the_paths_beside_it():
    routes = ("GET /session", "GET /models", "GET /session/{}/messages")
    others = [call(route, has_open_base=True, base_name="agent") for route in routes]
    links = link(["GET /auth/session", "GET /loans"], [*others, "GET /loans"])
    assert [one.outcome for one in links] == ["outside", "outside", "outside", "linked"]


def test_one_of_several_bases_may_be_served_elsewhere():
    served = [call(f"GET /api/{name}", f"web/{name}.ts") for name in SHELVES]
    others = [Call("GET", one.path.replace("/api", "/paid"), one.span, "test") for one in served]
    links = link([f"GET /{base}/{name}" for base in ("api", "admin") for name in SHELVES], served + others)
    assert [one.outcome for one in links] == ["linked"] * 8 + ["absent"] * 8


def test_the_words_after_a_parameter_of_many_segments_choose_the_endpoint():
    routes = ["GET /files/{*name}", "GET /files/{*name}/logs", "POST /files/{*name}/copy"]
    calls = ["GET /files/a/b", "GET /files/{}/logs", "POST /files/a/b/copy", "POST /files/a/move"]
    reached = [one.endpoint and one.endpoint.path for one in link(routes, calls)]
    assert reached == ["/files/{*name}", "/files/{*name}/logs", "/files/{*name}/copy", None]
