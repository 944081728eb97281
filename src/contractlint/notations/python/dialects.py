"""How one version of a library reads a model. A version lists what differs from the defaults."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from contractlint.notations.python.coercions import Conversion, number_to_string
from contractlint.notations.python.scalars import Scalar


class Dialect(Struct, frozen=True, eq=False, kw_only=True):
    config_names: Mapping[str, str] = {}
    """Settings that it takes under an older name."""
    ignored_config: frozenset[str] = frozenset()
    config_defaults: Mapping[str, bool | str] = {}
    ignored_options: frozenset[str] = frozenset()
    """Arguments of `Field` that it only copies into the JSON Schema."""
    scalars: Mapping[str, Scalar] = {}
    """The types that it reads in another way."""
    generators: Mapping[str, Callable[[str], str]] = {}
    to_text: Conversion = number_to_string
    to_object: Conversion | None = None
    """What else it reads as a model or a dict."""
    infers_fields: bool = False
    """An attribute that has only a value is a field."""
    has_implicit_none: bool = False
    """A field that may be None has that as its default, and one with that default may be None."""
    literals_take_none: bool = True
    writes_decimal_as_number: bool = False
    reads_all_metadata: bool = True
    """False if `Field` is all that it looks for in `Annotated`."""
    encodes_json_types: bool = True
    """`json_encoders` also applies to strings, numbers and booleans."""
