"""Flask and Quart, with the resources of Flask-RESTful and Flask-RESTX."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.flask.routers import Flask
from contractlint.endpoints.servers.python_handlers.decorators import DecoratorRouting
from contractlint.project.checkout import Project


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return DecoratorRouting(project, Flask(), paths).endpoints(starts)
