"""Flask and Quart, with the resources of Flask-RESTful and Flask-RESTX."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.flask.routers import Flask
from contractlint.endpoints.servers.routing import Routing
from contractlint.project.checkout import Project


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return Routing(project, Flask(), paths).endpoints(starts)
