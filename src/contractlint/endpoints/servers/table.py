"""The frameworks whose endpoints are read."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.table import language_of, load
from contractlint.project.checkout import Project


class Server(Struct, frozen=True):
    language: str
    signs: tuple[str, ...]
    """A file that imports the framework holds one of these texts. File routes have none."""
    find: str
    """Takes the project, the files that hold a sign, and all files of the language."""
    path_signs: tuple[str, ...] = ("",)
    """The path of some file holds one of these, where the framework is used."""


SERVERS = [
    Server(
        "python", ("fastapi", "starlette", ".include_router("), "contractlint.endpoints.servers.fastapi:find"
    ),
    Server(
        "python",
        ("flask", "quart", ".register_blueprint(", ".add_namespace(", ".add_resource("),
        "contractlint.endpoints.servers.flask:find",
    ),
    Server(
        "python",
        ("django.urls", "django.conf.urls", "rest_framework", "urlpatterns", "ninja"),
        "contractlint.endpoints.servers.django:find",
    ),
    Server("typescript", ("express",), "contractlint.endpoints.servers.express:find"),
    Server("typescript", ("hono",), "contractlint.endpoints.servers.hono:find"),
    Server("typescript", ("fastify",), "contractlint.endpoints.servers.fastify:find"),
    Server("typescript", ("@nestjs/",), "contractlint.endpoints.servers.nest:find"),
    Server("typescript", (), "contractlint.endpoints.servers.nextjs:find", ("route.", "pages/api/")),
    Server("typescript", (), "contractlint.endpoints.servers.sveltekit:find", ("+server.", "+page.server.")),
    Server(
        "go",
        (
            "net/http",
            "go-chi/chi",
            "gin-gonic/gin",
            "labstack/echo",
            "gorilla/mux",
            "gofiber/fiber",
            "danielgtaylor/huma",
            "/beego",
            "/httprouter",
            "/routegroup",
        ),
        "contractlint.endpoints.servers.go.framework:find",
    ),
    Server("rust", ("axum", "Router::new"), "contractlint.endpoints.servers.axum:find"),
    Server("rust", ("tauri",), "contractlint.endpoints.servers.tauri:find"),
]


def find_endpoints(project: Project, paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    by_language: dict[str, list[str]] = {}
    for path in paths:
        if language := language_of(path):
            by_language.setdefault(language.name, []).append(path)
    for server in SERVERS:
        candidates = by_language.get(server.language, [])
        signed = list(paths_mentioning(project, candidates, *server.signs)) if server.signs else candidates
        if any(sign in path for path in signed for sign in server.path_signs):
            yield from load(server.find)(project, signed, candidates)
