"""The libraries whose values, types and decorators are understood. The import's package picks the row."""

from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.languages.typescript.resolver.specifiers import split_package
from contractlint.notations.typescript.package_addresses import split_address


class Library(Struct, frozen=True):
    """Its parts are named as `module:attribute`, and imported only when code uses the library."""

    packages: tuple[str, ...]
    reexported_by: dict[str, str] = {}
    """Other packages, with their name for the library or for a helper that hands a schema back."""
    values: str = ""
    """A function from a project, a `PackageImport` and a span to the module that the evaluator sees."""
    types: str = ""
    """A function from an `External`, a span and type arguments to a type, or None."""
    generated_types: str = ""
    """For a package that is generated from the checkout: a function from a context and an `External`."""
    base_classes: str = ""
    """A function that types a call after `extends`, from a context, a name, a span and arguments."""
    classes: str = ""
    """A function that reads a class which one of its decorators marks, and gives a `DecoratedType`."""


CLASS_VALIDATOR = Library(
    ("class-validator", "@nestjs/class-validator"),
    classes="contractlint.notations.class_validator.shapes:read_class",
)
"""It also reads the decorated classes that no library claims, and reports the decorators it cannot follow."""

LIBRARIES = [
    Library(
        ("zod", "@zod/zod", "@zod/mini"),
        reexported_by={
            **dict.fromkeys(("@hono/zod-openapi", "astro", "astro:content", "astro:schema"), "z"),
            **dict.fromkeys(("genkit", "@genkit-ai/core", "nestjs-zod", "@nest-zod/z"), "z"),
            **dict.fromkeys(("@nuxt/content", "@strapi/utils", "@medusajs/framework"), "z"),
            "@asteasolutions/zod-to-openapi": "OpenAPIRegistry",
            "@anatine/zod-openapi": "extendApi",
        },
        values="contractlint.notations.builders.zod.library:load",
        types="contractlint.notations.builders.zod.types:named_type",
    ),
    Library(
        ("valibot", "@valibot/valibot"),
        values="contractlint.notations.builders.valibot.library:load",
        types="contractlint.notations.builders.valibot.types:named_type",
    ),
    Library(
        ("@sinclair/typebox", "typebox"),
        reexported_by={
            "@fastify/type-provider-typebox": "Type",
            "@feathersjs/typebox": "Type",
            "elysia": "t",
        },
        values="contractlint.notations.builders.typebox.library:load",
        types="contractlint.notations.builders.typebox.types:named_type",
    ),
    CLASS_VALIDATOR,
    Library(("@prisma/client",), generated_types="contractlint.notations.databases.script_types:prisma_type"),
    Library(("drizzle-orm",), types="contractlint.notations.databases.script_types:drizzle_type"),
    Library(("typeorm",), types="contractlint.notations.databases.orms.typeorm:named_type"),
    Library(
        ("@nestjs/mapped-types", "@nestjs/swagger", "@nestjs/graphql"),
        base_classes="contractlint.notations.class_validator.mapped:mapped_class",
    ),
]

Role: TypeAlias = Literal["validates", "transforms", "describes", "unknown"]
"""One that describes serves documentation, storage or wiring, and leaves an instance's JSON as it is."""
_DESCRIBING = (
    "@nestjs/swagger @nestjs/graphql type-graphql class-validator-jsonschema "
    "typeorm @nestjs/typeorm @nestjs/mongoose @typegoose/typegoose "
    "@angular/core inversify tsyringe typedi lit @lit/context lit-element mobx"
)
_SEQUELIZE = (
    "Table Column PrimaryKey AutoIncrement AllowNull Default Unique Index Comment ForeignKey BelongsTo "
    "BelongsToMany HasMany HasOne CreatedAt UpdatedAt DeletedAt"
)
_DECORATOR_ROLES: dict[str, tuple[Role, str | None]] = {
    # Each package has its role, and the exports that this holds for if it is not all of them.
    **dict.fromkeys(CLASS_VALIDATOR.packages, ("validates", None)),
    **dict.fromkeys(
        ("class-transformer", "@nestjs/class-transformer"), ("transforms", "Type Expose Exclude Transform")
    ),
    **dict.fromkeys(_DESCRIBING.split(), ("describes", None)),
    "@nestjs/common": ("describes", "Injectable Inject Optional Controller Module Global SetMetadata"),
    "sequelize-typescript": ("describes", _SEQUELIZE),
}


def library_of(package: str) -> Library | None:
    """The library that a package is or re-exports. `package` may be an address such as `npm:zod@4`."""
    address = split_address(package)
    name = address[0] if address else package
    for library in LIBRARIES:
        if name in library.packages or name in library.reexported_by:
            return library
    return None


def packages_with_values() -> tuple[str, ...]:
    """The packages whose exports the evaluator is given."""
    libraries = (library for library in LIBRARIES if library.values)
    return tuple(name for library in libraries for name in (*library.packages, *library.reexported_by))


def role_of(specifier: str, name: str) -> Role:
    """The role of the decorator that a module exports under this name."""
    package = split_package(specifier)[0] if specifier else ""
    role, names = _DECORATOR_ROLES.get(package) or _DECORATOR_ROLES.get(
        package.partition(".")[0], ("unknown", None)
    )
    return role if names is None or name in names.split() else "unknown"
