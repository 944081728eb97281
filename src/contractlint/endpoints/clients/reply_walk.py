"""Where a reply has been followed so far, and the steps by which it is followed on."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from contractlint.endpoints.clients.parents import is_on_failure, parents_in
from contractlint.endpoints.clients.reply_notes import Notes
from contractlint.endpoints.clients.request import TEXT, Position
from contractlint.endpoints.clients.states import State, state_type
from contractlint.endpoints.clients.tolerance import is_ruled_out
from contractlint.endpoints.clients.uses import uses_of
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import Binder
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Frame, Origin, Site
from contractlint.ir import form
from contractlint.ir.form import Form

_MAX_STEPS = 600
_MAX_DEPTH = 64


class Walk(ABC):
    def __init__(self) -> None:
        self.notes = Notes()
        self.escaped: list[tuple[Frame, Position]] = []
        """The functions that return it to callers which are not known."""
        self._seen: set[tuple[Form, Frame, Position]] = set()
        self._trail: list[Form] = []
        self._callbacks: dict[Frame, list[Position]] = {}
        self._put_off: dict[Form, dict[Position, tuple[Callable[[Position], None], bool]]] = {}
        """The ways on into state and components, which are taken only if no type says what is expected."""
        self.states: list[State] = []
        """Those whose readers are being followed."""
        self._has_unknown_callback = False

    @property
    def is_body_used(self) -> bool:
        """Some code takes the body, whether or not it is seen what that expects."""
        held = (
            position.holds for node, _, position in self._seen if isinstance(node, form.Name | form.Member)
        )
        return self._has_unknown_callback or any(holds in ((), (TEXT,)) for holds in held)

    def follow_further(self, typed: tuple[str, ...] | None) -> None:
        """Into state, markup and components, but not for the part that has a type."""
        with self.notes.far_from_request():
            while self._put_off and len(self._seen) <= _MAX_STEPS:
                ways = self._put_off.pop(next(iter(self._put_off)))
                places = sorted({position.inside for position in ways}, key=len)
                # Of `reply.items || reply.rows`, it is not known which one the later reads are of.
                if len(places) > 1 and [len(place) for place in places] != [0, 1]:
                    continue
                for position, (follow, is_shared) in ways.items():
                    self.notes.is_shared = is_shared
                    if typed is None or position.inside[: len(typed)] != typed:
                        follow(position)

    def later(self, node: Form, position: Position, follow: Callable[[Position], None]) -> None:
        self._put_off.setdefault(node, {})[position] = follow, self.notes.is_shared

    def follow_result(self, site: Site, position: Position) -> None:
        self.follow(site.form, site.frame, position)

    def follow(self, node: Form, frame: Frame, position: Position | None) -> None:
        if position is None or (node, frame, position) in self._seen or len(self._seen) > _MAX_STEPS:
            return
        # Code that walks a tree comes back to the same node without end, each time deeper in the reply.
        if self._trail.count(node) > 1 or len(self._trail) >= _MAX_DEPTH:
            return
        self._seen.add((node, frame, position))
        if is_on_failure(node, frame.code) or is_ruled_out(node, frame):
            return
        self.notes.add_type(node.annotation, frame, position)
        self._trail.append(node)
        for parent in parents_in(frame.code).get(node, ()):
            self._used_by(parent, node, frame, position)
        self._trail.pop()

    @abstractmethod
    def _used_by(self, parent: Form, node: Form, frame: Frame, position: Position) -> None:
        """Goes on from a node that holds the reply to what its parent makes of it."""

    def follow_read(self, node: Form, frame: Frame, position: Position | None) -> None:
        if position:
            self.notes.add_read(node, frame.code, position)
            self.follow(node, frame, position)

    def follow_variable(self, binder: Binder, name: str, frame: Frame, position: Position | None) -> None:
        for use, inner in uses_of(binder, name, frame):
            self.follow(use, inner, position)

    def results(self, callback: Origin | None, position: Position) -> list[Position]:
        """What a callback that is given the value returns of it."""
        if callback and (stated := state_type(callback)):
            self.notes.types.append((stated, position))
        self._has_unknown_callback |= callback is not None and not closures(callback)
        return [found for known in closures(callback) for found in self.called_back(enter(known), position)]

    def called_back(self, frame: Frame, position: Position, index: int = 0) -> list[Position]:
        assert isinstance(frame.code, form.Function)
        is_running = frame in self._callbacks
        results = self._callbacks.setdefault(frame, [])
        for parameter in frame.code.parameters[index : index + 1]:
            self.notes.add_type(parameter.annotation, frame, position)
            self.follow_variable(parameter, parameter.name, frame, position)
        if not is_running:
            del self._callbacks[frame]
        return list(dict.fromkeys(results))
