"""The files that `import.meta.glob` loads."""

from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.project.checkout import Project
from contractlint.project.globs import exact_matcher, fixed_start, is_exception, starting_at
from contractlint.project.paths import parent

_NO_FILE = "no such file"


def globbed(project: Project, importer: str, patterns: list[str]) -> list[Target]:
    """A pattern under an unknown alias is missing, while one that matches nothing loads nothing."""
    found: set[str] = set()
    for pattern in sorted(patterns, key=is_exception):
        if pattern.startswith("!**"):
            found = {path for path in found if not exact_matcher(pattern[1:])(path)}
            continue
        glob = _from_root(project, importer, pattern.removeprefix("!"))
        if glob is None:
            return [Target("missing", "", pattern)]
        start, matches = fixed_start(glob), exact_matcher(glob)
        paths = {path for path in project.all_files if path.startswith(start) and matches(path)}
        found = found - paths if is_exception(pattern) else found | paths
    return [Target("file", path) for path in sorted(found - {importer})]


def _from_root(project: Project, importer: str, pattern: str) -> str | None:
    resolver = project.service(TypeScriptResolver)
    if pattern.startswith("."):
        return starting_at(parent(importer), pattern)
    if pattern.startswith(("/", "**")):
        levels = resolver.around(parent(importer)).chain
        return starting_at(next((level.folder for level in levels if level.package), ""), pattern.lstrip("/"))
    # An alias shows its folder by where it would look for a file.
    folder = parent(pattern[: len(fixed_start(pattern)) + 1])
    place = resolver.resolve(importer, f"{folder}/{_NO_FILE}").path
    return starting_at(parent(place), pattern[len(folder) + 1 :]) if place.endswith(_NO_FILE) else None
