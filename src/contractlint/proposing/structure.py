"""Proposes boundaries between folders: only those that the imports already obey, and that look intended."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from graphlib import TopologicalSorter
from itertools import islice
from typing import Any

from contractlint.imports.digraphs import strong_groups, successors_in
from contractlint.imports.edges import FileImports
from contractlint.imports.packages import Packages
from contractlint.languages.suffixes import CARGO_MANIFEST, JAVASCRIPT_SUFFIXES, as_folder_file
from contractlint.project.checkout import Project
from contractlint.project.globs import literal
from contractlint.project.paths import child, is_within, parent, upward
from contractlint.proposing.proposals import Proposal, errors_of, rule_name

_PEER_FOLDERS = """adapters apps backends connectors contexts domains drivers extensions features integrations
modules plugins providers screens services slices widgets"""
_PEERS = frozenset(_PEER_FOLDERS.split())
"""Folders whose children are meant to stand alone. Elsewhere, that none imports another may be chance."""
_SHARED = frozenset({"base", "common", "core", "lib", "shared", "utils"})
_WRAPPERS = frozenset({"src", "internal", "pkg"})
"""They hold the top-level folders, and are no layer themselves."""
_ENTRY_STEMS = ("index", "src/index", "__init__", "mod")
_TESTS = ["**/{test,tests,__tests__,e2e}", "**/{*.test.*,*.spec.*,*.stories.*,*.config.*,test_*,conftest.py}"]
_MIN_SIBLINGS = 3
_MIN_LAYERS = 3
_MAX_LAYERS = 6
_MAX_FOLDERS_IN_A_LAYER = 4
_MIN_LAYER_SHARE = 0.02
"""Of its package's files."""
_MIN_PACKAGE_SHARE = 0.05
"""Of the project's files."""
_RULES_OF_A_KIND = 2
_TRIALS_OF_A_KIND = 6


def propose_structure(project: Project, imports: Mapping[str, FileImports]) -> list[Proposal]:
    """`imports` are those of the product's files, without its tests."""
    layout = _Layout(project, imports)
    kinds = layout.independent_siblings(), layout.entries(), layout.layers(), layout.declared()
    return [proposal for kind in kinds for proposal in islice(_holding(project, kind), _RULES_OF_A_KIND)]


def _holding(project: Project, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    """Tests and tools often reach where the product may not, so a rule gets a second try without them."""
    for proposal in islice(proposals, _TRIALS_OF_A_KIND):
        if errors_of(project, proposal):
            proposal.options["exclude"] = _TESTS
            if errors_of(project, proposal):
                continue
        yield proposal


class _Layout:
    """Each kind of proposal comes with the largest part of the project first."""

    def __init__(self, project: Project, imports: Mapping[str, FileImports]) -> None:
        self._project = project
        self._packages = project.service(Packages)
        self._imports = {path: file for path, file in imports.items() if not path.endswith(CARGO_MANIFEST)}
        self._sizes = Counter(folder for path in self._imports for folder in upward(parent(path)))
        self._children: dict[str, list[str]] = {}
        for folder in sorted(filter(None, self._sizes)):
            self._children.setdefault(parent(folder), []).append(folder)
        self._arcs = {
            (
                as_folder_file(path),
                f"{target.folder}/" if target.kind == "folder" else as_folder_file(target.path),
            )
            for path, file in self._imports.items()
            for target in (edge.target for edge in file.edges if edge.kind != "dev")
            if target.kind in ("file", "folder")
        }
        self._entering: dict[str, list[tuple[str, str]]] = {}
        """For each folder, the imports that come into it from outside."""
        for start, end in self._arcs:
            for folder in upward(parent(end)):
                if is_within(start, folder):
                    break
                self._entering.setdefault(folder, []).append((start, end))

    def independent_siblings(self) -> Iterator[Proposal]:
        for above, folders in self._families():
            used = [
                folder
                for folder in folders
                if any(is_within(parent(parent(start)), above) for start, _ in self._entering.get(folder, ()))
            ]
            is_meant = _name(above) in _PEERS and _SHARED.issuperset(map(_name, used))
            if is_meant and len(folders) - len(used) >= _MIN_SIBLINGS and not self._are_packages(folders):
                every, shared = child(literal(above), "*"), list(map(literal, used))
                options = {
                    "each": _one_or_all([every, *(f"!{folder}" for folder in shared)]),
                    "deny": _one_or_all([f"./{every}/**", *(f"!./{folder}" for folder in shared)]),
                }
                yield Proposal("boundaries", rule_name(_name(above), "stay-apart"), options)

    def entries(self) -> Iterator[Proposal]:
        for above, folders in self._families():
            ways_in = {
                end[len(folder) + 1 :] for folder in folders for _, end in self._entering.get(folder, ())
            }
            guarded = [folder for folder in folders if folder in self._entering and self._sizes[folder] > 1]
            is_meant = _name(above) in _PEERS or self._are_packages(folders)
            if is_meant and len(guarded) >= _MIN_SIBLINGS and all(map(_is_entry, ways_in)):
                options = {"each": child(literal(above), "*"), "entry": _one_or_all(sorted(ways_in))}
                yield Proposal("boundaries", rule_name(_name(above), "have-one-entry"), options)

    def layers(self) -> Iterator[Proposal]:
        """The longest chain of imports among a package's folders. Any import up it would close a cycle."""
        homes = {path: self._home_of(path) for path in self._imports}
        tops = {
            as_folder_file(path): self._top_folder(home, parent(as_folder_file(path)))
            for path, home in homes.items()
        }
        tops |= {f"{parent(path)}/": top for path, top in tops.items()}
        home_of_top = {tops[as_folder_file(path)]: home for path, home in homes.items()}
        arcs: dict[str, Counter[tuple[str, str]]] = {}
        for start, end in self._arcs:
            first, second = tops[start], tops.get(end)
            if first and second and first != second and home_of_top[first] == home_of_top[second]:
                arcs.setdefault(home_of_top[first], Counter())[first, second] += 1
        for home in sorted(arcs, key=lambda home: (-self._sizes[home], home)):
            chain = self._main_parts(home, _longest_chain(arcs[home]))
            if len(chain) >= _MIN_LAYERS and self._sizes[home] >= self._sizes[""] * _MIN_PACKAGE_SHARE:
                layers = [_one_or_all(list(map(literal, group))) for group in chain]
                yield Proposal("boundaries", rule_name(_name(home), "layers"), {"layers": layers})

    def declared(self) -> Iterator[Proposal]:
        """Only in a JavaScript workspace can a library be found that the package does not list."""
        users = {
            self._home_of(path)
            for path, file in self._imports.items()
            if path.endswith(JAVASCRIPT_SUFFIXES)
            and any(edge.target.kind == "third-party" for edge in file.edges)
        }
        for above, folders in self._families(at_least=2):
            if self._are_packages(folders) and users.intersection(folders):
                options: dict[str, Any] = {
                    "each": child(literal(above), "*"),
                    "allow": ["declared", "stdlib"],
                }
                options["kinds"] = ["load", "lazy"]
                yield Proposal("boundaries", rule_name(_name(above), "declare-their-imports"), options)

    def _main_parts(self, home: str, chain: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Small helpers fall into an order by chance, and a large tangle is no layer."""
        sizes = {group: sum(self._sizes[folder] for folder in group) for group in chain}
        fitting = [
            group
            for group in chain
            if len(group) <= _MAX_FOLDERS_IN_A_LAYER and sizes[group] >= self._sizes[home] * _MIN_LAYER_SHARE
        ]
        largest = sorted(fitting, key=sizes.__getitem__, reverse=True)[:_MAX_LAYERS]
        return [group for group in fitting if group in largest]

    def _families(self, at_least: int = _MIN_SIBLINGS) -> Iterator[tuple[str, list[str]]]:
        for above in sorted(self._children, key=lambda above: (-self._sizes[above], above)):
            if above and len(self._children[above]) >= at_least:
                yield above, self._children[above]

    def _are_packages(self, folders: list[str]) -> bool:
        found = map(self._packages.of_folder, folders)
        return all(
            package and package.folder == folder for package, folder in zip(found, folders, strict=True)
        )

    def _home_of(self, path: str) -> str:
        package = self._packages.of_file(path)
        return package.folder if package else ""

    def _top_folder(self, home: str, folder: str) -> str | None:
        """The outermost folder around another that is a part of the package, and not all of it."""
        inside = [above for above in upward(folder) if len(above) > len(home)]
        for above in reversed(inside):
            is_library = self._project.is_file(child(above, "__init__.py"))
            holds_most = is_library and self._sizes[above] * 3 > self._sizes[home] * 2
            if not holds_most and _name(above) not in _WRAPPERS:
                return above
        return None


def _longest_chain(weights: Counter[tuple[str, str]]) -> list[tuple[str, ...]]:
    """Folders that import each other are one link of it. Among chains of one length, the heaviest wins."""
    group_of = {node: tuple(group) for group in strong_groups(successors_in(weights)) for node in group}
    below: dict[tuple[str, ...], Counter[tuple[str, ...]]] = {}
    for (start, end), weight in weights.items():
        upper, lower = group_of.get(start, (start,)), group_of.get(end, (end,))
        if upper != lower:
            below.setdefault(upper, Counter())[lower] += weight
    best: dict[tuple[str, ...], tuple[int, int, list[tuple[str, ...]]]] = {}
    for group in TopologicalSorter(below).static_order():
        onward = (
            (best[lower][0], best[lower][1] + weight, best[lower][2])
            for lower, weight in below.get(group, Counter()).items()
        )
        length, weight, chain = max(onward, default=(0, 0, []))
        best[group] = length + 1, weight, [group, *chain]
    return max(best.values())[2] if best else []


def _name(folder: str) -> str:
    return folder.rpartition("/")[2]


def _is_entry(path: str) -> bool:
    return path.rpartition(".")[0] in _ENTRY_STEMS


def _one_or_all(items: list[str]) -> str | list[str]:
    return items if items[1:] else items[0]
