"""What one module declares: its items, `use` paths and `impl` blocks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Annotation, TypeParameter
from contractlint.languages.rust.attributes import Attributes, attributed
from contractlint.languages.rust.files import RustSyntaxFile
from contractlint.languages.rust.lowering_types import TypeLowering
from contractlint.languages.rust.tokens import name_of, path_of, reparse
from contractlint.languages.syntax import SyntaxFile, child_of_type, children, parse, text
from contractlint.project.checkout import Project

Space: TypeAlias = Literal["type", "value"]
_SPACES: dict[str, Space] = {
    **dict.fromkeys(
        ("struct_item", "enum_item", "union_item", "type_item", "trait_item", "mod_item"), "type"
    ),
    **dict.fromkeys(("const_item", "static_item", "function_item", "function_signature_item"), "value"),
}
ItemKind: TypeAlias = Literal[
    "struct", "enum", "variant", "alias", "trait", "module", "const", "static", "function", "impl", "other"
]
_KINDS: dict[str, ItemKind] = {
    "struct_item": "struct",
    "enum_item": "enum",
    "enum_variant": "variant",
    "type_item": "alias",
    "trait_item": "trait",
    "mod_item": "module",
    "const_item": "const",
    "static_item": "static",
    "function_item": "function",
    "function_signature_item": "function",
    "impl_item": "impl",
}
_LOCAL_ITEM = re.compile(rb"(?:^|[{;\]])\s*(?:use|struct|enum|type|const|static|impl|(?:async )?fn)\b", re.M)
_GLOB = re.compile(r"(?:::|[{,])\s*\*\s*[;,}]")


class Item:
    """An item, or a field or variant of one."""

    def __init__(
        self, module: "RustModule", node: Node, attributes: list[Node], parent: "Item | None"
    ) -> None:
        self.module = module
        self.node = node
        self.parent = parent
        self._attributes = attributes
        is_place = node.type.endswith(("_type", "_identifier"))
        self._name = None if is_place else node.child_by_field_name("name")
        self.name = name_of(self._name)
        self.kind = _KINDS.get(node.type, "other")

    @cached_property
    def attributes(self) -> Attributes:
        return Attributes(self.module.file, self._attributes)

    @cached_property
    def span(self) -> Span:
        return self.module.file.span(self._name or self.node)

    @cached_property
    def members(self) -> "list[Item]":
        """Its fields, variants or associated items."""
        return Item.listed(self.module, self.node.child_by_field_name("body"), self)

    @staticmethod
    def listed(module: "RustModule", body: Node | None, parent: "Item | None" = None) -> "list[Item]":
        """The parts of any list, less those that `cfg` leaves out."""
        members = (Item(module, node, attributes, parent) for node, attributes in attributed(body))
        return [member for member in members if not member._attributes or member.attributes.is_compiled]

    @cached_property
    def whole_span(self) -> Span:
        """With its attributes."""
        first = (*self._attributes, self.node)[0]
        return self.module.file.source.byte_span(first.start_byte, self.node.end_byte)

    def member(self, name: str) -> "Item | None":
        return next((member for member in self.members if member.name == name), None)

    @property
    def style(self) -> Literal["unit", "tuple", "named"]:
        """Of a struct or variant."""
        body = self.node.child_by_field_name("body")
        return "unit" if body is None else "named" if body.type == "field_declaration_list" else "tuple"

    @cached_property
    def annotation(self) -> Annotation:
        """The type of a field or constant, what an alias names, or what an `impl` block is for."""
        # In a tuple struct the field is nothing but its type.
        stated = self.node.child_by_field_name("type") if self._name or self.kind == "impl" else None
        return TypeLowering(self.module.file).annotation(stated or self.node)

    @cached_property
    def type_parameters(self) -> tuple[TypeParameter, ...]:
        return TypeLowering(self.module.file).type_parameters(self.node)

    def type_parameter_span(self, name: str) -> Span:
        declared = children(self.node.child_by_field_name("type_parameters"))
        named = (node for node in declared if name_of(node.child_by_field_name("name")) == name)
        return self.module.file.span(next(named, self.node))

    @property
    def type_name(self) -> str:
        """The last name of the type that an `impl` block is for."""
        return "".join(path_of(self.node.child_by_field_name("type"))[-1:])

    @property
    def trait_name(self) -> str:
        """The last name of the trait that an `impl` block implements."""
        return "".join(path_of(self.node.child_by_field_name("trait"))[-1:])

    @property
    def has_parameters(self) -> bool:
        return bool(children(self.node.child_by_field_name("parameters")))

    @property
    def is_mutable(self) -> bool:
        return child_of_type(self.node, "mutable_specifier") is not None

    @property
    def text(self) -> str:
        """Without its attributes."""
        return text(self.node)

    @property
    def body_text(self) -> str:
        return text(self.node.child_by_field_name("body"))

    @cached_property
    def local_scope(self) -> "RustModule":
        """Where the names in a function's body are looked up: among the items that it declares, if any."""
        body = self.node.child_by_field_name("body")
        if body is None or not _LOCAL_ITEM.search(body.text or b""):
            return self.module
        return RustModule(self.module.project, self.module.path, self)

    @property
    def doc(self) -> str:
        stated = (meta for meta in self.attributes.all if meta.name == "doc" and meta.is_string)
        lines = [self.module.file.doc(self.node), *(meta.string.strip() for meta in stated)]
        return "\n".join(filter(None, lines))

    @property
    def is_public(self) -> bool:
        return child_of_type(self.node, "visibility_modifier") is not None

    def require_intact(self) -> None:
        for node in (*self._attributes, self.node):
            self.module.file.require_intact(node)


class Use(Struct, frozen=True):
    path: tuple[str, ...]
    statement: Item


class Index:
    """Where `cfg` gives a name several meanings, all are listed."""

    def __init__(self, module: "RustModule") -> None:
        self.items: dict[tuple[Space, str], list[Item]] = defaultdict(list)
        self.uses: dict[str, list[Use]] = defaultdict(list)
        self.globs: list[Use] = []
        self.impls: list[Item] = []
        self.opaque: list[Node] = []
        """Macros and syntax errors, which may declare anything."""
        self.in_order: list[Item] = []
        """The named items and `impl` blocks."""
        for node, attributes in _local_items(module.body) if module.is_local else attributed(module.body):
            self._add(Item(module, node, attributes, None))

    def _add(self, item: Item) -> None:
        node = item.node
        if space := _SPACES.get(node.type):
            self.items[space, item.name].append(item)
            self.in_order.append(item)
        elif node.type == "impl_item":
            self.impls.append(item)
            self.in_order.append(item)
        elif node.type == "use_declaration":
            self._add_uses(item)
        elif node.type == "extern_crate_declaration":
            path = ("crate",) if item.name == "self" else ("", item.name)
            self.uses[name_of(node.child_by_field_name("alias")) or item.name].append(Use(path, item))
        elif statics := _lazy_statics(node):
            for static in statics:
                self._add(Item(item.module, static, [], None))
            return
        if node.has_error or node.type in ("macro_invocation", "expression_statement", "macro_definition"):
            self.opaque.append(node)

    def _add_uses(self, statement: Item) -> None:
        pending: list[tuple[tuple[str, ...], Node | None]]
        pending = [((), statement.node.child_by_field_name("argument"))]
        while pending:
            prefix, node = pending.pop()
            if node is None:
                continue
            inner = node.child_by_field_name("path")
            if node.type == "use_list":
                pending.extend((prefix, child) for child in reversed(children(node)))
            elif node.type == "scoped_use_list":
                pending.append((prefix + path_of(inner), node.child_by_field_name("list")))
            elif node.type == "use_wildcard":
                self.globs.append(Use(prefix + path_of(next(iter(children(node)), None)), statement))
            else:
                is_renamed = node.type == "use_as_clause"
                path = prefix + path_of(inner if is_renamed else node)
                path = path[:-1] if prefix and path[-1:] == ("self",) else path
                if path:
                    name = name_of(node.child_by_field_name("alias")) if is_renamed else path[-1]
                    self.uses[name].append(Use(path, statement))


class RustModule:
    """A file, which is parsed when first asked about, an inline `mod` block, or the body of a function."""

    def __init__(self, project: Project, path: str, inline: Item | None = None) -> None:
        self.project = project
        self.path = path
        self.inline = inline
        self.parent = inline.module if inline else None
        self.is_local = inline is not None and inline.kind == "function"
        """The names of the module around it are visible in it too."""
        self.is_placed = inline is not None
        """Whether `parent` is known; a crate's root has none."""

    @cached_property
    def file(self) -> SyntaxFile:
        return parse(self.project, self.path, RustSyntaxFile)

    @property
    def body(self) -> Node | None:
        return self.inline.node.child_by_field_name("body") if self.inline else self.file.root

    @cached_property
    def index(self) -> Index:
        return Index(self)

    @cached_property
    def _has_globs(self) -> bool:
        return bool(_GLOB.search(self.project.source(self.path).text))

    def may_export(self, name: str) -> bool:
        """Decided on the text, which spares parsing every file behind a glob."""
        return name in self.project.source(self.path).text or self._has_globs

    @property
    def folders(self) -> list[str]:
        """Where the files of its `mod` items may be. Roots and `#[path]` files own their whole folder."""
        if self.inline:
            moved = self.inline.attributes.named("path")
            name = moved.string if moved else self.inline.name
            return [posixpath.join(folder, name) for folder in self.inline.module.folders]
        folder, name = posixpath.split(self.path)
        return [folder] if name == "mod.rs" else [self.path.removesuffix(".rs"), folder]

    def opaque_mention(self, name: str) -> Node | None:
        """A macro call or a damaged stretch that may be what declares a name."""
        pattern = re.compile(rf"\b{re.escape(name)}\b|\Ainclude\w*!|\A\w+::include\w*!")
        return next((node for node in self.index.opaque if pattern.search(text(node))), None)


def _local_items(body: Node | None) -> Iterator[tuple[Node, list[Node]]]:
    """Those of all the blocks in a function, which are taken to share one scope."""
    pending = [body]
    while pending:
        for node, attributes in attributed(pending.pop()):
            if node.type in _SPACES or node.type in ("impl_item", "use_declaration"):
                yield node, attributes
            elif _LOCAL_ITEM.search(node.text or b""):
                pending.append(node)


def _lazy_statics(node: Node) -> list[Node]:
    call = node.named_child(0) if node.type == "expression_statement" else node
    if call is None or path_of(call.child_by_field_name("macro"))[-1:] != ("lazy_static",):
        return []
    tree = child_of_type(call, "token_tree")
    items = reparse(tree.start_byte + 1, (tree.text or b"")[1:-1]) if tree else []
    return [item for item in items if item.type == "static_item"]
