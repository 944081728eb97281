"""deno.lock, versions 2 to 5."""

from msgspec import Struct

from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.documents.nodes import Node
from contractlint.lockfiles.model import Lockfile, Package, convert, entries, format_version, split_name


class _LockedPackage(Struct, rename="camel"):
    dependencies: list[str] | dict[str, str] = []
    optional_dependencies: list[str] = []


class _Member(Struct, rename="camel"):
    dependencies: list[str] = []
    package_json: "_Member | None" = None


def read(source: Source) -> Lockfile:
    document = parse_json(source, comments=False)
    version = format_version(document, "version")
    holder = document.find("packages" if version == 3 else "npm") if version < 4 else document
    if holder is None:
        return Lockfile()
    sections = {"npm": entries(holder, "packages" if version < 3 else "npm"), "jsr": entries(holder, "jsr")}
    lockfile = Lockfile()
    # A request leads to a key; so does a bare name, which is written where there is one copy.
    keys: dict[str, str] = {}
    for registry, nodes in sections.items():
        for release, node in nodes.items():
            name, rest = split_name(release)
            key = f"{registry}:{release}"
            keys[key] = keys[f"{registry}:{name}"] = key
            lockfile.packages[key] = Package(name, rest.partition("_")[0], node.key_span, registry)
    keys |= _keys_by_request(holder, version)

    def needs(requests: list[str]) -> list[tuple[str, str]]:
        return [(split_name(request[4:])[0], keys.get(request, "")) for request in requests]

    for registry, nodes in sections.items():
        for release, node in nodes.items():
            lockfile.packages[f"{registry}:{release}"].needs = needs(
                _requests(convert(node, _LockedPackage), registry)
            )
    workspace = document.find("workspace")
    members: dict[str, Node] = {"": workspace, **entries(workspace, "members")} if workspace else {}
    for folder, node in members.items():
        member = convert(node, _Member)
        requests = member.dependencies + (member.package_json.dependencies if member.package_json else [])
        lockfile.packages[f"./{folder}"] = Package("", "", node.key_span, "", needs(requests), folder)
    return lockfile


def _keys_by_request(holder: Node, version: float) -> dict[str, str]:
    """The package that each range was resolved to. Both start with `npm:` or `jsr:`."""
    keys = {}
    for request, node in entries(holder, "specifiers").items():
        target = convert(node, str)
        if version < 3:
            request, target = f"npm:{request}", f"npm:{target}"
        keys[request] = target if version < 4 else f"{request[:4]}{split_name(request[4:])[0]}@{target}"
    return keys


def _requests(entry: _LockedPackage, registry: str) -> list[str]:
    stated = entry.dependencies
    requests = [*(stated.values() if isinstance(stated, dict) else stated), *entry.optional_dependencies]
    if registry == "jsr":
        return requests
    return [f"npm:{request.rpartition('@npm:')[2]}" for request in requests]
