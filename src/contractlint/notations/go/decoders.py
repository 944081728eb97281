"""What a hand-written decoder accepts, such as an `UnmarshalYAML` that takes a string or a list.

Each path through the function is followed. One that ends well accepts what it decoded the input into.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import library_names, match_name
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import Result, alternatives
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.languages.go.files import Symbol
from contractlint.notations.go.library import PLAIN, UNDECODED, any_scalar
from contractlint.notations.go.marshalers import closure_of
from contractlint.notations.go.types import Type, Types
from contractlint.notations.scalar_types import limited, not_evaluated
from contractlint.project.checkout import Project
from contractlint.shapes.model import Shape, union

_NODE_KINDS = frozenset(("ScalarNode", "SequenceNode", "MappingNode"))
_SCALAR = frozenset(("ScalarNode",))
_LABELS = ("Kind", "Tag", "ShortTag", "Value", "Line", "Column", "Style")
"""The members of a YAML node that do not lead to the nodes inside it."""
_UNMARSHAL = re.compile(r"(?:gopkg\.in|go\.yaml\.in|github\.com/goccy)/\S*yaml\S*\.Unmarshal")
_NEW_ERROR = re.compile(r"fmt\.Errorf|(?:.*/)?x?errors\.(?:New|Newf|Errorf)")
_WRAPPED_ERROR = re.compile(r"(?:.*/)?errors\.(?:Wrapf?|WithStack|WithMessagef?)")
_MAX_PATHS = 256


class _Path(Struct, frozen=True):
    decoded: tuple[Type, ...] = ()
    """What the input was decoded into."""
    kinds: frozenset[str] = _NODE_KINDS
    facts: frozenset[tuple[form.Assign, bool]] = frozenset()
    """For each assignment of an `err`, whether it gave an error."""
    is_doubtful: bool = False
    """It took a turn that is not understood."""
    has_leaked: bool = False
    """Other code got the input, and may read more of it."""


def accepted(project: Project, function: Symbol, shape_of: Callable[[Type], Shape]) -> Shape | None:
    """None if some path accepts an input of which too little is known."""
    try:
        return _Decoder(project, function).shape(shape_of)
    except Unreadable:
        return None


class _Decoder:
    def __init__(self, project: Project, function: Symbol) -> None:
        closure = closure_of(project, function)
        if closure is None or not closure.form.parameters:
            raise Unreadable("this is not a decoder")
        self._function, self._frame, self._flow = function, enter(closure), flow_of(closure.form)
        self._body, self._input = closure.form.body, closure.form.parameters[-1]
        self._types = project.service(Types)
        self._accepting: dict[_Path, None] = {}
        self._refuses_more = False

    def shape(self, shape_of: Callable[[Type], Shape]) -> Shape | None:
        span, name = self._function.span, self._function.name
        self._run(self._body, [_Path(kinds=_SCALAR) if name.endswith(".UnmarshalText") else _Path()], {})
        if not self._accepting or not all(map(self._is_known, self._accepting)):
            return None
        members = []
        for decoded in dict.fromkeys(path.decoded for path in self._accepting):
            first, *others = list(map(shape_of, decoded)) or [any_scalar(span)]
            members.append(limited(first, others))
        shape = union(span, *members)
        return not_evaluated(span, shape, f"what else `{name}` refuses") if self._refuses_more else shape

    def _is_known(self, path: _Path) -> bool:
        """Code that picks a free-form value apart decides its shape, and so may code that is given a node."""
        if not path.decoded:
            return path.kinds == _SCALAR
        types = list(map(self._types.underlying, path.decoded))
        if any(map(self._is_free_form, types)):
            return False
        return not path.has_leaked or all(type_.kind == "basic" or type_.name in PLAIN for type_ in types)

    def _is_free_form(self, type_: Type) -> bool:
        """So is a map whose keys the code looks up."""
        if type_.kind == "map" and any(read.subscript for read in self._flow.reads):
            return True
        held = self._types.underlying(type_.arguments[-1]) if type_.kind in ("map", "slice") else type_
        return held.kind == "any" or held.name in UNDECODED

    def _run(self, node: Form | None, paths: list[_Path], left: dict[str, list[_Path]]) -> list[_Path]:
        """The paths that reach the end of a statement. Those that `break` or `continue` are put in `left`."""
        paths = list(dict.fromkeys(paths))
        if len(paths) > _MAX_PATHS or isinstance(node, form.Unsupported):
            raise Unreadable("this cannot be followed")
        match node:
            case _ if node is None or not paths:
                return paths
            case form.Block():
                for step in node.steps:
                    paths = self._run(step, paths, left)
                return paths
            case form.Labelled():
                own: list[_Path] = []
                return self._run(node.body, paths, left | {node.label: own}) + own
            case form.If():
                turns = [turn for path in paths for turn in self._test(node.test, path)]
                taken, other = ([path for path, holds in turns if holds is arm] for arm in (True, False))
                return self._run(node.then, taken, left) + self._run(node.otherwise, other, left)
            case form.While(test=header) | form.ForEach(source=header):
                paths = [replace(self._passed(header, path), is_doubtful=True) for path in paths]
                return paths + self._run(node.body, paths, left)
            case form.Leave(label="break" | "continue"):
                left.get(node.label, []).extend(paths)
            case form.Leave():
                self._return(node.value, paths)
            case form.Assign():
                return [after for path in paths for after in self._assign(node, path)]
            case _:
                return [after for path in paths for after, _ in self._value(node, path)]
        return []

    def _return(self, error: Form | None, paths: Iterable[_Path]) -> None:
        for before in paths:
            for path, fails in self._value(error, before):
                if not fails:
                    self._accepting[path] = None
                if fails is None or (fails and (path.is_doubtful or path.decoded)):
                    self._refuses_more = True

    def _assign(self, node: form.Assign, before: _Path) -> Iterator[_Path]:
        if node.binding == "existing":
            kept = (fact for fact in before.facts if fact[0].target.span.text != node.target.span.text)
            before = replace(before, facts=frozenset(kept))
        for path, value in self._value(node.value, before):
            yield path if value is None else replace(path, facts=path.facts | {(node, value)})

    def _test(self, node: Form, before: _Path) -> Iterator[tuple[_Path, bool]]:
        for path, holds in self._value(node, before):
            doubtful = replace(path, is_doubtful=True)
            yield from [(doubtful, True), (doubtful, False)] if holds is None else [(path, holds)]

    def _value(self, node: Form | None, path: _Path) -> list[tuple[_Path, bool | None]]:
        """Each way that an expression can go: True for true and for an error, None if that is not known."""
        match node:
            case None | form.Constant(value=None):
                return [(path, False)]
            case form.Name() if not self._is_input(node):
                if binders := self._flow.read_by(node):
                    return [(path, next((value for binder, value in path.facts if binder in binders), None))]
                return [(path, self._is_error(node) or None)]
            case form.Operation(operator="not", operands=[inner]):
                return [(after, not holds) for after, holds in self._test(inner, path)]
            case form.Logical():
                ways: list[tuple[_Path, bool | None]] = []
                for after, holds in self._test(node.left, path):
                    ways += (
                        self._value(node.right, after)
                        if holds == (node.operator == "and")
                        else [(after, holds)]
                    )
                return ways
            case form.Operation(operator="==", operands=[inner, form.Constant(value=None)]):
                return [(after, not holds) for after, holds in self._test(inner, path)]
            case form.Operation(
                operator="==", operands=[form.Member(key=form.Constant(value="Kind")) as read, kind]
            ):
                named = {name.rpartition(".")[2] for name in library_names(self._frame.trace(kind))}
                if self._is_input(read.target) and named & _NODE_KINDS:
                    sides = ((path.kinds & named, True), (path.kinds - named, False))
                    return [(replace(path, kinds=kinds), holds) for kinds, holds in sides if kinds]
            case form.Block(steps=[subject]) if self._is_input(subject):
                return [(path, None)]
            case form.Block(steps=[subject]):
                return self._value(subject, path)
            case form.Call():
                return self._call(node, path)
        return [(self._passed(node, path), None)]

    def _call(self, call: form.Call, path: _Path) -> list[tuple[_Path, bool | None]]:
        if target := self._target(call):
            return [(replace(path, decoded=(*path.decoded, target)), False), (path, True)]
        if call.arguments and match_name(self._frame.trace(call.callee), _WRAPPED_ERROR):
            return self._value(call.arguments[0], path)
        return [(path, True) if self._is_error(call) else (self._passed(call, path), None)]

    def _target(self, call: form.Call) -> Type | None:
        """What a call decodes the input into."""
        match call.callee, call.arguments:
            case form.Member(target=source, key=form.Constant(value="Decode")), [target]:
                pass
            case source, [target]:
                pass
            case callee, [source, target] if match_name(self._frame.trace(callee), _UNMARSHAL):
                pass
            case _:
                return None
        stated = next(stated_types(self._frame.trace(target)), None) if self._is_input(source) else None
        type_ = self._types.of_annotation(stated.annotation, {}) if stated else None
        type_ = type_.arguments[0] if type_ and type_.kind == "pointer" else type_
        if type_ and self._function.name.startswith(f"{type_.symbol and type_.symbol.name}."):
            raise Unreadable("this decoder may call itself")
        return type_

    def _is_error(self, node: Form) -> bool:
        """Whether it surely is one. An `error` that holds a pointer is never nil."""
        origin = self._frame.trace(node)
        stated = next(stated_types(origin), None)
        if stated and (stated.annotation.kind == "pointer" or getattr(node, "new", False)):
            return stated.annotation.span.text.endswith("Error")
        made = (option.site.callee if isinstance(option, Result) else None for option in alternatives(origin))
        return all(match_name(callee, _NEW_ERROR) for callee in made)

    def _passed(self, node: Form, path: _Path) -> _Path:
        """After code that is not followed."""
        parts = list(form.walk(node))
        looks = {
            part.target for part in parts if isinstance(part, form.Member) and part.key.span.text in _LABELS
        }
        leaks = any(self._is_input(part) and part not in looks for part in parts)
        return replace(path, has_leaked=True) if leaks else path

    def _is_input(self, node: Form) -> bool:
        return isinstance(node, form.Name) and self._flow.read_by(node) == (self._input,)
