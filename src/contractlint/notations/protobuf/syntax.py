"""The messages and enums of one .proto file. The grammar is Buf's, as proto-schema-parser ships it."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from antlr4 import CommonTokenStream, InputStream, PredictionMode, Token
from antlr4.error.ErrorListener import ErrorListener
from msgspec import Struct
from proto_schema_parser.antlr.ProtobufLexer import ProtobufLexer
from proto_schema_parser.antlr.ProtobufParser import ProtobufParser

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span

Node: TypeAlias = Any
"""A node of the parser's tree, which has no type annotations."""
Options: TypeAlias = dict[str, Span]
"""The value of each option, by its name as it is written."""


class FieldSyntax(Struct):
    name: str
    span: Span
    type_name: str
    type_span: Span
    options: Options
    label: str = ""
    """`optional`, `required` or `repeated`."""
    key_type: str = ""
    """Set for a map."""
    oneof: Span | None = None
    """The name of the `oneof` that it stands in."""


class Named(Struct, eq=False):
    full_name: str
    """With its package and the messages around it."""
    span: Span
    extent: Span
    file: "ProtoFile"


class Message(Named, eq=False):
    fields: list[FieldSyntax] = []
    options: Options = {}
    """Its own, and those of its `oneof`s."""
    extensions: Span | None = None


class Enum(Named, eq=False):
    values: list[tuple[Span, int]] = []
    """Each name, with its number."""


class ProtoFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        tree = _parse(source)
        elements = tree.fileElement()
        level = tree.syntaxDecl().syntaxLevel().getText()[1:-1] if tree.syntaxDecl() else "proto2"
        self.syntax: str = "editions" if tree.editionDecl() else level
        packages = _parts(elements, "packageDecl")
        self.package: str = next((node.packageName().getText() for node in packages), "")
        self.imports: dict[str, bool] = {
            node.importedFileName().getText()[1:-1]: bool(node.PUBLIC())
            for node in _parts(elements, "importDecl")
        }
        """Whether each import is public."""
        self.options = self._options(_parts(elements, "optionDecl"))
        self.types: dict[str, Message | Enum] = {}
        """By full name."""
        self._add_types(self.package, elements)

    def _add_types(self, scope: str, elements: list[Node]) -> None:
        for node in _parts(elements, "messageDecl"):
            self._add_message(scope, node.messageName(), node)
        for node in _parts(elements, "enumDecl"):
            name = self._span(node.enumName())
            enum = Enum(qualified(scope, name.text), name, self._span(node), self)
            for value in _parts(node.enumElement(), "enumValueDecl"):
                enum.values.append((self._span(value.enumValueName()), _integer(value.enumValueNumber())))
            self.types[enum.full_name] = enum

    def _add_message(self, scope: str, name: Node, node: Node) -> None:
        message = Message(qualified(scope, name.getText()), self._span(name), self._span(node), self)
        self.types[message.full_name] = message
        elements = node.messageElement()
        message.options = self._options(_parts(elements, "optionDecl"))
        message.extensions = next(map(self._span, _parts(elements, "extensionRangeDecl")), None)
        for element in elements:
            self._add_member(message, element.getChild(0), None)
        self._add_types(message.full_name, elements)

    def _add_member(self, message: Message, node: Node, oneof: Span | None) -> None:
        if isinstance(node, ProtobufParser.MessageFieldDeclContext):
            node = node.fieldDeclWithCardinality() or node
        if isinstance(node, ProtobufParser.OneofDeclContext):
            message.options |= self._options(_parts(node.oneofElement(), "optionDecl"))
            for element in node.oneofElement():
                self._add_member(message, element.getChild(0), self._span(node.oneofName()))
        elif hasattr(node, "fieldName"):
            message.fields.append(self._field(message, node, oneof))

    def _field(self, message: Message, node: Node, oneof: Span | None) -> FieldSyntax:
        name, key_type = node.fieldName().getText(), ""
        if hasattr(node, "GROUP"):
            # A group declares a message and, in lower case, a field of that type.
            self._add_message(message.full_name, node.fieldName(), node)
            name, type_ = name.lower(), node.fieldName()
        elif hasattr(node, "mapType"):
            key_type, type_ = node.mapType().mapKeyType().getText(), node.mapType().typeName()
        else:
            type_ = node.children[node.children.index(node.fieldName()) - 1]
        label = node.fieldCardinality() if hasattr(node, "fieldCardinality") else None
        options = node.compactOptions().compactOption() if node.compactOptions() else []
        return FieldSyntax(
            name,
            self._span(node.fieldName()),
            type_.getText(),
            self._span(type_),
            self._options(options),
            label.getText() if label else "",
            key_type,
            oneof,
        )

    def _options(self, nodes: Iterable[Node]) -> Options:
        return {node.optionName().getText(): self._span(node.optionValue()) for node in nodes}

    def _span(self, node: Node) -> Span:
        return self.source.span(node.start.start, node.stop.stop + 1)


def qualified(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def _parts(elements: list[Node], rule: str) -> Iterator[Node]:
    return filter(None, (getattr(element, rule)() for element in elements))


def _integer(node: Node) -> int:
    text = node.getText()
    digits = text.lstrip("-").lower()
    try:
        return int(text, 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10)
    except ValueError:
        return -1  # The compiler refuses it, and its name is all that JSON carries.


class _Lexer(ProtobufLexer):  # type: ignore[misc]
    def emit(self) -> Node:
        # The grammar keeps comments, and so refuses them in many places where the compiler allows them.
        if self._type in (self.LINE_COMMENT, self.BLOCK_COMMENT):
            self._channel = Token.HIDDEN_CHANNEL
        return super().emit()


class _FirstError(ErrorListener):  # type: ignore[misc]
    def __init__(self, source: Source) -> None:
        self._source = source

    def syntaxError(self, recognizer: Node, token: Node, line: int, column: int, *details: Node) -> None:
        found = "the end of the file" if token and token.type == Token.EOF else "this"
        message = f"{self._source.path} is not valid protobuf: {found} is not expected here"
        raise Unreadable(message, self._source.line_span(line, column + 1, 1))


def _parse(source: Source) -> Node:
    lexer = _Lexer(InputStream(source.text))
    parser = ProtobufParser(CommonTokenStream(lexer))
    for recognizer in (lexer, parser):
        recognizer.removeErrorListeners()
        recognizer.addErrorListener(_FirstError(source))
    # It is several times faster than the default, and this grammar needs no more.
    parser._interp.predictionMode = PredictionMode.SLL
    try:
        return parser.file_()
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply", source.span()) from None
