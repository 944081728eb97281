"""The names of the standard library, and of crates that stand in for parts of it, by what they do."""

from typing import TypeAlias

Outside: TypeAlias = tuple[str, ...]
"""The path of something in the standard library or a third-party crate."""


def keys_in(crate: str, names: str) -> list[str]:
    return [f"{crate}::{name}" for name in names.split()]


def key_of(path: Outside) -> str:
    """A type is known by its crate and last name, since crates export one type under several paths."""
    is_standard = path[:2] == ("prost", "alloc")
    return f"{'std' if is_standard else path[0]}::{path[-1]}"


INTEGER_WIDTHS = ("8", "16", "32", "64", "128", "size")
PRIMITIVES = frozenset(
    [*(sign + width for sign in "iu" for width in INTEGER_WIDTHS), "f32", "f64", "bool", "char", "str"]
)
PRELUDE = PRIMITIVES | {"String", "Vec", "Box", "Option", "Result", "Some", "None", "Ok", "Err", "Default"}

TEXTS = [
    *keys_in("std", "String str PathBuf Path"),
    *keys_in("camino", "Utf8PathBuf Utf8Path"),
    *("smol_str::SmolStr", "compact_str::CompactString", "arcstr::ArcStr", "secrecy::SecretString"),
    *("ecow::EcoString", "kstring::KString"),
]
POINTERS = frozenset(
    [
        *keys_in("std", "Box Rc Arc Cell RefCell Mutex RwLock Wrapping Saturating Reverse"),
        *keys_in("parking_lot", "Mutex RwLock"),
        *keys_in("ordered_float", "OrderedFloat NotNan"),
        *("std::Cow", "zeroize::Zeroizing", "secrecy::Secret", "secrecy::SecretBox", "sqlx::Json"),
    ]
)
"""They stand for their first type argument."""

LISTS = frozenset(
    [
        *keys_in("std", "Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet"),
        *("indexmap::IndexSet", "hashbrown::HashSet", "rustc_hash::FxHashSet", "ahash::AHashSet"),
        *("ahash::HashSet", "dashmap::DashSet", "arrayvec::ArrayVec", "thin_vec::ThinVec", "im::Vector"),
    ]
)
MAPS = frozenset(
    [
        *keys_in("std", "HashMap BTreeMap"),
        *("indexmap::IndexMap", "hashbrown::HashMap", "rustc_hash::FxHashMap", "ahash::AHashMap"),
        *("ahash::HashMap", "dashmap::DashMap", "im::HashMap", "im::OrdMap"),
    ]
)

_WEB_NAMES = frozenset(
    [
        *keys_in("axum", "Router Json Query Form Path State Extension StatusCode MethodFilter MethodRouter"),
        *keys_in("axum", "routing extract serve any on get post put patch delete head options"),
        *keys_in("tauri", "command AppHandle State Window WebviewWindow Webview"),
    ]
)


def is_well_known(path: Outside) -> bool:
    """Whether a crate is known to have this name, so that a glob import of it may bring the name in."""
    key = key_of(path)
    return any(key in table for table in (TEXTS, POINTERS, LISTS, MAPS, _WEB_NAMES))
