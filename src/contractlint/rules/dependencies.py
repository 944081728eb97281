"""The `dependencies` section: packages of which a lockfile may hold one version, from one source."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from contractlint.config.options import DependencyOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import InputError, Unresolved, UsageError, suggestion
from contractlint.core.findings import Finding
from contractlint.core.words import some_of
from contractlint.lockfiles.loading import load_lockfile
from contractlint.lockfiles.model import Lockfile, Package
from contractlint.notations.table import require_file
from contractlint.project.checkout import Project
from contractlint.project.globs import exceptions_in, glob_matcher, is_exception

_USERS_IN_MESSAGE = 3
_USERS_IN_LABEL = 12


def check(project: Project, rule: Rule[DependencyOptions]) -> Iterator[Finding]:
    wanted = listed(rule.options.single)
    for key, values in (("lockfile", listed(rule.options.lockfile)), ("single", wanted)):
        if all(map(is_exception, values)) or not all(values):
            raise UsageError(f"`{key}` cannot be empty", rule.span(key))
    lockfiles, unread = _load_lockfiles(project, rule)
    yield from (replace(finding, voids_rule=not lockfiles) for finding in unread)
    matched: set[str] = set()
    for path, lockfile in lockfiles.items():
        graph = _Graph(path, lockfile)
        for name, packages in graph.by_name.items():
            if any(fnmatchcase(name, lockfile.fold(pattern)) for pattern in exceptions_in(wanted)):
                continue
            patterns = {pattern for pattern in wanted if fnmatchcase(name, lockfile.fold(pattern))}
            matched |= patterns
            if patterns and len(copies := _identities(packages)) > 1:
                yield graph.duplicate(name, copies)
    if not unread:
        yield from _unknown_packages(rule, lockfiles, matched)


def _load_lockfiles(
    project: Project, rule: Rule[DependencyOptions]
) -> tuple[dict[str, Lockfile], list[Finding]]:
    """The lockfiles by their paths, and a finding for each that cannot be read."""
    lockfiles: dict[str, Lockfile] = {}
    unread = []
    entries = listed(rule.options.lockfile)
    for index, entry in enumerate(entries):
        for path in (
            () if is_exception(entry) else _paths(project, entry, list(filter(is_exception, entries)))
        ):
            try:
                require_file(project, path)
                lockfiles[path] = load_lockfile(project, path)
            except InputError as error:
                unread.append(error.finding(rule.span("lockfile", index), path))
    return lockfiles, unread


def _unknown_packages(
    rule: Rule[DependencyOptions], lockfiles: dict[str, Lockfile], matched: set[str]
) -> Iterator[Finding]:
    """A name that matches no package would otherwise pass without checking anything."""
    known = {package.name for lockfile in lockfiles.values() for package in lockfile.packages.values()}
    for index, name in enumerate(listed(rule.options.single)):
        if name not in matched and not is_exception(name):
            message = f"there is no package `{name}` in {' or '.join(lockfiles)}{suggestion(name, known)}"
            problem = Unresolved(message, help="Mend the name, or remove it if the package is gone.")
            yield replace(problem.finding(rule.span("single", index), "single", name), voids_rule=not matched)


def _paths(project: Project, entry: str, exceptions: list[str]) -> list[str]:
    """A glob that matches nothing stands for itself, and is then reported as a missing file."""
    found = list(filter(glob_matcher([entry, *exceptions]), project.files)) if set(entry) & set("*?{") else []
    return found or [posixpath.normpath(entry)]


def _identities(packages: list[Package]) -> list[list[Package]]:
    """Groups the entries that are one package, installed in several places or with different peers."""
    groups: list[list[Package]] = []
    for package in packages:
        same = next((group for group in groups if any(_is_same(package, other) for other in group)), None)
        if same:
            same.append(package)
        else:
            groups.append([package])
    return groups


def _is_same(one: Package, other: Package) -> bool:
    has_same_content = bool(one.checksum) and one.checksum == other.checksum
    return one.version == other.version and (one.source == other.source or has_same_content)


class _Graph:
    def __init__(self, path: str, lockfile: Lockfile) -> None:
        self.path = path
        self.by_name: dict[str, list[Package]] = defaultdict(list)
        self.users: dict[Package, list[Package]] = defaultdict(list)
        for package in lockfile.packages.values():
            if package.name:
                self.by_name[lockfile.fold(package.name)].append(package)
            for _, key in package.needs:
                if (needed := lockfile.packages.get(key)) and needed is not package:
                    self.users[needed].append(package)

    def duplicate(self, name: str, copies: list[list[Package]]) -> Finding:
        versions = {copy[0].version for copy in copies}
        shows_source = len(versions) < len(copies) or len({copy[0].source for copy in copies}) > 1
        described = [(self._identity(copy[0], shows_source), self._user_names(copy), copy) for copy in copies]
        parts = [f"{identity} ({_pulled_in(users, _USERS_IN_MESSAGE)})" for identity, users, _ in described]
        # The stray is likely the copy with the fewest dependents, and one that the project did not ask for.
        described.sort(key=lambda row: (len(row[1]), self._is_asked_for(row[2])))
        chain = " -> ".join(self._name(package) for package in self._chain(described[0][2]))
        return Finding(
            code="duplicate-package",
            message=f"{self.path} holds {len(copies)} copies of {name}: {'; '.join(parts)}",
            locations=tuple(
                copy[0].span.locate(f"{identity}, {_pulled_in(users, _USERS_IN_LABEL)}")
                for identity, users, copy in described
            ),
            subject=(self.path, name),
            facts=tuple(sorted(self._identity(copy[0], shows_source) for copy in copies)),
            help=f"Move all dependents to one copy. The least used comes in through {chain}.",
        )

    @staticmethod
    def _identity(package: Package, shows_source: bool) -> str:
        if not shows_source:
            return package.version
        return f"{package.version} from {package.source or 'the registry'}".removeprefix(" from ")

    def _name(self, package: Package) -> str:
        if package.folder is None:
            return f"{package.name} {package.version}".rstrip()
        folder = posixpath.join(posixpath.dirname(self.path), package.folder).rstrip("/")
        return package.name or folder or "the root package"

    def _is_asked_for(self, copy: list[Package]) -> bool:
        return any(user.folder is not None for package in copy for user in self.users[package])

    def _user_names(self, copy: list[Package]) -> list[str]:
        users = {(user.folder is None, self._name(user)) for package in copy for user in self.users[package]}
        return [name for _, name in sorted(users)]

    def _chain(self, copy: list[Package]) -> list[Package]:
        """The shortest way from one of the project's own packages to this copy."""
        chains = deque([package] for package in copy)
        seen = set(copy)
        chain = copy[:1]
        while chains:
            chain = chains.popleft()
            users = self.users[chain[0]]
            if chain[0].folder is not None:
                break
            chains.extend([user, *chain] for user in users if user not in seen)
            seen.update(users)
        return chain


def _pulled_in(users: list[str], limit: int) -> str:
    return f"pulled in by {some_of(users, limit) or 'the project itself'}"
