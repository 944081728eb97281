"""The columns that a model inherits from a base class of a well-known library."""

from collections.abc import Iterable

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.notations.databases.rows import Column, Maker, computed_default, formatted, whole_number
from contractlint.shapes.model import Boolean, Default, Number, String


class Inherited(Struct, frozen=True):
    shape: Maker
    is_nullable: bool = False
    is_filled_in: bool = False
    default: bool | int | None = None
    is_key: bool = False
    is_relation: bool = False

    def column(self, name: str, span: Span) -> Column:
        default = None if self.default is None else Default(self.default, span)
        default = computed_default(span) if self.is_filled_in else default
        stored_name = f"{name}_id" if self.is_relation else name
        return Column(name, span, self.shape(span), self.is_nullable, default, stored_name)


def _text(longest: int | None = None, **options: bool) -> Inherited:
    return Inherited(lambda span: String(span, max_length=longest), **options)


def _flag(default: bool) -> Inherited:
    return Inherited(Boolean, default=default)


_COUNT = Inherited(lambda span: Number(span, integer=True, minimum=0), is_filled_in=True)
_STAMP = Inherited(formatted("date-time"), is_filled_in=True)
_MOMENT = Inherited(formatted("date-time"), is_nullable=True)
_UUID_KEY = Inherited(formatted("uuid"), is_filled_in=True, is_key=True)
_LINK = Inherited(whole_number, is_relation=True)
_STAMPS = {"created": _STAMP, "modified": _STAMP}
_KIN = ("ancestors", "children", "descendants", "siblings")
_BASE_USER = {"password": _text(128), "last_login": _MOMENT}
_USER = {
    **_BASE_USER,
    "username": _text(150),
    **dict.fromkeys(("first_name", "last_name"), _text(150, is_filled_in=True)),
    "email": _text(254, is_filled_in=True),
    **dict.fromkeys(("is_superuser", "is_staff"), _flag(False)),
    "is_active": _flag(True),
    "date_joined": _STAMP,
}
_SESSION = {
    "session_key": _text(40, is_key=True),
    "session_data": _text(),
    "expire_date": Inherited(formatted("date-time")),
}
DJANGO_BASES: dict[str, dict[str, Inherited]] = {
    "django.Model": {},
    "django.AbstractBaseUser": _BASE_USER,
    "django.AbstractUser": _USER,
    "django.User": _USER,
    "django.PermissionsMixin": {"is_superuser": _flag(False)},
    "django.Group": {"name": _text(150)},
    "django.AbstractBaseSession": _SESSION,
    "django.Session": _SESSION,
    "django_extensions.TimeStampedModel": _STAMPS,
    "django_lifecycle.LifecycleModel": {},
    "django_softdelete.SoftDeleteModel": {
        **dict.fromkeys(("deleted_at", "restored_at"), _MOMENT),
        "transaction_id": Inherited(formatted("uuid"), is_nullable=True),
    },
    "model_utils.TimeStampedModel": _STAMPS,
    "model_utils.TimeFramedModel": {"start": _MOMENT, "end": _MOMENT},
    "model_utils.SoftDeletableModel": {"is_removed": _flag(False)},
    "model_utils.UUIDModel": {"id": _UUID_KEY},
    "mptt.MPTTModel": dict.fromkeys(("lft", "rght", "tree_id", "level"), _COUNT),
    "ordered_model.OrderedModel": {"order": _COUNT},
    "polymorphic.PolymorphicModel": {
        "polymorphic_ctype": Inherited(whole_number, is_nullable=True, is_relation=True)
    },
    "safedelete.SafeDeleteModel": {"deleted": _MOMENT, "deleted_by_cascade": _flag(False)},
    "rules.RulesModel": {},
    "parler.TranslatableModel": {},
    "computedfields.ComputedFieldsModel": {},
    "solo.SingletonModel": {},
    "modelcluster.ClusterableModel": {},
    "taggit.TagBase": {"name": _text(100), "slug": _text(100, is_filled_in=True)},
    "taggit.ItemBase": {},
    "taggit.TaggedItemBase": {"tag": _LINK},
    "taggit.GenericTaggedItemBase": {"content_type": _LINK, "object_id": Inherited(whole_number)},
    "taggit.GenericUUIDTaggedItemBase": {"content_type": _LINK, "object_id": Inherited(formatted("uuid"))},
    "treebeard.MP_Node": {"path": _text(255, is_filled_in=True), "depth": _COUNT, "numchild": _COUNT},
    "treebeard.NS_Node": dict.fromkeys(("lft", "rgt", "tree_id", "depth"), _COUNT),
    "treebeard.AL_Node": {},
    "treenode.TreeNodeModel": {
        **{f"tn_{kin}_pks": _text(is_filled_in=True) for kin in _KIN},
        **{f"tn_{kin}_count": _COUNT for kin in _KIN},
        **dict.fromkeys(("tn_depth", "tn_index", "tn_level", "tn_priority", "tn_order"), _COUNT),
        "tn_parent": Inherited(whole_number, is_nullable=True, is_relation=True),
    },
}
"""Each is a model. The names are those of `short_names`."""
DJANGO_MIXINS = (
    *("builtins.object", "typing.Generic", "abc.ABC", "dirtyfields.DirtyFieldsMixin"),
    *("django_lifecycle.LifecycleModelMixin", "django_prometheus.ExportModelOperationsMixin()"),
    *("rules.RulesModelMixin", "django_fsm.ConcurrentTransitionMixin", "wagtail.Indexed"),
    "statemachine.MachineMixin",
)
"""These add no column."""
COUNTING_PACKAGES = ("django", "django_celery_beat", "django_celery_results", "taggit", "allauth")
"""The keys of their models are whole numbers, unless a base above says otherwise."""

_ACCOUNT = {
    "email": _text(320),
    "hashed_password": _text(1024),
    "is_active": _flag(True),
    **dict.fromkeys(("is_superuser", "is_verified"), _flag(False)),
}
_OAUTH = {
    "oauth_name": _text(100),
    "access_token": _text(1024),
    "expires_at": Inherited(whole_number, is_nullable=True),
    "refresh_token": _text(1024, is_nullable=True),
    **dict.fromkeys(("account_id", "account_email"), _text(320)),
}
_TOKEN = {"token": _text(43, is_key=True), "created_at": _STAMP}
_OWNER = {"user_id": Inherited(formatted("uuid"))}
SQLALCHEMY_BASES: dict[str, tuple[str, dict[str, Inherited]]] = {
    f"{package}.SQLAlchemyBase{name}": known
    for package in ("fastapi_users", "fastapi_users_db_sqlalchemy")
    for name, known in {
        "UserTable": ("user", _ACCOUNT),
        "UserTableUUID": ("user", {"id": _UUID_KEY} | _ACCOUNT),
        "OAuthAccountTable": ("oauth_account", _OAUTH),
        "OAuthAccountTableUUID": ("oauth_account", {"id": _UUID_KEY} | _OWNER | _OAUTH),
        "AccessTokenTable": ("accesstoken", _TOKEN),
        "AccessTokenTableUUID": ("accesstoken", _OWNER | _TOKEN),
    }.items()
}
"""Each with the name of its table."""


def short_names(names: Iterable[str]) -> list[str]:
    """The package and the last word, since a library exports one class from several modules."""
    return sorted(f"{name.partition('.')[0]}.{name.rpartition('.')[2]}" for name in names)
