"""The chains of imports by which a transitive boundary's files reach something that it refuses."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.imports.edges import FileImports, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.walks import Walker
from contractlint.project.checkout import Project
from contractlint.rules.boundary_policy import Policy, Refusal
from contractlint.rules.import_scope import effects


class Violation(Struct):
    chain: list[Link]
    refusal: Refusal
    details: Collection[str]
    """What the chain's first import does to each refused destination behind it, not only to the nearest."""
    is_suppressed: bool = False
    """Whether a comment accepts one of the hops after the first."""


def details_of(link: Link) -> set[str]:
    return {f"{effect} {link.destination}" for effect in effects(link.edge.kind)}


class ChainSearch:
    """Searches from the files of one layer."""

    def __init__(self, project: Project, policy: Policy, kinds: Collection[str]) -> None:
        self._project = project
        self._policy = policy
        self._walker = Walker(project, kinds)
        self._leading_to: dict[str, list[Link]] = {}
        self._refused: dict[Refusal, list[Link]] = {}

    @property
    def imports(self) -> dict[str, FileImports]:
        """The imports of every file that the search has met."""
        return self._walker.imports

    def violations(self, layer: int | None, starts: list[str], rule_files: set[str]) -> Iterator[Violation]:
        """The shortest chain from each import to each refusal, and the ways round any suppressed hop."""
        self._walk(layer, starts, rule_files)
        own = set(starts)
        for refusal, last_links in self._refused.items():
            chains = _Chains(self._leading_to, last_links, own)
            suppressed = [
                link for link in chains.links if link.importer not in own and self._is_suppressed(link)
            ]
            if suppressed:
                # These chains are reported only to be suppressed, which shows that each comment is needed.
                for link in suppressed:
                    yield Violation([*self._way_to(link, own), *chains.onward(link)], refusal, (), True)
                chains = _Chains(self._leading_to, last_links, own, set(map(id, suppressed)))
            self._project.service(ImportGraph).settle(chains.links)
            for link, details in chains.details_of_starts():
                yield Violation(chains.onward(link), refusal, details)

    def _walk(self, layer: int | None, starts: list[str], rule_files: set[str]) -> None:
        # The rule's own files answer for their own imports, so no chain passes through one.
        for links in self._walker.levels(self._walker.links_from(starts), rule_files.__contains__):
            onward = []
            # The files of a refused folder add nothing to the finding, and come after it.
            refused_folders: set[tuple[str, str]] = set()
            for link in links:
                if refused_folders and (link.importer, link.edge.specifier) in refused_folders:
                    continue
                if refusal := self._policy.distant_refusal(layer, link):
                    if link.edge.target.kind == "folder":
                        refused_folders.add((link.importer, link.edge.specifier))
                    self._refused.setdefault(refusal, []).append(link)
                else:
                    self._leading_to.setdefault(link.edge.target.path, []).append(link)
                    onward.append(link)
            links[:] = onward

    def _way_to(self, link: Link, own: set[str]) -> list[Link]:
        """The imports by which the walk first came to a link's file."""
        way: list[Link] = []
        while link.importer not in own:
            link = self._leading_to[link.importer][0]
            way.insert(0, link)
        return way

    def _is_suppressed(self, link: Link) -> bool:
        if self.imports[link.importer].is_marked:
            from contractlint.suppressions.suppression import Suppressions

            location = link.locate(self._project)
            with suppress(InputError):
                return Suppressions([self._project.source(link.importer)]).covers(
                    location, "forbidden-import"
                )
        return False


class _Chains:
    """Every link from which one of the last links can be reached, found by breadth from the far end."""

    def __init__(
        self,
        leading_to: dict[str, list[Link]],
        last_links: list[Link],
        own: set[str],
        avoided: Collection[int] = (),
    ) -> None:
        """`avoided` holds the identities of the links that no chain may use."""
        self.links = [link for link in last_links if id(link) not in avoided]
        self._own = own
        self._last = set(map(id, last_links))
        self._next_from: dict[str, Link] = {}
        for link in self.links:  # The list grows as it is read.
            if link.importer not in own and link.importer not in self._next_from:
                self._next_from[link.importer] = link
                self.links += [earlier for earlier in leading_to[link.importer] if id(earlier) not in avoided]

    def details_of_starts(self) -> list[tuple[Link, set[str]]]:
        """For each link that starts a chain, what it does to every destination that it leads to."""
        leading_to: dict[str, list[Link]] = {}
        for link in self.links:
            if id(link) not in self._last:
                leading_to.setdefault(link.edge.target.path, []).append(link)
        behind: dict[str, set[str]] = {}

        def through(link: Link) -> set[str]:
            """A chain does only as much as its weakest import."""
            if id(link) in self._last:
                return details_of(link)
            details = behind.get(link.edge.target.path, set())
            if link.edge.kind == "load":
                return details
            return {detail for detail in details if detail.startswith(effects(link.edge.kind))}

        waiting = self.links
        while waiting:
            grown = set()
            for link in waiting:
                known = behind.setdefault(link.importer, set())
                if link.importer not in self._own and not (details := through(link)) <= known:
                    known |= details
                    grown.add(link.importer)
            waiting = [link for path in grown for link in leading_to.get(path, ())]
        return [(link, through(link)) for link in self.links if link.importer in self._own]

    def onward(self, link: Link) -> list[Link]:
        """The shortest chain that starts with one of `links`."""
        chain = [link]
        while id(chain[-1]) not in self._last:
            chain.append(self._next_from[chain[-1].edge.target.path])
        return chain
