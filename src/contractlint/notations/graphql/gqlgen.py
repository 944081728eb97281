"""A custom scalar of a Go server: gqlgen's config binds it to Go code, or else it is a string."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.documents.loading import load_document
from contractlint.documents.nodes import Node
from contractlint.languages.go.packages import Package, Packages
from contractlint.notations.go.marshalers import closure_of
from contractlint.notations.graphql.gqlgen_code import LIBRARY, library_scalar, parsed_by, written_by
from contractlint.notations.graphql.schema import Part, directive_argument
from contractlint.notations.scalar_types import not_evaluated
from contractlint.project.checkout import Project
from contractlint.project.globs import exact_matcher
from contractlint.project.paths import join, parent, upward
from contractlint.shapes.model import Shape

_CONFIG = re.compile(r"(?:^|/)(?:[^/]*gqlgen[^/]*|config)\.ya?ml$")


def bound_scalar(project: Project, name: str, at: Span, parts: list[Part], *, is_input: bool) -> Shape | None:
    """None unless the configs that list its file bind it in one way."""
    found = {
        model: config
        for config in (_configs(project, at.source.path) if parts else ())
        for model in _models(project, config, name, parts)
    }
    if len(found) != 1:
        return None
    model, config = found.popitem()
    path, _, type_name = model.rpartition(".")
    if path == LIBRARY:
        return library_scalar(type_name, at, is_input=is_input)
    package = _package(project, config, path)
    verb = "Unmarshal" if is_input else "Marshal"
    names = (verb + type_name, f"{type_name}.{verb}GQLContext", f"{type_name}.{verb}GQL")
    symbol = next(filter(None, map(package.find, names)), None) if package else None
    function = closure_of(project, symbol) if symbol else None
    if function is None:
        return None
    if not is_input:
        return written_by(function, at)
    shape = parsed_by(function, at)
    return shape and not_evaluated(function.span, shape, f"what else the scalar `{name}` refuses")


def _configs(project: Project, schema: str) -> Iterator[Node]:
    """Their globs start at the folder in which gqlgen is run, which is theirs or one above it."""
    for path in filter(_CONFIG.search, project.all_files):
        # Under another name, it is told by the key that says where the server's code goes.
        if "gqlgen" not in posixpath.basename(path) and "\nexec:" not in project.source(path).text:
            continue
        with suppress(InputError):  # The scalars of a broken config stay unreadable.
            config = load_document(project, path)
            globs = _strings(config.entries.get("schema")) or ["schema.graphql"]
            if any(
                exact_matcher(join(home, glob))(schema) for home in upward(parent(path)) for glob in globs
            ):
                yield config


def _models(project: Project, config: Node, name: str, parts: list[Part]) -> list[str]:
    """The Go types, each after the path of its package. Of several, generated code uses the first."""
    entry = config.entries["models"].entries.get(name) if "models" in config.entries else None
    stated = _strings(entry.entries.get("model") if entry else None)
    if stated or (stated := directive_argument(parts, "goModel")):
        return stated[:1]
    for path in _strings(config.entries.get("autobind")):
        package = _package(project, config, path)
        # A package of another module may have such a type, unless it is gqlgen's own.
        if (
            (package.find(name) or package.find(f"Marshal{name}"))
            if package
            else not path.startswith(LIBRARY)
        ):
            return [f"{path}.{name}"]
    return [f"{LIBRARY}.{name if name in ('Time', 'Map', 'Any', 'Upload', 'Int64') else 'String'}"]


def _package(project: Project, config: Node, path: str) -> Package | None:
    return project.service(Packages).imported_from(parent(config.span.source.path), path)


def _strings(node: Node | None) -> list[str]:
    listed = (node.items or [node]) if node else []
    return [item.content for item in listed if isinstance(item.content, str)]
