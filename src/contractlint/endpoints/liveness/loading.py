"""What loads each script: an import, or something outside the code, such as a framework or a page."""

import posixpath
import re
from collections import Counter
from functools import cache, cached_property

from contractlint.endpoints.clients.naming import stem_of
from contractlint.endpoints.scope import Scope
from contractlint.imports.edges import Link
from contractlint.imports.graph import ImportGraph
from contractlint.languages.manifests import Manifests, table
from contractlint.languages.suffixes import ASSET_SUFFIXES, JAVASCRIPT_SUFFIXES, MDX_SUFFIX, TEMPLATE_SUFFIXES
from contractlint.project.checkout import Project
from contractlint.project.paths import child
from contractlint.project.search import Corpus

_FILE_ROUTERS = re.compile(
    r"next|nuxt\w*|astro|gatsby|expo-router|umi|@umijs/\w+|vike|wxt|plasmo|vite-plugin-pages|unplugin-vue-router"
    r"|@(?:sveltejs/kit|remix-run/dev|react-router/dev|solidjs/start|analogjs/router|generouted/.+|raycast/api)"
    r"|@(?:tanstack/(?:\w+-router|\w+-start)|dcloudio/uni-app|tarojs/taro|docusaurus/core|fastify/autoload)"
)
"""The packages that load files by where they lie."""
_ROUTED = re.compile(r"(?:^|/)(?:pages|routes|layouts|middleware|plugins|entrypoints|contents|server|theme)/")
_NEXT_FILES = frozenset({"page", "layout", "route", "template", "error", "loading", "not-found", "default"})
_ENTRY_NAMES = frozenset(
    {"index", "main", "mod", "app", "root", "server", "cli", "entry", "middleware", "hooks", "public-api"}
    | {"public_api", "proxy", "instrumentation", "background", "worker", "global-error", "error"}
)
_SOURCE_FOLDERS = frozenset({"", "src", "lib", "app", "source", "main", "renderer", "preload", "bin"})
PAGE_SUFFIXES = (
    *TEMPLATE_SUFFIXES,
    *(".htm", ".ejs", ".hbs", ".handlebars", ".pug", ".njk", ".liquid", ".mustache", ".twig", ".erb", ".php"),
    *(".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".gohtml", ".templ"),
)
"""Such a file may load a script, and call its functions by name."""
_LISTING_SUFFIXES = (*PAGE_SUFFIXES, "package.json", "manifest.json", "deno.json", "angular.json")
_REACHED_SHARE, _MANY_SCRIPTS = 0.5, 20


class Loading:
    def __init__(self, project: Project) -> None:
        self._project, self._scope = project, project.service(Scope)
        product = self._scope.files(["**"])
        self.scripts = [path for path in product if path.endswith((*JAVASCRIPT_SUFFIXES, MDX_SUFFIX))]
        self._listings = Corpus(project, (path for path in product if path.endswith(_LISTING_SUFFIXES)))
        self.code = Corpus(project, self.scripts)
        self._is_listed = cache(self._find_listing)

    def importers(self, path: str) -> list[Link]:
        """An import that leads nowhere may use an alias that was not understood, so its last word counts."""
        return [*self._importers.get(path, ()), *self._importers.get(stem_of(path), ())]

    def is_understood(self, path: str) -> bool:
        """Whether the entry points lead to much of the file's package. If not, some were not recognised."""
        return self._scope.package_of(path) in self._understood

    def is_picked_at_run_time(self, path: str) -> bool:
        """Code builds a path into one of its folders, as in import(`./views/${name}.vue`)."""
        return any(self._is_picked_from(name) for name in path.split("/")[:-1])

    def lacks_template(self, path: str) -> bool:
        """The template of its component is left out of the checkout, and may call any method."""
        template = posixpath.splitext(path)[0] + TEMPLATE_SUFFIXES[0]
        return "templateUrl" in self._project.source(path).text and not self._project.is_file(template)

    def dependencies(self, path: str) -> set[str]:
        """Those of the file's package."""
        manifest = self._manifest(path)
        return {*table(manifest, "dependencies"), *table(manifest, "devDependencies")}

    def _manifest(self, path: str) -> dict[str, object]:
        return self._project.service(Manifests).read(child(self._scope.package_of(path), "package.json"))

    @cached_property
    def _importers(self) -> dict[str, list[Link]]:
        graph = self._project.service(ImportGraph)
        found: dict[str, list[Link]] = {}
        for path, imports in graph.imports_of(self.scripts).items():
            for edge in imports.edges:
                is_asset = edge.specifier.endswith(ASSET_SUFFIXES)
                is_lost = edge.target.kind in ("missing", "package") and not is_asset
                if target := stem_of(edge.specifier) if is_lost else edge.target.file:
                    found.setdefault(target, []).append(Link(path, edge))
        graph.save()
        return found

    @cached_property
    def _understood(self) -> set[str]:
        imported: dict[str, list[str]] = {}
        for path in self.scripts:
            for link in self.importers(path):
                imported.setdefault(link.importer, []).append(path)
        pending = [path for path in self.scripts if self._is_conventional(path)]
        reached = set(pending)
        while pending:
            further = set(imported.get(pending.pop(), ())) - reached
            reached |= further
            pending += further
        counts, totals = (Counter(map(self._scope.package_of, paths)) for paths in (reached, self.scripts))
        return {
            package
            for package, count in counts.items()
            if count > _REACHED_SHARE * totals[package] or count >= max(_MANY_SCRIPTS, totals[package] / 4)
        }

    def is_entry(self, path: str) -> bool:
        """Whether something other than the product's imports loads it."""
        return self._is_conventional(path) or self._is_listed(path)

    def offers_exports(self, path: str) -> bool:
        """Whether code that is not seen may use what it exports. A barrel file only looks like an entry."""
        if self._is_routed(path) or (self._is_listed(path) and self._is_published(path)):
            return True
        return self.is_entry(path) and not self.importers(path)

    def _is_published(self, path: str) -> bool:
        return self._in_package(path) in str(self._manifest(path))

    def _find_listing(self, path: str) -> bool:
        """A page, a manifest or a table of routes has the file's name."""
        name = posixpath.basename(path)
        spelled = name if name.partition(".")[0] != "index" else "/".join(path.split("/")[-2:])
        holders = {
            *self._listings.holding(f"/{spelled}", f'"{spelled}'),
            *self.code.holding(*(f"/{spelled}{quote}" for quote in "\"'`")),
        }
        return bool(holders - {link.importer for link in self.importers(path)})

    def _is_conventional(self, path: str) -> bool:
        *folders, name = self._in_package(path).split("/")
        is_main = name.partition(".")[0] in _ENTRY_NAMES and _SOURCE_FOLDERS.issuperset(folders)
        return is_main or ".config." in name or name.endswith(MDX_SUFFIX) or self._is_routed(path)

    def _is_routed(self, path: str) -> bool:
        """A framework loads it by where it lies."""
        inside = self._in_package(path)
        *folders, name = inside.split("/")
        routers = set(filter(_FILE_ROUTERS.fullmatch, self.dependencies(path)))
        if name.startswith("+") or (routers and name.partition(".")[0] in _NEXT_FILES):
            return True
        if routers == {"next"}:
            return inside.startswith(("pages/", "src/pages/"))
        if routers <= {"@sveltejs/kit"}:
            return False
        return bool(_ROUTED.search(inside)) or ("app" in folders and "expo-router" in routers)

    def _in_package(self, path: str) -> str:
        return path.removeprefix(self._scope.package_of(path)).lstrip("/")

    def _is_picked_from(self, folder: str) -> bool:
        signs = (
            f"/{folder}/${{",
            f"/{folder}/' +",
            f'/{folder}/" +',
            f"/{folder}', true",
            f'/{folder}", true',
        )
        loaders = self.code.holding("import(`", "import('", 'import("', "require(`", "require.context(")
        picked = re.compile(rf"(?:import|require|context)\([^)\n]*(?:{'|'.join(map(re.escape, signs))})")
        paths = set(loaders).intersection(self.code.holding(*signs))
        return any(picked.search(self._project.source(path).text) for path in sorted(paths))
