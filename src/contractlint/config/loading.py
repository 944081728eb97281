"""Loads contractlint.yaml and the files it includes. Every mistake is reported with its line."""

import os
import re
from typing import Any, TypeVar, get_args

import msgspec
from msgspec import Struct

from contractlint.config.options import SECTIONS, ConfigFile, Options, RuleOptions, listed
from contractlint.config.parsing import parse_config
from contractlint.config.rule import Rule
from contractlint.core.errors import InputError, Unresolved, UsageError, suggestion
from contractlint.core.findings import Finding
from contractlint.core.source import Source
from contractlint.documents.nodes import Json, Node
from contractlint.project.checkout import Project, decode
from contractlint.project.globs import glob_matcher

CONFIG_NAME = "contractlint.yaml"
T = TypeVar("T", bound=Options)
_TYPE_WORDS = {
    "str": "text",
    "array": "a list",
    "object": "a map",
    "bool": "true or false",
    "null": "nothing",
}


class Config(Struct):
    rules: dict[str, Rule[RuleOptions]] = {}
    exclude: list[str] = []
    findings: list[Finding] = []
    """An `include` that names no file."""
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
    path = os.path.relpath(os.path.abspath(file), os.path.abspath(root)).replace(os.sep, "/")
    config = Config()
    try:
        _add(config, Project(root, use_cache=cache), decode(path, data))
    except InputError as error:
        raise UsageError(error.message, error.span) from None
    if needs_rules and not config.rules and not config.findings:
        raise UsageError("the config has no rules, so nothing would be checked", config.sources[0].span())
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
    file = _convert(data, document, ConfigFile)
    config.exclude += listed(file.exclude)
    for section, options in SECTIONS.items():
        rules = document.find(section)
        for name, node in rules.entries.items() if rules else ():
            if name in config.rules:
                raise UsageError(
                    f"the rule `{name}` is already at {config.rules[name].span()!r}", node.key_span
                )
            config.rules[name] = Rule(section, name, _convert(node.plain(), node, options), node)
    for index, glob in enumerate(listed(file.include)):
        paths = _included(project, glob)
        if not paths:
            node = document.find("include", index) or document.entries["include"]
            problem = Unresolved(f"`include` names no file: {glob}", help="Mend the glob, or remove it.")
            config.findings.append(msgspec.structs.replace(problem.finding(node.span, glob), rule="include"))
        for path in paths:
            if all(path != known.path for known in config.sources):
                _add(config, project, project.source(path))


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


def _convert(data: Json, node: Node, options: type[T]) -> T:
    try:
        return msgspec.convert(data, options)
    except msgspec.ValidationError as error:
        raise _explain(str(error), node, options) from None


def _explain(error: str, node: Node, options: type[Options]) -> UsageError:
    """Turns msgspec's `problem - at $.path` into a sentence at a line."""
    problem, _, path = error.partition(" - at `$")
    keys = [int(index) if index else key for key, index in re.findall(r"\.([\w-]+)|\[(\d+)\]", path)]
    node = node.find(*keys) or node
    names = [key for key in keys if isinstance(key, str)]
    expected: Any = options
    for name in names:
        fields = [field for struct in _structs(expected) for field in msgspec.structs.fields(struct)]
        expected = next((field.type for field in fields if field.encode_name == name), None)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        known = [key for struct in _structs(expected) for key in struct.__struct_encode_fields__]
        hint = suggestion(unknown[1], known, cutoff=0.4) or f"; the keys here are {', '.join(known)}"
        return UsageError(f"unknown key `{unknown[1]}`{hint}", node.entries.get(unknown[1], node).key_span)
    if missing := re.fullmatch(r"Object missing required field (.*)", problem):
        return UsageError(f"the key {missing[1]} is required here", node.key_span)
    if problem.startswith("Invalid enum value"):
        choices = list(dict.fromkeys(leaf for leaf in _leaves(expected) if isinstance(leaf, str)))
        hint = suggestion(str(node.content), choices) or f"; it takes {', '.join(choices)}"
        return UsageError(f"`{names[-1]}` cannot be `{node.content}`{hint}", node.span)
    if mismatch := re.fullmatch(r"Expected `(.*)`, got `(.*)`", problem):
        wanted = " or ".join(
            _TYPE_WORDS.get(word, word) for word in mismatch[1].split(" | ") if word != "null"
        )
        problem = f"expected {wanted}, not {_TYPE_WORDS.get(mismatch[2], 'a number')}"
    elif "length >= 1" in problem:
        problem = "it cannot be empty"
    return UsageError(f"`{names[-1]}`: {problem}" if names else problem, node.span)


def _leaves(annotation: Any) -> list[Any]:
    return [leaf for part in get_args(annotation) for leaf in _leaves(part)] or [annotation]


def _structs(annotation: Any) -> list[type[Options]]:
    return [leaf for leaf in _leaves(annotation) if isinstance(leaf, type) and issubclass(leaf, Options)]
