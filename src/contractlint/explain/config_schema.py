"""The JSON Schema of contractlint.yaml: the types that load it, and a description of each key.

The descriptions stand here, not on the types, so that a check does not build them at every start.
"""

from typing import Any

import msgspec

from contractlint.config.options import SECTIONS, ConfigFile

DESCRIPTIONS = {
    "include": "Globs of more files of this form.",
    "ConfigFile.exclude": "Globs of files that no rule scans, on top of .gitignore.",
    "imports": "Where imports lead, when no manifest says it.",
    "roots": "Further folders from which Python modules are imported.",
    "aliases": 'The paths that JavaScript module names stand for, as in {"@server/*": ./server/*}.',
    "contracts": "Declarations that must agree, by rule name.",
    "mirrors": "Sets of files whose namesakes must agree, by rule name.",
    "sides": "Globs of files, each alone or as `at` with a declaration's options.",
    "except": "Names that the sides share by chance. A `*` stands for any text.",
    "only": "Compare just lists of `values`, or just the `types` of the fields that both sides have.",
    "calls": "Calls that must agree with the endpoints that answer them, by rule name.",
    "boundaries": "What some files may import, by rule name.",
    "cycles": "Where import cycles are refused, by rule name.",
    "dependencies": "Packages that a lockfile may hold only once, by rule name.",
    "patterns": "Code that must not, or must, appear, by rule name.",
    "reason": "Why the rule exists. It is shown with the findings.",
    "severity": "A warning is reported and does not fail the check.",
    "declarations": "References such as src/api.ts#Message, each alone or as `at` with options.",
    "field": "The path of the field to compare, such as messages[].role. Omit it to compare whole shapes.",
    "expect": "What every declaration must state: JSON Schema, plus `optional: true|false`.",
    "accepts": "Values that every declaration must accept.",
    "refuses": "Values that every declaration must refuse, each alone or as {value, message}.",
    "ignore": "Field paths that are left out on purpose.",
    "ignore-values": "Values that are left out on purpose.",
    "skip": "Codes not to report.",
    "json": "Also refuse types that JSON cannot carry, such as functions, bigint, Date, Map and Set.",
    "at": "The reference: a path, then # and a symbol, schema, operation, pointer or table column.",
    "DeclarationOptions.field": 'A field path that replaces the contract\'s; "" for none.',
    "as": "Read it as a function that applies the default, a list's values, a map's keys, routes, environment"
    " variables, or a Go type under one kind of tag.",
    "prefix": "With `as: routes`: the path under which these routes are mounted.",
    "match": "A regular expression on any text file; group 1 of each match is a value.",
    "variable": "The function's parameter or local that holds the value. Default: its first parameter.",
    "side": "A producer may be narrower, since only its output counts; a consumer may be wider.",
    "omits-null": "Its encoder drops fields that are null.",
    "rename": "How its names become wire names: camelCase, snake_case or a map.",
    "doc": "Text that the field's doc comment must contain.",
    "rev": "Read it at this git revision.",
    "CallOptions.from": "Globs of the files that make the calls. Default: all but tests and vendored code.",
    "to": "Globs of the servers' files, or the OpenAPI file of a server that lives elsewhere. Default: all.",
    "spec": "An OpenAPI file that must agree with the server's code.",
    "base": "The path that comes before each call's own, where the code leaves that open.",
    "CallOptions.ignore": 'Routes that are not checked, as a method or * and a path glob: "* /admin/**".',
    "elsewhere": "Routes whose server is not in the checkout. With it, all other calls need endpoints.",
    "strict": "Any difference is an error, and so is a call that cannot be followed.",
    "from": "Globs of the files that the rule covers. Default: all.",
    "PatternOptions.from": "Globs of the files that the rule covers, or references to symbols. Default: all.",
    "exclude": "Globs of files that the rule leaves out.",
    "each": "Globs of folders, in each of which the rule holds on its own. The rule's files start there.",
    "entry": "With `each`: globs of the only files of such a folder that may be imported from outside it.",
    "allow": "Packages, modules or ./path globs that may be imported. All else outside `from` is refused.",
    "deny": "Packages, modules or ./path globs that may not be imported. It wins over `allow`.",
    "transitive": "`deny` also holds for what the imports import.",
    "layers": "Globs from the top layer down; each may import only those after it.",
    "kinds": "The kinds of import that count. Default: load for `level` file or folder, else all but dev.",
    "level": "What the members of a cycle are.",
    "between": "Globs of folders, each of which is one member of a cycle, with all that is in it.",
    "known": "Cycles that are accepted for now. An entry must match a group exactly.",
    "members": "Every package, folder or file of the cycle.",
    "KnownCycle.reason": "Why this cycle is accepted.",
    "lockfile": "The lockfiles to read.",
    "single": "Packages that may have only one version and one source.",
    "forbid": "Regular expressions that must not match. Comments do not count.",
    "require": "Regular expressions that must match in each file or symbol. Comments do not count.",
}
"""By key, or by `Type.key` where one key has two meanings."""


def config_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(ConfigFile, ref_template="#/definitions/{name}")["$defs"]
    for type_name, definition in definitions.items():
        for key, schema in definition["properties"].items():
            schema["description"] = DESCRIPTIONS.get(f"{type_name}.{key}") or DESCRIPTIONS[key]
            # Versions of msgspec differ in where they put null.
            schema.get("anyOf", []).sort(key=lambda member: member == {"type": "null"})
    root = definitions.pop(ConfigFile.__name__)
    for section in SECTIONS:
        # The loader takes a section with nothing under it.
        root["properties"][section]["type"] = ["object", "null"]
    # Draft 7 is the newest that every editor reads.
    draft = "http://json-schema.org/draft-07/schema#"
    return {"$schema": draft, **root, "title": "contractlint", "definitions": definitions}
