"""The environment variables that code reads, in any language."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from contractlint.core.errors import InputError, Unresolved
from contractlint.core.source import Source
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, is_from_under, library_names
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    call_sites,
    frames_around,
    frames_mentioning,
    mentions,
    paths_mentioning,
    subclasses,
    with_inner_frames,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Element,
    Frame,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
    items_of,
    layers,
)
from contractlint.ir.form import Block, Call, ForEach, Form, RecordOf
from contractlint.ir.modules import Module
from contractlint.languages.table import language_of, load, open_module
from contractlint.notations.environment.callbacks import EVERYTHING, runs_from
from contractlint.notations.environment.names import ANY, Name, names_of
from contractlint.notations.environment.settings import BASE_SETTINGS, names_in_class
from contractlint.notations.references import Found
from contractlint.project.checkout import Project
from contractlint.project.search import undecodable
from contractlint.shapes.declarations import VALUE_LIST, Declaration
from contractlint.shapes.model import Object, Shape, Union, Unknown, unknown
from contractlint.shapes.normal import normalize

_ENVIRONMENT = re.compile(
    r"(?:node:|globalThis\.)?process\.env|Bun\.env|NodeJS\.ProcessEnv\(\)"
    r"|\$env/dynamic/\w+\.env|\$env/static/\w+|os\.environ(?:\.copy\(\))?"
)
"""The library names of the whole environment, whose members are variables."""
_GETTER = re.compile(
    r"os\.(?:getenv|environ\.(?:get|pop|setdefault)|Getenv|LookupEnv)|syscall\.Getenv|Deno\.env\.(?:get|has)"
    r"|(?:std\.env|dotenvy?)\.var(?:_os)?|(?:std\.)?(?:option_)?env!"
    r"|decouple\.config|starlette\.config\.Config\(\)(?:\.get)?"
    r"|(?:environs?\.(?:FileAware)?Env\(\)|environs\.env)(?:\.(?!read_env|prefixed|seal|dump)\w+)?"
    r"|@nestjs/config\.ConfigService\(\)\.get(?:OrThrow)?|env-var\.get|github\.com/urfave/cli[/v\d]*\.EnvVars"
)
"""Each takes the name of a variable."""
_PLAIN_GETTERS = ("os.getenv", "os.environ.get", "os.Getenv", "os.LookupEnv", "std.env.var", "std.env.var_os")
"""These are also passed as values, so that a test can pass another."""
_GETTER_WORD = re.compile(r"\w*[eE]nv\w*|get|var|var_os")
_READS_ANY = re.compile(
    r"os\.(?:Environ|environ\.(?:items|keys))|std\.env\.vars(?:_os)?|Deno\.env\.toObject"
    r"|envy\.\w+|config\.Environment\.\w+|figment\.providers\.Env\.\w+"
    r"|github\.com/spf13/viper[\w.()]*\.(?:AutomaticEnv|BindEnv)|github\.com/knadh/koanf/providers/env.*"
    r"|github\.com/kelseyhightower/envconfig\.(?:Must)?Process"
)
_TAGS_WITH_OPTIONS = re.compile(r"github\.com/caarlos0/env\.\w+WithOptions")
_RENAMING_OPTIONS = ("Prefix", "TagName", "PrefixTagName", "UseFieldNameByDefault")
_T3_ENV = re.compile(r"@t3-oss/env-\w+\.createEnv")
_SIGNS = ("env", "Env", "decouple", "BaseSettings", "starlette.config", "ConfigService")
_CODE = re.compile(
    r"\b_?env(?:y|config|Prefix)?\b|[eE]nviron\b|[gG]etenv|Env(?:Vars)?\b|Environment::|\bvar(?:s|_os)?\("
)
_LIBRARY_CODE = re.compile(
    r"\$env/|decouple|environs?\.Env|import Env|starlette\.config|ConfigService|env-var"
    r"|[=|?]\s*(?:process\.env|import\.meta\.env|Bun\.env|os\.environ(?:\.copy\(\))?)(?![\w.\[?!])"
    r"|\.\.\.process\.env\b(?!\.)|\b(?:env|environ|getenv|var|var_os) as \w|\benv: *\w+ *\} *= *process\b"
    r"|= *os\.(?:[gG]etenv|LookupEnv)\b(?!\()"
    r"|\bdict\(os\.environ\b|\*\*os\.environ\b|\.assign\([^)]*process\.env\b(?!\.)"
)
"""In a file with such a library, or another name for the environment, a read may have any spelling."""


def read_code(project: Project, glob: str, paths: Sequence[str]) -> Found:
    names: list[Name] = []
    unread = undecodable(project, [path for path in paths if language_of(path)])
    broken: list[Shape] = [unknown(error, Source(path, "").span()) for path, error in unread]
    within = frozenset(paths)
    for path in files_with_reads(project, paths):
        try:
            found = names_read(project, path, within)
            names += found
            broken += _hidden_by_damage(open_module(project, path), found)
        except InputError as error:
            broken.append(unknown(error, Source(path, "").span()))
    if not names and not broken:
        raise Unresolved(f"no code in {glob} reads an environment variable")
    span = (names or broken)[0].span
    reads, writes = (Union(span, (*(name.shape(side) for name in names), *broken)) for side in (False, True))
    title = "the code" if glob == "**" else f"the code in {glob}"
    return Found(Declaration(title, span, VALUE_LIST, reads, writes))


def _hidden_by_damage(module: Module, found: list[Name]) -> list[Shape]:
    """A syntax error counts only where it lies over what looks like a read, and none was found there."""
    source = module.source
    lines = {source.position(name.span.start)[0] for name in found if name.span.source is source}
    ends = (match.end() for match in _CODE.finditer(source.text))
    damages = (module.syntax_error_over(end) for end in ends if source.position(end)[0] not in lines)
    reason = "a syntax error may hide a read of the environment"
    return [Unknown(damage, reason) for damage in dict.fromkeys(filter(None, damages))]


def files_with_reads(project: Project, paths: Iterable[str]) -> Iterator[str]:
    """Those that may have one."""
    return paths_mentioning(project, filter(language_of, paths), *_SIGNS)


def names_read(project: Project, path: str, within: Container[str]) -> list[Name]:
    """Through a wrapper that this file holds, the names may come from the other files `within`."""
    tracer, module = project.service(Tracer), open_module(project, path)
    pattern = EVERYTHING if _LIBRARY_CODE.search(module.source.text) else _CODE
    frames = _frames(tracer, module, pattern)
    found = [name for frame in frames for name in _in_frame(tracer, frame, pattern)]
    found = [name for name in found if name.text and (not name.caller or name.caller in within)]
    return list(dict.fromkeys([*found, *_in_classes(tracer, module)]))


def _frames(tracer: Tracer, module: Module, pattern: re.Pattern[str]) -> Iterator[Frame]:
    """Also those of decorators and of the defaults of parameters, which run outside any body."""
    outside: list[tuple[Form, Frame | None]] = []
    outside += ((node, None) for node in module.stray_code(lambda span: mentions(span, pattern)))
    for definition in module.outline():
        if definition.kind == "class" and mentions(definition.extent, pattern):
            outside += ((node, None) for node in getattr(definition.form, "decorators", ()))
    for frame in frames_mentioning(tracer, module, pattern):
        yield frame
        if function := frame.closure and frame.closure.form:
            defaults = filter(None, (parameter.default for parameter in function.parameters))
            outside += ((node, frame.parent) for node in (*function.decorators, *defaults))
    for node, parent in outside:
        if mentions(node.span, pattern):
            code = Block(node.span, (node,))
            yield from with_inner_frames(Frame(tracer=tracer, code=code, parent=parent), pattern)


def _in_classes(tracer: Tracer, module: Module) -> Iterator[Name]:
    has_settings = "BaseSettings" in module.source.text
    for definition in module.outline():
        if definition.kind == "class" and (has_settings or mentions(definition.extent, _CODE)):
            named = tracer.origin_of(definition, definition.span)
            if isinstance(named, Class):
                below = subclasses(tracer, named) if is_from(named, *BASE_SETTINGS) else []
                yield from (name for one in (named, *below) for name in names_in_class(one))


def _in_frame(tracer: Tracer, frame: Frame, pattern: re.Pattern[str]) -> Iterator[Name]:
    flow = flow_of(frame.code)
    callees = {call.callee for call in flow.calls}
    lookups = [(read, read.target, read.key) for read in flow.reads if read not in callees]
    tests = [(test, *reversed(test.operands)) for test in flow.operations if test.operator == "in"]
    for node, owner, key in (*lookups, *tests):
        if _is_environment(frame.trace(owner)):
            for turn in frames_around(frame, node):
                yield from names_of(tracer, turn.trace(key))
    for name in flow.names if pattern is EVERYTHING else ():
        imported = (found.rpartition(".") for found in library_names(frame.trace(name)))
        yield from (Name(key, name.span) for source, _, key in imported if source.startswith("$env/static/"))
    for site in call_sites(frame):
        yield from _in_call(tracer, site)
    for run in runs_from(frame, lambda origin: is_from(origin, *_PLAIN_GETTERS), _GETTER_WORD):
        keys = run.arguments.positional if run.arguments else ()
        yield from names_of(tracer, keys[0]) if keys else [Name(ANY, run.span)]


def _in_call(tracer: Tracer, site: Site) -> Iterator[Name]:
    for callee in library_names(site.callee):
        if _GETTER.fullmatch(callee):
            key = site.argument(0, "key")
            yield from names_of(tracer, key) if key else ()
            return
        if _READS_ANY.fullmatch(callee) or (_TAGS_WITH_OPTIONS.fullmatch(callee) and _may_rename(site)):
            yield from () if _is_for_a_child(site) else [Name(ANY, site.span)]
            return
        if callee == "envalid.cleanEnv":
            yield from _keys(site.argument(1))
            return
        if _T3_ENV.fullmatch(callee):
            options = [option for option in alternatives(site.argument(0)) if isinstance(option, Record)]
            groups = (tracer.entry(one, key) for one in options for key in ("server", "client", "shared"))
            yield from (name for group in groups for name in _keys(group))
            return
    arguments = [node for node in site.form.arguments if mentions(node.span, _CODE)]
    if any(_is_environment(site.frame.trace(node)) for node in arguments):
        yield from _given_environment(tracer, site)


def _may_rename(site: Site) -> bool:
    """Whether the options of a library make it read other names than the tags state."""
    match site.form.arguments:
        case [*_, Call(new=True, keywords=RecordOf()) as options]:
            return any(map(site.frame.site(options).keyword, _RENAMING_OPTIONS))
    return True


def _is_for_a_child(site: Site) -> bool:
    """Go's `cmd.Env = append(os.Environ(), …)` hands on what a process inherits anyway, and reads nothing."""

    def holds_it(node: Form) -> bool:
        value = site.frame.trace(node)
        spread = (item.collection for item in items_of(value) if isinstance(item, Element))
        return any(isinstance(part, Result) and part.site is site for one in spread for part in layers(one))

    flow = flow_of(site.frame.code)
    writes = [write for write in flow.writes if is_from_under(site.frame.trace(write.target), "os/exec.")]
    loops = [loop for binders in flow.binders.values() for loop in binders if isinstance(loop, ForEach)]
    return any(holds_it(write.value) for write in writes) and not any(holds_it(loop.source) for loop in loops)


def _given_environment(tracer: Tracer, site: Site) -> Iterator[Name]:
    """A function of the checkout is followed, and a schema reads its own keys."""
    if functions := [closure for closure in closures(site.callee) if can_enter(closure, site.frame)]:
        for closure in functions:
            for frame in with_inner_frames(enter(closure, site), EVERYTHING):
                yield from _in_frame(tracer, frame, _CODE)
        return
    if _is_environment(site.frame.trace(site.form)):
        return  # It makes a copy, whose reads are found as any others.
    language = language_of(site.span.source.path)
    is_script = language and language.name == "typescript"
    parsed = is_script and load("contractlint.notations.typescript.schema_values:parsed_by")(site)
    shapes = [option.shape for option in normalize(parsed[0].reads).options] if parsed else [None]
    for shape in shapes:
        if isinstance(shape, Object):
            yield from (Name(field.name, field.span) for field in shape.fields.values())
        if not isinstance(shape, Object) or isinstance(shape.extra, Unknown):
            yield Name(ANY, site.span)


def _keys(rules: Origin | None) -> Iterable[Name]:
    for option in alternatives(rules):
        if isinstance(option, Record):
            yield from (Name(key, entry.span) for key, entry in contents_of(option).entries.items())
        if not isinstance(option, Record) or contents_of(option).others:
            yield Name(ANY, option.span)


def _is_environment(origin: Origin, around: tuple[Origin, ...] = ()) -> bool:
    """`around` are the records that it is spread into, of which it may be one."""
    if any(map(_ENVIRONMENT.fullmatch, library_names(origin))):
        return True
    for option in alternatives(origin):
        if isinstance(option, Attribute) and option.name == "env" and _is_import_meta(option.owner):
            return True
        spread = contents_of(option).others if isinstance(option, Record) and option not in around else ()
        if any(_is_environment(part, (*around, option)) for part in spread):
            return True
        if isinstance(option, Argument) and (default := option.parameter.default) and option.frame.parent:
            return _is_environment(option.frame.parent.trace(default), around)
    return False


def _is_import_meta(origin: Origin) -> bool:
    """It is syntax, and so has no library name."""
    return any(option.span.text == "import.meta" for option in alternatives(origin))
