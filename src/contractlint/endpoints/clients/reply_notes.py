"""What code is seen to expect of a reply: its types, and the keys that are read."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.clients.markup import Use
from contractlint.endpoints.clients.parents import is_only_tested, parent_of
from contractlint.endpoints.clients.request import BODY, Position
from contractlint.endpoints.clients.states import is_assigned_in
from contractlint.endpoints.clients.tolerance import (
    around_chain,
    is_chosen_over_owner,
    is_one_of_several,
    is_probe,
    is_status_of_failure,
    is_tolerant,
    kinds_told_apart,
    leads_to_one_of_several,
    only_guards,
    uses_on_success,
)
from contractlint.evaluate.origins.values import Frame, Site, Type
from contractlint.ir import form
from contractlint.ir.form import Form


class Notes(Struct, eq=False):
    types: list[tuple[Type, Position]] = []
    schemas: list[tuple[Site, Position]] = []
    """The calls that may parse the reply with a schema, or make a model of it."""
    keys: dict[tuple[str, ...], Span] = {}
    relied_on: set[tuple[str, ...]] = set()
    """The keys whose values are used. The code only probes for the others."""
    needed: set[tuple[str, ...]] = set()
    """The keys that are read somewhere with no guard and no fallback."""
    other_kinds: dict[tuple[str, ...], set[str]] = {}
    """What the code asks whether a part is, such as an array, so that it expects that or an object."""
    probed: set[tuple[str, ...]] = set()
    """The keys that are only looked for on the way, which ask nothing of the value that holds them."""
    written: set[tuple[str, ...]] = set()
    """The keys that the code adds itself."""
    added: set[tuple[str, ...]] = set()
    """The keys that the code adds to a copy, as in `{ ...row, label }`."""
    is_read_by_key: bool = False
    """Some code reads a key of the body itself, if only as one of several choices."""
    undecided: list[Span] = []
    """The places that take replies of either kind, such as the body or else a part of it."""
    unwrappers: list[Span] = []
    """The functions among those that return the body or else what an envelope holds."""
    is_shared: bool = False
    """The code that is being read may serve other values too, and so does not need each key of this."""

    @property
    def is_either(self) -> bool:
        """Code takes replies of either kind, beyond a function that unwraps them."""
        return not all(map(self.is_in_unwrapper, self.undecided))

    def is_in_unwrapper(self, place: Span) -> bool:
        return any(function.holds(place) for function in self.unwrappers)

    @contextmanager
    def in_shared_code(self) -> Iterator[None]:
        was_shared, self.is_shared = self.is_shared, True
        yield
        self.is_shared = was_shared

    @contextmanager
    def far_from_request(self) -> Iterator[None]:
        """Other code in such a file may add a key to what it is handed, as a flag on a row."""
        near, written = set(self.keys), set(self.written)
        yield
        far = self.keys.keys() - near
        added = self.written | {path for path in far if is_assigned_in(self.keys[path].source, path[-1])}
        for path in far:
            if any(path[:count] in added for count in range(1, len(path) + 1)):
                del self.keys[path]
        self.written = written

    def add_type(self, stated: form.Annotation | None, frame: Frame, position: Position) -> None:
        if stated:
            self.types.append((Type(stated, frame), position))

    def add_kinds(self, position: Position, *kinds: str) -> None:
        self.other_kinds.setdefault(position.inside, set()).update(kinds)

    def add_type_test(self, test: form.Operation, code: Form, position: Position) -> None:
        if position == BODY and not only_guards(test, code):
            self.undecided.append(test.span)
        if not position.holds:
            self.add_kinds(position, *kinds_told_apart(test, code))

    def add_read(self, node: Form, code: Form, position: Position) -> None:
        """`position` is that of the value which the read gives."""
        self.is_read_by_key |= len(position.inside) == 1
        if position.holds or not position.inside:
            return
        if is_chosen_over_owner(node, parent_of(node, code)):
            self.undecided += [node.span] * (len(position.inside) == 1)
        elif (
            not is_one_of_several(around_chain(node, code))
            and not leads_to_one_of_several(node, code)
            and not is_status_of_failure(node, code)
            and uses_on_success(node, code)
        ):
            self._add_key(node, code, position.inside)

    def _add_key(self, node: Form, code: Form, path: tuple[str, ...]) -> None:
        if is_probe(node, code):
            self.probed.update(() if path in self.keys else [path])
        else:
            self.probed.discard(path)
            if not (self.is_shared or is_only_tested(node, code)):
                self.relied_on.add(path)
            if not (self.is_shared or is_tolerant(node, code)):
                self.needed.add(path)
        self.keys.setdefault(path, node.span)

    def add_markup(self, uses: list[Use], position: Position) -> Iterator[tuple[Use, Position]]:
        """Gives those that hand a part of the reply to a component, for the caller to follow."""
        tested = {use.path for use in uses if use.is_tested}
        for use in uses:
            at: Position | None = position
            for count, key in enumerate(use.path, 1):
                at = at.step(key) if at and key != "length" else None
                if at and not at.holds and at.inside and key != "[]":
                    self.keys.setdefault(at.inside, use.span)
                    is_guarded = any(path[:count] == use.path[:count] for path in tested)
                    self.relied_on.update(() if is_guarded or self.is_shared else [at.inside])
            if at and use.is_written and use.path:
                self.written.add(at.inside)
            elif at and use.may_be_list:
                self.add_kinds(at, "array")
            elif at and use.prop:
                yield use, at
