"""One spelling for each library name that has several."""

from functools import cache
from importlib import import_module

_ROOTS = {
    "typing_extensions": "typing",
    "mypy_extensions": "typing",
    "collections": "typing",
    "pydantic_core": "pydantic",
    "pydantic_settings": "pydantic",
    "pydantic_extra_types": "pydantic",
    "sqlmodel": "pydantic",
    "attr": "attrs",
    "aenum": "enum",
    "strenum": "enum",
}
_SAME = {
    "builtins.list": "typing.List typing.Sequence typing.MutableSequence typing.Iterable typing.Collection",
    "builtins.dict": "typing.Dict typing.Mapping typing.MutableMapping typing.DefaultDict typing.defaultdict "
    "typing.OrderedDict typing.ChainMap types.MappingProxyType",
    "builtins.set": "typing.Set typing.MutableSet typing.AbstractSet typing.FrozenSet builtins.frozenset",
    "builtins.tuple": "typing.Tuple",
    "builtins.type": "typing.Type",
    "builtins.str": "typing.Text typing.LiteralString typing.AnyStr",
    "typing.Deque": "typing.deque",
    "typing.Any": "builtins.object typing.Hashable pydantic.JsonValue msgspec.Raw",
    "typing.Never": "typing.NoReturn",
    "re.Pattern": "typing.Pattern",
    "pathlib.Path": "pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath os.PathLike",
    "enum.StrEnum": "backports.StrEnum",
    "pydantic.BaseModel": "pydantic.GenericModel pydantic.SQLModel ninja.Schema",
    "pydantic.Field": "pydantic.FieldInfo fastapi.Query fastapi.Body fastapi.Path fastapi.Form ninja.Field",
    "pydantic.ConfigDict": "pydantic.SettingsConfigDict pydantic.SQLModelConfig",
    "dataclasses.dataclass": "attrs.define attrs.frozen attrs.mutable attrs.dataclass attrs.s",
    "dataclasses.field": "attrs.field attrs.ib attrs.attrib",
}
_CANONICAL = {other: name for name, others in _SAME.items() for other in others.split()}
LABELLED_ENUM_BASES = ("django.TextChoices", "django.IntegerChoices")
"""A member of these is written as its value and then its label."""
ENUM_BASES = (
    "enum.Enum",
    "enum.StrEnum",
    "enum.IntEnum",
    "enum.ReprEnum",
    "enum.Flag",
    "enum.IntFlag",
    *LABELLED_ENUM_BASES,
)
_STAR_SAFE = frozenset(
    {
        "abc",
        "collections",
        "collections.abc",
        "dataclasses",
        "datetime",
        "decimal",
        "enum",
        "pathlib",
        "typing",
        "uuid",
        "fractions",
        "zoneinfo",
    }
)
_NEWER_TYPING = frozenset({"ReadOnly", "TypeIs", "TypeAliasType", "NoDefault", "NoExtraItems", "override"})
"""The checked code may be for a later Python than the one that runs this."""
_STAR_NAMES = {
    "pydantic": "AfterValidator AliasChoices AliasGenerator AliasPath BaseModel BeforeValidator ConfigDict "
    "Discriminator Field PlainSerializer PlainValidator PrivateAttr RootModel Strict StringConstraints Tag "
    "SerializeAsAny SkipValidation Secret InstanceOf OnErrorOmit UrlConstraints WithJsonSchema "
    "WrapSerializer TypeAdapter WrapValidator Json JsonValue computed_field conint confloat constr conlist "
    "conset create_model field_serializer field_validator model_serializer model_validator root_validator "
    "validator condecimal conbytes condate confrozenset "
    "StrictStr StrictInt StrictFloat StrictBool FiniteFloat PositiveInt NegativeInt NonNegativeInt "
    "NonPositiveInt PositiveFloat NegativeFloat NonNegativeFloat NonPositiveFloat Latitude Longitude "
    "ByteSize AwareDatetime NaiveDatetime DateTime Date PastDatetime FutureDatetime PastDate FutureDate "
    "Duration UUID1 UUID3 UUID4 UUID5 UUID6 UUID7 UUID8 AnyUrl Url FileUrl MultiHostUrl PostgresDsn "
    "CockroachDsn MySQLDsn MariaDBDsn RedisDsn MongoDsn KafkaDsn AmqpDsn NatsDsn ClickHouseDsn "
    "SnowflakeDsn AnyHttpUrl AnyWebsocketUrl FtpUrl HttpUrl WebsocketUrl EmailStr SecretStr SecretBytes "
    "StrictBytes NameEmail ImportString PaymentCardNumber Base64Str Base64Bytes Base64UrlStr "
    "Base64UrlBytes FilePath DirectoryPath NewPath IPvAnyAddress IPvAnyNetwork IPvAnyInterface "
    "TimeZoneName PhoneNumber Color MacAddress SemanticVersion CountryAlpha2 CountryAlpha3 LanguageAlpha2 "
    "ULID",
    "beanie": "PydanticObjectId",
    "ipaddress": "IPv4Address IPv6Address IPv4Network IPv6Network IPv4Interface IPv6Interface",
    "re": "Pattern",
    "decimal": "Decimal",
    "uuid": "UUID",
    "msgspec": "Meta Struct UNSET UnsetType field",
    "annotated_types": "Ge Gt Interval Le Len Lt MaxLen MinLen MultipleOf Predicate",
}


@cache
def canonical(dotted: str) -> str:
    """The library and the last name: `pydantic.fields.Field` is `pydantic.Field`, `typing.List` is a list."""
    root = "pydantic" if ".pydantic_v1." in dotted else dotted.partition(".")[0]
    name = f"{_ROOTS.get(root, root)}.{dotted.rpartition('.')[2]}"
    return _CANONICAL.get(name, name)


def has_name(library: str, name: str) -> bool:
    """Whether `from library import *` is known to bring the name."""
    library = "typing" if library == "typing_extensions" else library
    if library == "typing" and name in _NEWER_TYPING:
        return True
    if library in _STAR_SAFE:
        return name in getattr(import_module(library), "__all__", _STAR_NAMES.get(library, "").split())
    return name in _STAR_NAMES.get(library.partition(".")[0], "").split()
