"""Routes that are files: which packages have them, what a file exports, and which folder code names."""

import posixpath
from collections.abc import Iterator, Sequence

from contractlint.core.errors import InputError
from contractlint.core.source import Source, Span
from contractlint.endpoints.model import Gap
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.queries import is_from, only, spellings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Closure, Origin, Record, Result, alternatives
from contractlint.languages.manifests import Manifests, table
from contractlint.languages.table import language_of, open_module
from contractlint.project.checkout import Project
from contractlint.project.paths import child, parent, upward


def is_script(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.name == "typescript"


def package_using(project: Project, path: str, framework: str) -> str | None:
    """The folder of the package that a file is in, if its manifest lists the framework."""
    for folder in upward(parent(path)):
        if project.is_file(manifest := child(folder, "package.json")):
            contents = project.service(Manifests).read(manifest)
            sections = ("dependencies", "devDependencies", "peerDependencies")
            return folder if any(framework in table(contents, section) for section in sections) else None
    return None


def configured(tracer: Tracer, folder: str, stem: str) -> Origin | None:
    """The settings that a configuration file exports, from inside the plugins that wrap them."""
    names = (name for name in tracer.project.list_dir(folder) if name.rpartition(".")[0] == stem)
    path = next(filter(is_script, (child(folder, name) for name in names)), None)
    return _settings(exported(tracer, path, "default"), 0) if path else None


def _settings(origin: Origin | None, depth: int) -> Origin | None:
    for found in alternatives(origin) if depth < 8 else ():
        inner: Origin | None = None
        if isinstance(found, Record):
            return found
        if isinstance(found, Closure):
            inner = result_of(found, None, found.frame)
        elif isinstance(found, Result):
            inner = found.site.argument(0)
        if settings := _settings(inner, depth + 1):
            return settings
    return None


def unreadable(project: Project, path: str, prefix: str) -> Iterator[Gap]:
    """A gap, if the file cannot be opened."""
    try:
        open_module(project, path).outline()
    except InputError as error:
        yield Gap(error.span or Source(path, "").span(0, 0), error.message, prefix)


def registration(project: Project, path: str, name: str) -> Span:
    """Where a file exports a name."""
    module = open_module(project, path)
    declared = (definition.span for definition in module.outline() if definition.name == name)
    start = max(module.source.text.find(name), 0)
    return next(declared, module.source.span(start, start + len(name)))


def exported(tracer: Tracer, path: str, name: str) -> Origin | None:
    try:
        module = open_module(tracer.project, path)
        target = module.member(name) if name == "default" or _may_export(module.source.text, name) else None
    except InputError:
        return None
    return tracer.origin_of(target, module.source.span(0, 0)) if target else None


def _may_export(text: str, name: str) -> bool:
    return name in text or "export *" in text


def folder_named(project: Project, given: Origin) -> str | None:
    """The folder that `join(__dirname, "routes")` and its kin name, if it is in the checkout."""
    place = _place(given)
    folder = posixpath.normpath(place) if place else None
    # The file's own folder is also what a value that is not known comes to.
    is_found = folder not in (None, parent(given.span.source.path))
    return folder if is_found and any(path.startswith(f"{folder}/") for path in project.files) else None


def _place(given: Origin) -> str | None:
    """The path that a value names. Each step starts at the file that it is written in."""
    start, *steps = spellings(given)[0] or ("",)
    if isinstance(start, str):
        return _below(parent(given.span.source.path) or ".", [start, *steps])
    return _below(_start(only(start) or start), steps)


def _start(origin: Origin) -> str | None:
    """What is not known is taken for the folder of the file itself."""
    file = origin.span.source.path
    if is_from(origin, "__filename") or origin.span.text in ("import.meta.url", "import.meta.filename"):
        return file
    if isinstance(origin, Attribute) and origin.name in ("pathname", "href"):
        return _place(origin.owner)
    if not isinstance(origin, Result) or not origin.site.positional:
        return parent(file) or "."
    first, *others = origin.site.positional
    match callee_name(origin.site.form):
        case "join" | "resolve":
            # The `join` of desm takes the URL of a file in place of its folder.
            up = [".."] if is_from(origin.site.callee, "desm.join") else []
            return _below(_place(first), [*up, *(part for step in others for part in spellings(step)[0])])
        case "dirname":
            return _below(_place(first), [".."])
        case "URL" if others:
            return _below(_place(others[0]), ["..", *spellings(first)[0]])
        case "fileURLToPath" | "normalize":
            return _place(first)
    return parent(file) or "."


def _below(start: str | None, steps: Sequence[str | Origin]) -> str | None:
    known = [step for step in steps if isinstance(step, str)]
    return "/".join([start, *known]) if start and len(known) == len(steps) else None
