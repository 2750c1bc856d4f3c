"""Gradients, in a graph and from a tape."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from typing import Any, Self

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import reshaped, shape_of
from reckon._framework.nest import flatten, is_nested, pack_sequence_as
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._framework.variables import Variable, wrap_variable
from reckon.errors import FailedPreconditionError

type Gradient = Tensor | IndexedSlices


class UnconnectedGradients(Enum):
    NONE = "none"
    ZERO = "zero"


def from_core(gradient: core.Gradient) -> Gradient:
    if not gradient.is_sparse:
        return gradient.values
    shape = TensorShape(gradient.variable.shape)  # A keyed table has no fixed number of rows.
    dense_shape = convert_to_tensor(shape.as_list(), dtypes.int64) if shape.is_fully_defined() else None
    return IndexedSlices(gradient.values, gradient.ids, dense_shape)


def to_core(gradient: TensorLike, variable: Variable) -> core.Gradient:
    if isinstance(gradient, IndexedSlices):
        ids = core.cast(convert_to_tensor(gradient.indices), core.DType.int64)
        return core.Gradient(variable._handle, convert_to_tensor(gradient.values, variable.dtype), ids)
    return core.Gradient(variable._handle, convert_to_tensor(gradient, variable.dtype), None)


def _objective(targets: Any, weights: Any) -> Tensor | None:
    """One tensor, the gradient of whose sum is the one asked for."""
    ys = [convert_to_tensor(y) for y in flatten(targets)]
    factors = [None] * len(ys) if weights is None else list(weights) if is_nested(targets) else [weights]
    terms = [
        y if factor is None else y * core.stop_gradient(convert_to_tensor(factor, y.dtype))
        for y, factor in zip(ys, factors, strict=True)
        if y.dtype.is_floating
    ]
    if len(terms) < 2:
        return next(iter(terms), None)
    return core.add_n([core.cast(core.reduce_sum(term, [], False), terms[0].dtype.core) for term in terms])


def _differentiate(
    y: Tensor | None,
    sources: Sequence[Any],
    for_tensors: Callable[[Tensor, list[Tensor]], Sequence[Tensor | None]],
    for_variables: Callable[[Tensor, list[core.Variable]], list[core.Gradient]],
) -> list[Any]:
    found: dict[int, Gradient | None] = {}
    tensors = [source for source in sources if not isinstance(source, Variable)]
    variables = {source._handle.id: source for source in sources if isinstance(source, Variable)}
    if y is not None and tensors:
        found.update(zip(map(id, tensors), for_tensors(y, [convert_to_tensor(x) for x in tensors]), strict=True))
    if y is not None and variables:
        for gradient in for_variables(y, [variable._handle for variable in variables.values()]):
            found[id(variables[gradient.variable.id])] = from_core(gradient)
    return [found.get(id(source)) for source in sources]


def _filled(found: list[Any], sources: list[Any], unconnected: Any) -> list[Any]:
    if UnconnectedGradients(unconnected) is UnconnectedGradients.NONE:
        return found
    return [core.zeros_like(convert_to_tensor(x)) if g is None else g for g, x in zip(found, sources, strict=True)]


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    *,  # TF 1 and 2 have these in different places.
    aggregation_method: object = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
) -> list[Any]:
    """A gradient runs beside its op, before any write, and is summed in a fixed order, whatever the options say."""
    refuse_if_set("tf.gradients", "Put tf.stop_gradient around those tensors.", stop_gradients=stop_gradients)
    if isinstance(grad_ys, list | tuple) and not is_nested(ys) and len(grad_ys) == 1:
        ys = [ys]
    sources = flatten(xs)
    found = _differentiate(_objective(ys, grad_ys), sources, core.gradients, core.variable_gradients)
    return _filled(found, sources, unconnected_gradients)


class GradientTape:
    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent, self._watch_accessed = persistent, watch_accessed_variables
        self._is_open = False
        self._start()

    def _start(self) -> None:
        # Python makes the tape give only one gradient, since that may take two passes here.
        self._tape = core.GradientTape(True, self._watch_accessed)
        self._watched: dict[int, Any] = {}
        self._is_spent = False
        if not self._is_open:
            self._tape.stop_recording()

    def __enter__(self) -> Self:
        self._is_open = True
        self._tape.resume_recording()
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_open = False
        self._tape.stop_recording()

    def watch(self, tensor: Any) -> None:
        for source in flatten(tensor):
            if not isinstance(source, Tensor | Variable):
                raise ValueError(f"A tape watches tensors and variables, not {type(source).__name__}.")
            if isinstance(source, Variable):
                self._tape.watch_variable(source._handle)
            elif source.dtype.is_floating:
                self._tape.watch_tensor(source)
            self._watched[id(source)] = source

    def watched_variables(self) -> tuple[Variable, ...]:
        return tuple(map(wrap_variable, self._tape.watched_variables()))

    def reset(self) -> None:
        self._tape.stop_recording()
        self._start()

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        self._tape.stop_recording()
        try:
            yield
        finally:
            self._tape.resume_recording()

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        if self._is_spent:
            raise RuntimeError("This tape has given its gradient. Ask for all sources at once, or make it persistent.")
        self._tape.resume_recording()
        try:
            y = _objective(target, output_gradients)
        finally:
            if not self._is_open:
                self._tape.stop_recording()
        flat = flatten(sources)
        found = _differentiate(y, flat, self._for_tensors, self._for_variables)
        if not self._persistent:
            # What it recorded shares the variables' storage, which the update to come would have to copy.
            was_open, self._is_open = self._is_open, False
            self.reset()
            self._is_spent, self._is_open = True, was_open
        return pack_sequence_as(sources, _filled(found, flat, unconnected_gradients))

    def _for_variables(self, y: Tensor, variables: list[core.Variable]) -> list[core.Gradient]:
        if core.executing_eagerly():
            used = {variable.id for variable in self._tape.watched_variables()}
            variables = [variable for variable in variables if variable.id in used]
        return self._tape.variable_gradients(y, variables)

    def _for_tensors(self, y: Tensor, tensors: list[Tensor]) -> Sequence[Tensor | None]:
        with suppress(FailedPreconditionError):
            return self._tape.gradients(y, tensors)
        # The library refuses a source that was not watched, where TensorFlow gives None.
        return [None] if len(tensors) == 1 else [self._for_tensors(y, [tensor])[0] for tensor in tensors]

    def jacobian(
        self,
        target: TensorLike,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """It makes a pass for each element of the target, whatever the last two say."""
        y = convert_to_tensor(target)
        if not (count := y.shape.num_elements()):
            refuse(f"The Jacobian of a tensor of shape {y.shape}", "It needs a known shape, and at least one element.")
        was_persistent, rows = self._persistent, []
        for index in range(count):
            self._persistent = was_persistent or index < count - 1
            choice = np.eye(1, count, index, y.dtype.as_numpy_dtype).reshape(y.shape.as_list())
            rows.append(self.gradient(y, flatten(sources), choice, unconnected_gradients))

        def gathered(column: Sequence[Any]) -> Tensor | None:
            if column[0] is None:
                return None
            parts = [convert_to_tensor(part) for part in column]
            return reshaped(core.stack(parts, 0), [*y.shape.as_list(), *shape_of(parts[0])])

        return pack_sequence_as(sources, [gathered(column) for column in zip(*rows, strict=True)])

    def batch_jacobian(
        self,
        target: TensorLike,
        source: TensorLike,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor:
        """Each row of the target must depend only on that row of the source."""
        self._tape.resume_recording()
        total = core.reduce_sum(convert_to_tensor(target), [0], False)
        if not self._is_open:
            self._tape.stop_recording()
        found, rank = self.jacobian(total, source, UnconnectedGradients.ZERO), len(total.shape)
        return core.transpose(found, [rank, *range(rank), *range(rank + 1, found.ndim)])
