"""Runs a recurrent step along a sequence."""

from collections.abc import Callable
from typing import Any

import _reckon as core
import reckon
from reckon._framework import nest
from reckon._framework.arguments import as_sizes, reshaped, shape_of
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor

type Step = Callable[[Any, Any], tuple[Any, Any]]

# Longer sequences get a loop, as do those of unknown length. Shorter ones are faster without.
_LONGEST_UNROLLED = 512
# The steps in one turn of a loop. Each turn copies the outputs so far, and going back the inputs' gradient.
_BLOCK = 8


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
        outputs, state = _looped(step, inputs, state, mask, axis, repeats_output)
        return outputs, nest.map_structure(lambda y: y[:, -1] if axis == 1 else y[-1], outputs), state
    if length == 0:
        raise ValueError(
            f"A recurrent layer needs at least one step, and its input has the shape {sequences[0].shape}."
        )
    if mask is not None:
        mask = core.ensure_shape(mask, sequences[0].shape.as_list()[:2])
    return _unrolled(step, inputs, state, mask, axis, repeats_output, None)


def _unrolled(
    step: Step, inputs: Any, state: Any, mask: Tensor | None, axis: int, repeats_output: bool, last: Any
) -> tuple[Any, Any, Any]:
    steps = list(zip(*(core.unstack(x, axis) for x in nest.flatten(inputs)), strict=True))
    outputs = []
    for now, is_live in zip(steps, [None] * len(steps) if mask is None else core.unstack(mask, axis), strict=True):
        last, state = masked_step(
            step, nest.pack_sequence_as(inputs, now), state, is_live, last if repeats_output else None
        )
        outputs.append(last)
    return nest.map_structure(lambda *each: core.stack(each, axis), *outputs), last, state


def _in_blocks(x: Tensor, count: Tensor) -> Tensor:
    """From [time, ...] to [count, _BLOCK, ...], filled up with zeros."""
    length, *rest = shape_of(x)
    filler = core.zeros(as_sizes([count * _BLOCK - length, *rest]), x.dtype.core)
    return core.ensure_shape(
        reshaped(core.concat([x, filler], 0), [count, _BLOCK, *rest]), [None, _BLOCK, *x.shape.as_list()[1:]]
    )


def _shaped_like(tensors: Any, earlier: list[Tensor]) -> list[Tensor]:
    return [core.ensure_shape(x, like.shape.sizes) for x, like in zip(nest.flatten(tensors), earlier, strict=True)]


def _looped(
    step: Step, inputs: Any, state: Any, mask: Tensor | None, axis: int, repeats_output: bool
) -> tuple[Any, Any]:
    def time_first(x: Tensor) -> Tensor:
        return x if axis == 0 else core.transpose(x, [1, 0, *range(2, len(x.shape))])

    inputs = nest.map_structure(time_first, inputs)
    first = nest.flatten(inputs)[0]
    length, batch = core.dimension(first, 0), shape_of(first)[1]
    count = (length + (_BLOCK - 1)) // _BLOCK
    mask = core.fill(as_sizes([length, batch]), convert_to_tensor(True)) if mask is None else time_first(mask)
    blocks = nest.map_structure(lambda x: _in_blocks(x, count), (inputs, mask))

    # This step never runs. It makes the variables outside the loop, and shows what the outputs are like.
    like, _ = step(nest.map_structure(lambda x: x[0], inputs), state)
    blank = [zeros_for(y.shape[1:], batch, y.dtype) for y in nest.flatten(like)]

    def body(index: Tensor, old: list[Tensor], last: list[Tensor], arrays: list[Any]) -> tuple[Any, ...]:
        block, is_live = nest.map_structure(lambda x: core.gather(x, index, 0, 0), blocks)
        outputs, output, new = _unrolled(
            step,
            block,
            nest.pack_sequence_as(state, old),
            is_live,
            0,
            repeats_output,
            nest.pack_sequence_as(like, last),
        )
        written = [array.write(index, y) for array, y in zip(arrays, nest.flatten(outputs), strict=True)]
        return index + 1, _shaped_like(new, old), _shaped_like(output, last), written

    def joined(array: Any, y: Tensor) -> Tensor:
        steps = reshaped(array.stack(), [count * _BLOCK, batch, *y.shape.as_list()[1:]])[:length]
        return time_first(core.ensure_shape(steps, [first.shape.as_list()[0], *y.shape.as_list()]))

    arrays = [reckon.TensorArray(y.dtype, count, element_shape=[_BLOCK, *y.shape.as_list()]) for y in blank]
    start = core.zeros_like(count), nest.flatten(state), blank, arrays
    _, final, _, arrays = reckon.while_loop(lambda index, *_: index < count, body, start)
    return nest.pack_sequence_as(like, map(joined, arrays, blank)), nest.pack_sequence_as(state, final)
