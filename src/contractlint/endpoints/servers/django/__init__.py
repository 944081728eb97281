"""Django's URL patterns and views, with the routers, viewsets and generic views of REST framework."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.django.urls import UrlReader
from contractlint.project.checkout import Project


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    return UrlReader(project, paths).endpoints(starts)
