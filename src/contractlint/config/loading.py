"""Loads contractlint.yaml and the files it includes. Every mistake is reported with its line."""

import os
import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.mistakes import convert, refuse_control_characters
from contractlint.config.options import SECTIONS, ConfigFile, ImportOptions, RuleOptions, listed
from contractlint.config.parsing import parse_config
from contractlint.config.rule import Rule
from contractlint.core.errors import InputError, Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.core.source import Source
from contractlint.documents.nodes import Node
from contractlint.project.checkout import Project, decode
from contractlint.project.globs import exceptions_in, glob_matcher, is_exception
from contractlint.project.paths import join, relative_to

CONFIG_NAME = "contractlint.yaml"


class Config(Struct):
    rules: dict[str, Rule[RuleOptions]] = {}
    exclude: list[str] = []
    findings: list[Finding] = []
    """An `include` that names no file, or a root that is no folder."""
    imports: ImportOptions = msgspec.field(default_factory=ImportOptions)
    sources: list[Source] = []


def find_root(start: str) -> str:
    """The nearest folder at or above `start` that has a config."""
    folder = os.path.abspath(start)
    while not os.path.isfile(os.path.join(folder, CONFIG_NAME)):
        if folder == os.path.dirname(folder):
            raise UsageError(f"no {CONFIG_NAME} here or in a folder above; `contractlint init` writes one")
        folder = os.path.dirname(folder)
    return folder


def load_config(
    root: str, file: str | None = None, *, needs_rules: bool = True, cache: bool = False
) -> Config:
    file = file or os.path.join(root, CONFIG_NAME)
    try:
        with open(file, "rb") as stream:
            data = stream.read()
    except OSError as error:
        raise UsageError(
            f"cannot read {file}: {error.strerror}; `contractlint init` writes a config"
        ) from None
    path = relative_to(os.path.abspath(file), os.path.abspath(root))
    try:
        config = read_config(Project(root, use_cache=cache), decode(path, data))
    except InputError as error:
        raise UsageError(error.message, error.span) from None
    if needs_rules and not config.rules and all(finding.rule != "include" for finding in config.findings):
        raise UsageError("the config has no rules, so nothing would be checked", config.sources[0].span())
    return config


def read_config(project: Project, source: Source) -> Config:
    config = Config()
    _add(config, project, source)
    return config


def _add(config: Config, project: Project, source: Source) -> None:
    config.sources.append(source)
    document = parse_config(project, source)
    if document.content is None:
        return
    data = document.plain()
    if isinstance(data, dict):
        # Rules are converted one by one, because msgspec's error paths leave out the keys of a map.
        data |= {key: {} for key in SECTIONS if isinstance(data.get(key, False), dict | None)}
    file = convert(data, document, ConfigFile)
    config.exclude += listed(file.exclude)
    if file.imports:
        _add_imports(config, project, file.imports, document.entries["imports"])
    _add_rules(config, document)
    is_excepted = glob_matcher(exceptions_in(listed(file.include)))
    for index, glob in enumerate(listed(file.include)):
        if is_exception(glob):
            continue
        paths = [path for path in _included(project, glob) if not is_excepted(path)]
        if not paths:
            node = document.find("include", index) or document.entries["include"]
            problem = Unresolved(f"`include` names no file: {glob}", help="Mend the glob, or remove it.")
            config.findings.append(replace(problem.finding(node.span, glob), rule="include"))
        for path in paths:
            if all(path != known.path for known in config.sources):
                _add(config, project, decode(path, project.read_bytes(path)))


def _add_rules(config: Config, document: Node) -> None:
    for section, options in SECTIONS.items():
        rules = document.find(section)
        for name, node in rules.entries.items() if rules else ():
            if name in config.rules:
                raise UsageError(
                    f"the rule `{name}` is already at {config.rules[name].span()!r}", node.key_span
                )
            config.rules[name] = Rule(section, name, convert(node.plain(), node, options), node)
            refuse_control_characters(node)


def _add_imports(config: Config, project: Project, stated: ImportOptions, node: Node) -> None:
    for index, root in enumerate(listed(stated.roots)):
        if not project.is_dir(join("", root)):
            span = (node.find("roots", index) or node.entries["roots"]).span
            problem = Unresolved(f"`roots` names no folder: {root}", help="Mend the path, or remove it.")
            config.findings.append(replace(problem.finding(span, root), rule="imports"))
    for name, paths in stated.aliases.items():
        span = node.entries["aliases"].entries[name].key_span
        if config.imports.aliases.setdefault(name, paths) != paths:
            raise UsageError(f"the alias `{name}` already stands for something else", span)
        if (
            not paths
            or name.count("*") > 1
            or any(path.count("*") > name.count("*") for path in listed(paths))
        ):
            raise UsageError(f'the alias `{name}` needs a path, and one `*` at most: "@a/*": ./a/*', span)
    config.imports.roots = [*listed(config.imports.roots), *listed(stated.roots)]


def _included(project: Project, glob: str) -> list[str]:
    """Walks only below the glob's fixed folders, so that an include never costs a listing of the project."""
    matches = glob_matcher([glob])
    fixed = re.split(r"[*?{]", glob.removeprefix("./"))[0].rpartition("/")[0]
    depth = glob.count("/") - fixed.count("/") if "**" not in glob else 32

    def walk(folder: str, levels: int) -> list[str]:
        found = []
        for name in project.list_dir(folder):
            path = f"{folder}/{name}" if folder else name
            if name.endswith((".yaml", ".yml")) and matches(path):
                found.append(path)
            elif levels and name not in (".git", "node_modules") and project.is_dir(path):
                found += walk(path, levels - 1)
        return found

    return walk(fixed, depth)
