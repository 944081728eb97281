"""FastAPI, and the routes and mounts of Starlette beneath it."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.fastapi.routers import FastApi, FastApiRouting
from contractlint.project.checkout import Project


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    framework = FastApi()
    routing = FastApiRouting(project, framework, paths)
    routing.follow(starts)
    framework.note_unread_routers(routing)
    return routing.endpoints(())
