"""The points on which the schema libraries, and their versions, differ.

Shared code asks for a behaviour and never for a library. Each library lists the behaviours that it has.
"""

from collections.abc import Mapping
from enum import IntEnum, auto

from msgspec import Struct

from contractlint.notations.builders.versions import Release, Version
from contractlint.shapes.declarations import Notation


class Behaviour(IntEnum):
    EXPORTS_CLASSES = auto()
    """An unknown export with a capital letter is a class, and no function that builds a schema."""
    TAKES_JSON_SCHEMA = auto()
    """An object literal may stand wherever a schema does."""
    WRAPPERS_KEEP_FIELDS = auto()
    """`pick` and its kin also work on an object schema that is wrapped, say in `optional`."""
    KEEPS_UNKNOWN_KEYS = auto()
    """Parsing leaves the keys that an object does not declare in its output."""
    INTERSECTION_SHARES_KEYS = auto()
    """A strict member of an intersection accepts the keys of the others."""
    CHECKS_TAKE_OPTIONS = auto()
    TRANSFORM_CAN_REFUSE = auto()
    """A transform gets a second argument, through which it may add an issue."""
    COUNTS_UTF16_UNITS = auto()
    """A maximum length counts an emoji as two."""
    COUNTS_CODE_POINTS = auto()
    """This overrides `COUNTS_UTF16_UNITS`. It is asked only about a string for which the two differ."""

    PARSES_ABSENT_KEYS = auto()
    """A field's schema is run on `undefined`. Otherwise its outermost wrapper decides."""
    ABSENT_KEY_NEEDS_MARK = auto()
    """Accepting `undefined` is not enough: a wrapper must say that the key may be left out."""
    IGNORES_ISSUES_OF_ABSENT_KEYS = auto()
    """An optional key may be left out even if its schema refuses `undefined` or its own default."""
    OPTIONAL_KEEPS_DEFAULT = auto()
    """A default inside `optional` is still filled in."""
    OPTIONAL_DROPS_TRANSFORMED_DEFAULT = auto()
    OUTPUT_FILLS_DEFAULTS = auto()
    OUTPUT_PRESENCE_BY_WRAPPERS = auto()
    """The inferred type has a key as optional only if a wrapper says so."""
    READS_TAG_FIRST = auto()
    """A discriminated union looks at its tag before it parses a member."""
    DEFAULTS_FILL_TAGS = auto()
    TUPLE_PARSES_ABSENT_ITEMS = auto()
    """A tuple may end early wherever the remaining items accept `undefined`."""
    TUPLE_ITEMS_ARE_LIKE_KEYS = auto()
    """A tuple may end early wherever the remaining items could be left out of an object."""

    MESSAGE_CALLBACK_TAKES_VALUE = auto()
    """The function that words a refinement's error gets the value, and not the issue."""
    MESSAGE_COVERS_ALL_ISSUES = auto()
    """A schema's `message` option is not only for a value of the wrong type."""
    ERROR_TEXT_COVERS_CHECKS = auto()
    """A schema's own error text speaks for those of its checks that have none."""
    MERGED_ISSUE_CODES = auto()
    """Issues have the codes `invalid_value` and `invalid_format`."""


class Releases(Struct, frozen=True):
    """The releases from `since` up to, but not including, `until`. None leaves an end open."""

    since: Release | None = None
    until: Release | None = None
    again_since: Release | None = None
    """Where a behaviour that was dropped came back."""

    def include(self, version: Version) -> bool:
        if self.since and not version.at_least(*self.since):
            return False
        if self.until and version.at_least(*self.until):
            return self.again_since is not None and version.at_least(*self.again_since)
        return True


ALWAYS = Releases()


class Dialect(Struct, eq=False):
    """One library at one version."""

    notation: Notation
    behaviours: Mapping[Behaviour, Releases]
    version: Version

    def has(self, behaviour: Behaviour) -> bool:
        """Ask this last: the answer may take reading a lockfile."""
        releases = self.behaviours.get(behaviour)
        return releases is not None and releases.include(self.version)
