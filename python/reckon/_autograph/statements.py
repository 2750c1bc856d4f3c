"""What rewritten functions call. Each acts as Python's statement does, unless it meets a tensor of a graph."""

import numbers
from collections.abc import Callable, Iterable, MutableMapping
from contextlib import suppress
from typing import Any

import numpy as np

import _reckon as core
import reckon as tf
from reckon._autograph.conversion import convert
from reckon._control.branches import as_predicate
from reckon._framework import effects, nest
from reckon._framework.tensor import Tensor, is_dense

type Block = Callable[[], Any]
# Which holder, or None for the variables, and the key in it.
type Place = tuple[int | None, Any]


def _is_symbolic(value: object) -> bool:
    return is_dense(value) and not core.executing_eagerly()


def _can_travel(value: object) -> bool:
    """Through a branch or a loop of a graph."""
    kinds = Tensor | tf.SparseTensor | tf.RaggedTensor | tf.TensorArray | numbers.Number | np.ndarray
    leaves = nest.flatten(value)
    return bool(leaves) and all(isinstance(leaf, kinds) for leaf in leaves)


class State:
    """What a block may set: the variables that `names` closes over, and the contents of each holder's result."""

    def __init__(self, names: Any = lambda: (), *holders: Block) -> None:
        self._cells = dict(zip(names.__code__.co_freevars, names.__closure__ or (), strict=True))
        self._find_holders = holders

    def _holders(self) -> dict[int, Any]:
        found = {}
        for index, find in enumerate(self._find_holders):
            with suppress(NameError, LookupError, AttributeError, TypeError):
                holder = find()
                found[index] = holder if isinstance(holder, MutableMapping | list) else vars(holder)
        return found

    def get(self) -> dict[Place, Any]:
        values: dict[Place, Any] = {}
        for name, cell in self._cells.items():
            with suppress(ValueError):  # It is unbound.
                values[None, name] = cell.cell_contents
        for index, holder in self._holders().items():
            values |= {
                (index, key): x for key, x in (enumerate(holder) if isinstance(holder, list) else holder.items())
            }
        return values

    def set(self, values: dict[Place, Any]) -> None:
        for name, cell in self._cells.items():
            if (None, name) in values:
                cell.cell_contents = values[None, name]
            else:
                del cell.cell_contents
        for index, holder in self._holders().items():
            for key in [] if isinstance(holder, list) else [key for key in holder if (index, key) not in values]:
                del holder[key]
            for (owner, key), value in values.items():
                if owner == index:
                    holder[key] = value

    def changes(self, before: dict[Place, Any]) -> list[Place]:
        return [place for place, x in self.get().items() if place not in before or x is not before[place]]


class _OtherPlacesError(Exception):
    """Tracing has shown that other places must travel than those that were thought to."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places


def _traced_until_known(trace: Callable[[list[Place] | None], Any]) -> Any:
    try:
        return trace(None)
    except _OtherPlacesError as found:
        places = found.places
    return trace(places)


def _in_order(build: Callable[[Callable[[Block], Any]], Any]) -> Any:
    """A branch or a loop keeps its place among the writes and prints around it, if it has any itself."""
    has_effects = False

    def run(block: Block) -> Any:
        nonlocal has_effects
        with effects.in_order() as pending:
            result = block()
            has_effects |= bool(pending)
            return effects.after_side_effects((tf.constant(True), result))

    with effects.after_earlier_effects():
        done, result = build(run)
    if has_effects:
        effects.side_effect(done, None)
    return result


def if_(test: Any, yes: Block, no: Block, state: State | None = None) -> Any:
    if not _is_symbolic(test):
        return yes() if test else no()
    shared = state or State()
    before = shared.get()

    def trace(places: list[Place] | None) -> Any:
        ends: list[dict[Place, Any]] = []

        def branch(block: Block) -> Any:
            nonlocal places
            shared.set(before)
            result, changed = block(), shared.changes(before)
            ends.append(shared.get())
            if places is None:
                places = [p for p, x in ends[0].items() if p in changed or isinstance(x, Tensor)]
            # What only one branch defines is undefined afterwards.
            needed = [p for p in dict.fromkeys(places + changed) if all(p in end for end in ends)]
            if len(ends) == 2 and needed != places:
                raise _OtherPlacesError(needed)
            return result, [ends[-1][place] for place in places]

        result, values = _in_order(
            lambda run: tf.cond(test, lambda: run(lambda: branch(yes)), lambda: run(lambda: branch(no)))
        )
        shared.set(before | dict(zip(places or (), values, strict=True)))
        return result

    return _traced_until_known(trace)


def _loop(goes_on: Callable[[Tensor], Any], body: Callable[[Tensor], Any], state: State, stopped: Any = False) -> None:
    """Both are given the number of turns so far. What the body defines is undefined afterwards."""
    before = state.get()

    def trace(known: list[Place] | None) -> None:
        usual = [p for p, x in before.items() if (_can_travel(x) if p[0] is None else isinstance(x, Tensor))]
        places = usual if known is None else known

        def enter(values: list[Any]) -> dict[Place, Any]:
            state.set(entered := before | dict(zip(places, values, strict=True)))
            return entered

        def decide(_: Tensor, rest: Any) -> Any:
            count, has_stopped, values = rest
            enter(values)
            return ~has_stopped & as_predicate(goes_on(count))

        def advance(count: Tensor, values: list[Any]) -> Any:
            entered = enter(values)
            stops = body(count)
            if known is None and (more := [p for p in state.changes(entered) if p in before and p not in places]):
                raise _OtherPlacesError(places + [place for place in more if before[place] is not None])
            after = state.get()
            return count + 1, stops, [after[place] for place in places]

        start = True, (0, stopped, [before[place] for place in places])
        last = _in_order(lambda run: tf.while_loop(decide, lambda _, x: run(lambda: advance(x[0], x[2])), start))
        enter(last[2])

    _traced_until_known(trace)


def while_(test: Block, body: Block, state: State) -> None:
    stops = False
    while not _is_symbolic(stops) and not _is_symbolic(verdict := not stops and test()):
        if not verdict:
            return
        stops = body()
    _loop(lambda _: test(), lambda _: body(), state, stops)


def for_(items: Iterable[Any], body: Callable[[Any], Any], state: State) -> None:
    if _is_symbolic(items):
        rows = tf.convert_to_tensor(items)
        count = tf.shape(rows)[0]
        _loop(lambda index: index < count, lambda index: body(tf.gather(rows, index)), state)
        return
    for item in items:
        if body(item):
            break


def and_(first: Block, *rest: Block) -> Any:
    value = first()
    if rest and _is_symbolic(value):
        return if_(value, lambda: as_predicate(and_(*rest)), lambda: False)
    return and_(*rest) if rest and value else value


def or_(first: Block, *rest: Block) -> Any:
    value = first()
    if rest and _is_symbolic(value):
        return if_(value, lambda: True, lambda: as_predicate(or_(*rest)))
    return or_(*rest) if rest and not value else value


def not_(value: Any) -> Any:
    return ~as_predicate(value) if _is_symbolic(value) else not value


_FOR_TENSORS: dict[Any, Callable[..., Any]] = {
    range: lambda *bounds: tf.range(*bounds),
    len: lambda x: tf.shape(x)[0] if x.shape[:1].num_elements() is None else len(x),
    int: lambda x: tf.strings.to_number(x, tf.int32) if x.dtype is tf.string else tf.cast(x, tf.int32),
    float: lambda x: tf.strings.to_number(x) if x.dtype is tf.string else tf.cast(x, tf.float32),
    max: lambda x, y=None: tf.reduce_max(x) if y is None else tf.maximum(x, y),
    min: lambda x, y=None: tf.reduce_min(x) if y is None else tf.minimum(x, y),
}


def converted(function: Any) -> Any:
    """What to call in place of `function`."""
    for builtin, for_tensors in _FOR_TENSORS.items():
        if function is builtin:
            return lambda *args, **kwargs: (for_tensors if any(map(_is_symbolic, args)) else builtin)(*args, **kwargs)
    return convert(function)
