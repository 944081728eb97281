"""What each application sets for all its routes, and which controllers its modules list."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from contractlint.endpoints.servers.nest.decorators import Decorators
from contractlint.endpoints.servers.routers import join
from contractlint.endpoints.servers.scripts.casing import heeds_case
from contractlint.endpoints.servers.scripts.frameworks import is_of_library, link_of
from contractlint.endpoints.servers.scripts.options import flattened, option
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import (
    call_of,
    closures,
    is_from,
    library_names,
    match_name,
    string,
)
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_mentioning,
    modules_mentioning,
    words,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Given, Origin, Record, Site, alternatives
from contractlint.ir.form import ClassOf

_CREATE = "@nestjs/core.NestFactory.create"
_SETTINGS = ("setGlobalPrefix", "enableVersioning", "useGlobalPipes", "useGlobalInterceptors")
_APPLICATION_TYPE = re.compile(r"@nestjs/[\w-]+\.I?Nest\w*Application\(\)")


class Application(Struct, eq=False):
    site: Site | None = None
    """The call that makes it. None stands for one that is not in the checkout."""
    prefix: Site | None = None
    versioning: Site | None = None
    pipes: list[Origin] = []
    interceptors: list[Origin] = []
    controllers: dict[Class, ClassOf] = {}
    """Each with the module that lists it."""
    module_paths: dict[ClassOf, str] = {}
    """What `RouterModule` puts before the routes of a module."""
    is_complete: bool = True
    """All its modules were read, so a controller that none lists is not served."""

    @property
    def ignores_case(self) -> bool:
        """It runs on Express unless it is given Fastify, which heeds case."""
        made_at = self.site.span if self.site else None
        return made_at is None or not ("Fastify" in made_at.source.text or heeds_case(made_at))


def applications(tracer: Tracer, paths: Sequence[str]) -> list[Application]:
    made: dict[object, Application] = {}
    settings: list[Site] = []
    pattern = words(["NestFactory", *_SETTINGS])
    for module in modules_mentioning(tracer, paths, "NestFactory", *_SETTINGS):
        for frame in frames_mentioning(tracer, module, pattern):
            for site in call_sites(frame, lambda call: callee_name(call) in ("create", *_SETTINGS)):
                if is_from(site.callee, _CREATE):
                    made[site.form] = Application(site)
                elif callee_name(site.form) != "create":
                    settings.append(site)
    found = list(made.values()) or [Application(is_complete=False)]
    for site in settings:
        owner = link.owner if (link := link_of(site)) else None
        creation = call_of(owner, _CREATE)
        if creation and creation.form in made:
            _set(made[creation.form], site)
        elif call_of(owner, "@nestjs/testing.Test.createTestingModule().compile().createNestApplication"):
            continue
        elif match_name(owner, _APPLICATION_TYPE) or not library_names(owner):
            _set(nearest(found, site.span.source.path), site)
    for application in made.values():
        assert application.site
        _ModuleReader(application).read(application.site.argument(0))
    return found


def nearest(found: Sequence[Application], path: str) -> Application:
    def shared(application: Application) -> int:
        home = application.site.span.source.path if application.site else ""
        return len(posixpath.commonpath([home, path]))

    return max(found, key=shared)


def _set(application: Application, site: Site) -> None:
    match callee_name(site.form):
        case "setGlobalPrefix":
            application.prefix = site
        case "enableVersioning":
            application.versioning = site
        case "useGlobalPipes":
            application.pipes += site.positional
        case "useGlobalInterceptors":
            application.interceptors += site.positional


class _ModuleReader:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._seen: set[object] = set()

    def read(self, root: Origin | None) -> None:
        pending = flattened(root)
        while pending:
            for module in alternatives(pending.pop(0)):
                if (key := getattr(module, "form", module)) not in self._seen:
                    self._seen.add(key)
                    pending += self._imports_of(module)

    def _imports_of(self, module: Origin) -> list[Origin]:
        if isinstance(module, Class):
            declared = Decorators.of_class(module).first("Module")
            return self._listed(module.form, declared.argument(0) if declared else None)
        if isinstance(module, Record):
            owners = [found for found in alternatives(option(module, "module")) if isinstance(found, Class)]
            return [imported for owner in owners for imported in (owner, *self._listed(owner.form, module))]
        if later := call_of(module, "@nestjs/common.forwardRef"):
            return [result_of(closure, Given(()), later.frame) for closure in closures(later.argument(0))]
        if routes := call_of(module, "@nestjs/core.RouterModule.register"):
            self._add_paths(routes.argument(0), "", 0)
        elif conditional := call_of(module, "@nestjs/config.ConditionalModule.registerWhen"):
            return flattened(conditional.argument(0))
        elif not is_absent(module) and not is_of_library(module):
            self._application.is_complete = False
        return []

    def _listed(self, module: ClassOf, metadata: Origin | None) -> list[Origin]:
        application = self._application
        for controller in _options(option(metadata, "controllers")):
            if isinstance(controller, Class):
                application.controllers.setdefault(controller, module)
            else:
                application.is_complete = False
        if metadata and "APP_" in metadata.span.source.text:
            for provider in flattened(option(metadata, "providers")):
                given = _provided(provider)
                if is_from(option(provider, "provide"), "@nestjs/core.APP_PIPE"):
                    application.pipes += given
                elif is_from(option(provider, "provide"), "@nestjs/core.APP_INTERCEPTOR"):
                    application.interceptors += given
        return flattened(option(metadata, "imports"))

    def _add_paths(self, routes: Origin | None, above: str, depth: int) -> None:
        for route in _options(routes) if depth < 16 else ():
            path = join(above, string(option(route, "path")) or "")
            for module in (route, *alternatives(option(route, "module"))):
                if isinstance(module, Class):
                    self._application.module_paths[module.form] = path
            self._add_paths(option(route, "children"), path, depth + 1)


def _options(listed: Origin | None) -> Iterator[Origin]:
    return (found for item in flattened(listed) for found in alternatives(item))


def _provided(provider: Origin) -> list[Origin]:
    made = [result_of(closure, None, closure.frame) for closure in closures(option(provider, "useFactory"))]
    return [*made, *flattened(*(option(provider, key) for key in ("useClass", "useValue", "useExisting")))]
