"""The app that a file belongs to: its folder, its label and its migrations."""

import posixpath
import re

from contractlint.notations.table import row_for_folder
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward

READER = "databases.django_migrations.reader"


def migrations_of(project: Project, path: str) -> str | None:
    """The folder of migrations of the app around a file."""
    return _migrations_in(project, _app_around(project, path))


def label_of(project: Project, path: str) -> str:
    """The name of the app's folder, unless its `apps.py` gives another."""
    folder = _app_around(project, path)
    config = child(folder, "apps.py")
    text = project.source(config).text if project.is_file(config) else ""
    label = re.search(r"""^\s+label\s*=\s*["'](\w+)""", text, re.M)
    return label[1] if label else posixpath.basename(folder)


def holds_migrations(project: Project, folder: str) -> bool:
    row = row_for_folder(project, folder)
    return row is not None and row.module == READER


def _app_around(project: Project, path: str) -> str:
    """The nearest folder that is marked as an app, or else the one around `models`."""
    for folder in upward(parent(path)):
        if project.is_file(child(folder, "apps.py")) or _migrations_in(project, folder):
            return folder
    return path.rpartition("/models/")[0] or parent(path)


def _migrations_in(project: Project, app: str) -> str | None:
    """A setting may give the folder another name, such as `db_migrations`."""
    known = project.service(_folders)
    if app not in known:
        names = sorted((name for name in project.list_dir(app) if "migrations" in name), key=len)
        folders = (child(app, name) for name in names)
        known[app] = next((folder for folder in folders if holds_migrations(project, folder)), None)
    return known[app]


def _folders(_: Project) -> dict[str, str | None]:
    return {}
