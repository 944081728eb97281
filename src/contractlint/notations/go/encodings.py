"""The libraries that fill a struct in from its tags, and where each departs from encoding/json."""

from msgspec import Struct
from msgspec.structs import replace

from contractlint.languages.go.lowering_types import StructField
from contractlint.languages.go.tokens import Tag

KEEPS_THE_REST = "remain"
"""The option of a map that takes every key which no field has."""


class Encoding(Struct, frozen=True):
    key: str
    """Of its entry in a tag."""
    encoders: tuple[str, ...]
    decoders: tuple[str, ...]
    """The methods that take a type's encoding over, the strongest first."""
    merge_option: str = ""
    """It merges a struct's fields into its holder's. Without such an option, embedding does that."""
    ignores_case: bool = True
    """If not, a field without a name goes by its own in lower case."""

    def tag_of(self, field: StructField) -> tuple[Tag, bool]:
        """The `json` tag that would mean the same, and whether the field is merged into its holder."""
        if self is JSON:
            return field.tag, field.is_embedded
        stated = field.tag.entries.get(self.key, "")
        name, *options = stated.split(",")
        is_merged = self.merge_option in options if self.merge_option else field.is_embedded
        if self.merge_option and is_merged:
            name = ""
        elif not name and not self.ignores_case:
            name = field.name.lower()
        # These libraries also leave out a struct that is empty.
        kept = ["omitzero"] if "omitempty" in options or "omitzero" in options else []
        kept += [KEEPS_THE_REST] if KEEPS_THE_REST in options or self.merge_option in options else []
        return replace(field.tag, name=name, options=tuple(kept), is_hidden=stated == "-"), is_merged


JSON = Encoding(
    "json",
    ("MarshalJSONTo", "MarshalJSON", "MarshalText"),
    ("UnmarshalJSONFrom", "UnmarshalJSON", "UnmarshalText"),
)
YAML = Encoding(
    "yaml", ("MarshalYAML", "MarshalText"), ("UnmarshalYAML", "UnmarshalText"), "inline", ignores_case=False
)
TOML = Encoding("toml", ("MarshalTOML", "MarshalText"), ("UnmarshalTOML", "UnmarshalText"))
_MAP_DECODERS = ("UnmarshalMapstructure", "UnmarshalText")
_MAPSTRUCTURE = Encoding("mapstructure", _MAP_DECODERS, _MAP_DECODERS, "squash")
ENCODINGS = {encoding.key: encoding for encoding in (JSON, YAML, TOML, _MAPSTRUCTURE)}
"""A struct is read by the first of these that its tags name."""
