"""How much of a repository the readers understand.

    python benchmarks/read_rate.py DIR [--suffix .ts --suffix .tsx] [--exported] [--list CLASS]
    python benchmarks/read_rate.py DIR --go-tags | --environment | --tools | --graphql

Every symbol that a reader lists is read and walked to its leaves, and falls in one class:

    whole        a type or a schema that is understood in every part
    narrowed     the same, but for custom code that may refuse more, and that a check reports as a warning
    partial      one with a part that is not understood, or a type that could not be read at all
    not-json     one that holds a function, a method, a `Map` or the like, and so does not describe JSON data
    generic      one whose only gaps are its own type parameters, so that it describes nothing by itself
    other        a function, a list or a plain constant
    unknown      a value that could not be read, so that it cannot be told whether it is a schema
    crash        an exception other than the readers' own errors

The share is that of whole and narrowed among those and partial. A type that is partial may well not be JSON
either, as when it names a third-party class; it counts against the share all the same.

Most types of a GraphQL schema reach most others, so `--graphql` also gives the share by each type's own
fields. There a field that names another type is read if that name is resolved, and one that names a scalar
only if the scalar is understood.
"""

import argparse
import re
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span, excerpt
from contractlint.endpoints.scope import Scope
from contractlint.endpoints.tools import Tools
from contractlint.languages.table import open_module
from contractlint.notations import table
from contractlint.notations.environment.code import files_with_reads, names_read
from contractlint.notations.environment.names import ANY
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes import model as m
from contractlint.shapes.declarations import Declaration

MAX_PARTS = 200_000
GO_TAG = re.compile(r'\b(yaml|toml|mapstructure):"')
GRAPHQL_SUFFIXES = table.READERS["graphql.reader"]
CODE_SUFFIXES = [
    suffix for name in ("typescript", "python", "rust", "go") for suffix in table.READERS[f"{name}.reader"]
]


def parts_of(root: m.Shape, ends: Container[Span] = ()) -> Iterator[m.Shape]:
    """Breadth first, so that the nearest cause is met first. The types declared at `ends` are not entered."""
    queue, seen = [root], {root}
    for shape in queue:
        yield shape
        if len(queue) > MAX_PARTS:
            yield m.Unknown(root.span, f"it has more than {MAX_PARTS} parts")
            return
        if isinstance(shape, m.Lazy) and shape.span in ends:
            continue
        fresh = [part for part in dict.fromkeys(_inner(shape)) if part and part not in seen]
        seen.update(fresh)
        queue += fresh


def _inner(shape: m.Shape) -> list[m.Shape | None]:
    match shape:
        case m.Lazy():
            return [shape.force()]
        case m.Wrapper():
            return [shape.base]
        case m.Union() | m.Intersection():
            return [*shape.members]
        case m.Array():
            return [shape.items]
        case m.Tuple():
            return [*shape.items, shape.rest]
        case m.Object():
            return [*(field.shape for field in shape.fields.values()), shape.extra, shape.keys]
    return []


def classify(project: Project, reference: Reference, ends: Container[Span] = ()) -> tuple[str, str]:
    """The class, and the cause."""
    try:
        declaration = table.read(project, reference).declaration
    except InputError as error:
        return "unknown", f"{error.message} @ {error.span!r}"
    if declaration.notation.kind in ("validator", "values"):
        return "other", ""
    return classify_declaration(declaration, ends)


def classify_declaration(declaration: Declaration, ends: Container[Span] = ()) -> tuple[str, str]:
    gaps, is_narrowed = [], False
    for part in parts_of(declaration.reads, ends):
        is_narrowed |= isinstance(part, m.Unchecked) and part.kind == "refinement"
        if isinstance(part, m.Foreign) and not isinstance(part.wire, m.String):
            return "not-json", part.name
        if isinstance(part, m.Unknown):
            gaps.append(part)
    real = [gap for gap in gaps if "type parameter" not in gap.reason]
    if not gaps:
        return "narrowed" if is_narrowed else "whole", declaration.notation.name
    return "partial" if real else "generic", f"{(real or gaps)[0].reason} @ {(real or gaps)[0].span!r}"


def is_exported(project: Project, path: str, symbol: str) -> bool:
    if not path.endswith(table.READERS["typescript.reader"]):
        return not symbol.startswith("_")
    from contractlint.languages.typescript.modules import module
    from contractlint.languages.typescript.statements import Alias

    exported = module(project, path).index.exported
    name = symbol.partition(".")[0]
    return name in exported or any(isinstance(e, Alias) and e.names == (name,) for e in exported.values())


def references(project: Project, path: str, options: argparse.Namespace) -> list[Reference]:
    if options.go_tags:
        has_tags = not path.endswith("_test.go") and GO_TAG.search(project.source(path).text)
        outline = open_module(project, path).outline() if has_tags else ()
        tags = ((found.name, GO_TAG.search(found.extent.text)) for found in outline if found.kind == "class")
        return [Reference(path, name, tag[1]) for name, tag in tags if tag]
    symbols = table.reader_for(path).symbols(project, path)
    return [
        Reference(path, name) for name in symbols if not options.exported or is_exported(project, path, name)
    ]


def survey(
    project: Project, options: argparse.Namespace, ends: Container[Span] = ()
) -> dict[str, list[tuple[str, str]]]:
    classes = defaultdict(list)
    suffixes = (".go",) if options.go_tags else tuple(options.suffix or CODE_SUFFIXES)
    for path in (path for path in project.files if path.endswith(suffixes)):
        try:
            listed = references(project, path, options)
        except InputError as error:
            classes["unknown"].append((path, error.message))
            continue
        for reference in listed:
            try:
                kind, cause = classify(project, reference, ends)
            except Exception:
                kind, cause = "crash", " ".join(traceback.format_exc(limit=-1).split()[4:])
            classes[kind].append((f"{path}#{reference.fragment}", cause))
    return classes


def graphql_types(project: Project) -> set[Span]:
    """The names of all but the scalars, where they are declared."""
    from contractlint.notations.graphql.schema import Schema

    found = set()
    for path in (path for path in project.all_files if path.endswith(GRAPHQL_SUFFIXES)):
        with suppress(InputError):
            found |= {part.span() for part in project.service(Schema).parts_in(path) if part.kind != "scalar"}
    return found


def survey_environment(project: Project) -> dict[str, list[tuple[str, str]]]:
    """A place that names a variable is whole if the name is known. A read that is missed is not counted."""
    classes, paths = defaultdict(list), dict.fromkeys(project.service(Scope).files(["**"]))
    is_known: dict[Span, bool] = {}
    for path in files_with_reads(project, paths):
        try:
            for name in names_read(project, path, paths):
                is_known[name.span] = is_known.get(name.span, True) and ANY not in name.text
        except InputError as error:
            classes["unknown"].append((path, error.message))
    for span, known in is_known.items():
        cause = "" if known else f"it is known only at run time @ {excerpt(span)}"
        classes["whole" if known else "partial"].append((repr(span), cause))
    return classes


def survey_tools(project: Project) -> dict[str, list[tuple[str, str]]]:
    """A name or a list of tools that cannot be read counts as one partial tool."""
    classes, tools = defaultdict(list), Tools(project, project.service(Scope).files(["**"]))
    classes["partial"] += [(repr(gap.span), gap.reason) for gap in tools.gaps]
    for tool in tools.all:
        body = tool.exchange.body
        kind, cause = classify_declaration(body) if body else ("partial", "its schema is not known")
        classes[kind].append((f"{tool.span!r} {tool.path}", cause))
    return classes


def share(classes: dict[str, list[tuple[str, str]]]) -> str:
    warned = len(classes["narrowed"])
    whole = len(classes["whole"]) + warned
    total = whole + len(classes["partial"])
    return f"{whole} of {total}, {whole / max(total, 1):.1%}; {warned} with a warning"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--suffix", action="append", help="default: those of all code")
    parser.add_argument("--exported", action="store_true", help="leave out what a file keeps to itself")
    parser.add_argument("--go-tags", action="store_true", help="structs with yaml, toml or mapstructure tags")
    parser.add_argument("--environment", action="store_true", help="reads of environment variables")
    parser.add_argument("--tools", action="store_true", help="the arguments of MCP tools")
    parser.add_argument("--graphql", action="store_true", help="GraphQL types, also by their own fields")
    parser.add_argument("--list", action="append", default=[], metavar="CLASS", help="print its symbols")
    options = parser.parse_args()
    project = Project(options.folder)
    if options.graphql:
        options.suffix = GRAPHQL_SUFFIXES
    if options.environment or options.tools:
        classes = survey_tools(project) if options.tools else survey_environment(project)
    else:
        classes = survey(project, options)
    for kind in options.list:
        for name, cause in classes[kind]:
            print(kind, name, cause, sep="\t")
    for kind in ("whole", "narrowed", "partial", "not-json", "generic", "other", "unknown", "crash"):
        print(f"{len(classes[kind]):6} {kind}")
        causes = Counter(
            re.sub(r"`[^`]*`", "…", cause.partition(" @ ")[0]) for _, cause in classes[kind] if cause
        )
        for cause, count in causes.most_common(10 if kind in ("whole", "partial", "crash") else 3):
            print(f"{count:14} {cause}")
    if options.graphql:
        print(f"by their own fields: {share(survey(project, options, graphql_types(project)))}")
    print(f"read whole: {share(classes)}; {time.process_time():.0f} s of CPU")
    raise SystemExit(bool(classes["crash"]))


if __name__ == "__main__":
    main()
