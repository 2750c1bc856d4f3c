"""Runs a recurrent step along a sequence."""

from collections.abc import Callable
from typing import Any

import _reckon as core
import reckon
from reckon._framework import nest
from reckon._framework.arguments import as_sizes
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor
from reckon._nn.activations import shape_of

type Step = Callable[[Any, Any], tuple[Any, Any]]

# Longer sequences get a loop, as do those of unknown length. Shorter ones are faster without.
_LONGEST_UNROLLED = 512


def zeros_for(sizes: Any, batch: Any, dtype: Any) -> Any:
    """For each size or shape in a nest, zeros with a batch axis before it."""
    return nest.map_structure(
        lambda size: core.zeros(as_sizes([batch, *TensorShape(size).as_list()]), reckon.as_dtype(dtype).core), sizes
    )


def _where(is_live: Tensor, new: Any, old: Any) -> Any:
    pairs = zip(nest.flatten(new), nest.flatten(old), strict=True)
    return nest.pack_sequence_as(new, [core.where(is_live[(..., *[None] * (x.ndim - 1))], x, y) for x, y in pairs])


def masked_step(step: Step, inputs: Any, state: Any, is_live: Tensor | None, filler: Any = None) -> tuple[Any, Any]:
    """An example that is not live keeps its state, and gives `filler` or zeros."""
    output, new_state = step(inputs, state)
    if is_live is None:
        return output, new_state
    filler = nest.map_structure(core.zeros_like, output) if filler is None else filler
    return _where(is_live, output, filler), _where(is_live, new_state, state)


def scan(
    step: Step, inputs: Any, state: Any, mask: Tensor | None, axis: int, *, repeats_output: bool = False
) -> tuple[Any, Any, Any]:
    """All outputs along `axis`, the last one, and the last state. A masked step gives zeros or the output before."""
    sequences = nest.flatten(inputs)
    length = sequences[0].shape.as_list()[axis]
    if length is None or (length > _LONGEST_UNROLLED and not core.executing_eagerly()):
        return _looped(step, inputs, state, mask, axis, repeats_output)
    if length == 0:
        raise ValueError(
            f"A recurrent layer needs at least one step, and its input has the shape {sequences[0].shape}."
        )
    live = (
        [None] * length
        if mask is None
        else core.unstack(core.ensure_shape(mask, sequences[0].shape.as_list()[:2]), axis)
    )
    outputs: list[Any] = []
    for is_live, *now in zip(live, *(core.unstack(x, axis) for x in sequences), strict=True):
        filler = outputs[-1] if outputs and repeats_output else None
        output, state = masked_step(step, nest.pack_sequence_as(inputs, now), state, is_live, filler)
        outputs.append(output)
    return nest.map_structure(lambda *each: core.stack(each, axis), *outputs), outputs[-1], state


def _looped(
    step: Step, inputs: Any, state: Any, mask: Tensor | None, axis: int, repeats_output: bool
) -> tuple[Any, Any, Any]:
    def time_first(x: Tensor) -> Tensor:
        return x if axis == 0 else core.transpose(x, [1, 0, *range(2, len(x.shape))])

    def at(time: Tensor, sequences: Any) -> Any:
        return nest.map_structure(lambda x: None if x is None else core.gather(x, time, 0, 0), sequences)

    inputs, mask = nest.map_structure(time_first, inputs), None if mask is None else time_first(mask)
    length, batch = (
        core.cast(core.dimension(nest.flatten(inputs)[0], 0), core.DType.int32),
        shape_of(nest.flatten(inputs)[0])[1],
    )
    start = reckon.constant(0)
    # This step never runs. It makes the variables outside the loop, and shows what the outputs are like.
    like, _ = step(at(start, inputs), state)
    blank = [zeros_for(y.shape[1:], batch, y.dtype) for y in nest.flatten(like)]

    def body(time: Tensor, old: list[Tensor], last: list[Tensor], arrays: list[Any]) -> tuple[Any, ...]:
        filler = nest.pack_sequence_as(like, last) if repeats_output else None
        results = masked_step(step, at(time, inputs), nest.pack_sequence_as(state, old), at(time, mask), filler)
        output, new = (
            [core.ensure_shape(x, before.shape.sizes) for x, before in zip(nest.flatten(result), earlier, strict=True)]
            for result, earlier in zip(results, (last, old), strict=True)
        )
        return time + 1, new, output, [array.write(time, y) for array, y in zip(arrays, output, strict=True)]

    arrays = [reckon.TensorArray(y.dtype, length, element_shape=y.shape) for y in blank]
    _, final, last, arrays = reckon.while_loop(
        lambda time, *_: time < length, body, (start, nest.flatten(state), blank, arrays)
    )
    outputs = [
        time_first(core.ensure_shape(array.stack(), [nest.flatten(inputs)[0].shape.sizes[0], *y.shape.as_list()]))
        for array, y in zip(arrays, blank, strict=True)
    ]
    return nest.pack_sequence_as(like, outputs), nest.pack_sequence_as(like, last), nest.pack_sequence_as(state, final)
