"""TF 1's functions that run a cell along sequences.

Steps run one after the other and in memory, so `parallel_iterations` and `swap_memory` change nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import _reckon as core
from reckon._framework import nest
from reckon._framework.arguments import as_index, shape_of
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import variable_scope
from reckon._nn.scan import Step, masked_step, scan


@contextmanager
def _stepping(cell: Any, scope: Any) -> Iterator[Step]:
    """Steps after the first find the variables that it made."""
    with variable_scope(scope or "rnn") as shared:
        reuse = None

        def step(inputs: Any, state: Any) -> tuple[Any, Any]:
            nonlocal reuse
            with variable_scope(shared, reuse=reuse, auxiliary_name_scope=False):
                output, state = cell(inputs, state)
            reuse = True
            return output, state

        yield step


def _start(cell: Any, initial_state: Any, batch: Any, dtype: Any) -> Any:
    if initial_state is not None:
        return nest.map_structure(convert_to_tensor, initial_state)
    if dtype is None:
        raise ValueError("Without an initial_state, a recurrent network needs a `dtype`, such as tf.float32.")
    if hasattr(cell, "get_initial_state"):
        return cell.get_initial_state(inputs=None, batch_size=batch, dtype=dtype)
    return cell.zero_state(batch, dtype)


def _as_sequences(inputs: Any) -> Any:
    return nest.map_structure(convert_to_tensor, inputs)


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: TensorLike = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    inputs, axis = _as_sequences(inputs), 0 if time_major else 1
    first = nest.flatten(inputs)[0]
    if first.ndim is None or first.ndim < 3:
        raise ValueError(f"dynamic_rnn needs inputs of shape [batch, time, width], not {first.shape}.")
    sizes, mask = shape_of(first), None
    if sequence_length is not None:
        mask = core.sequence_mask(as_index(sequence_length), as_index(sizes[axis]), core.DType.bool)
        mask = core.transpose(mask, [1, 0]) if time_major else mask
    with _stepping(cell, scope) as step:
        outputs, _, state = scan(step, inputs, _start(cell, initial_state, sizes[1 - axis], dtype), mask, axis)
    return outputs, state


def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: TensorLike = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    if not isinstance(inputs, list | tuple) or not inputs:
        raise TypeError("static_rnn needs a list with a tensor for each step. Use tf.unstack, or dynamic_rnn.")
    inputs, outputs = _as_sequences(inputs), []
    with _stepping(cell, scope) as step:
        state = _start(cell, initial_state, shape_of(nest.flatten(inputs)[0])[0], dtype)
        for time, now in enumerate(inputs):
            output, state = masked_step(
                step, now, state, None if sequence_length is None else as_index(sequence_length) > time
            )
            outputs.append(output)
    return outputs, state


def backwards(sequences: Any, lengths: TensorLike, axis: int) -> Any:
    """Each sequence up to its length. The padding stays where it is."""

    def turn(x: Tensor) -> Tensor:
        if lengths is None:
            return core.reverse(x, [axis])
        swap = [axis ^ 1, axis, *range(2, len(x.shape))]
        rows = core.transpose(x, swap)
        count = core.dimension(x, axis)
        times, ends = (
            core.range(count * 0, count, count * 0 + 1),
            core.cast(as_index(lengths), core.DType.int64)[:, None],
        )
        turned = core.gather(rows, core.where(times < ends, ends - 1 - times, times), 1, 1)
        return core.ensure_shape(core.transpose(turned, swap), x.shape.sizes)

    return nest.map_structure(turn, sequences)


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: TensorLike = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    inputs, axis = _as_sequences(inputs), 0 if time_major else 1
    options = {"dtype": dtype, "time_major": time_major}
    with variable_scope(scope or "bidirectional_rnn"):
        ahead, state_fw = dynamic_rnn(cell_fw, inputs, sequence_length, initial_state_fw, scope="fw", **options)
        turned = backwards(inputs, sequence_length, axis)
        back, state_bw = dynamic_rnn(cell_bw, turned, sequence_length, initial_state_bw, scope="bw", **options)
    return (ahead, backwards(back, sequence_length, axis)), (state_fw, state_bw)


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: TensorLike = None,
    scope: Any = None,
) -> tuple[list[Tensor], Any, Any]:
    steps = core.stack(_as_sequences(list(inputs)), 0)
    both, states = bidirectional_dynamic_rnn(
        cell_fw,
        cell_bw,
        steps,
        sequence_length,
        initial_state_fw,
        initial_state_bw,
        dtype,
        time_major=True,
        scope=scope,
    )
    return core.unstack(core.concat(both, -1), 0), *states


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: TensorLike = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Tensor, tuple[Any, ...], tuple[Any, ...]]:
    unset = [None] * len(cells_fw)
    levels = zip(cells_fw, cells_bw, initial_states_fw or unset, initial_states_bw or unset, strict=True)
    states = []
    with variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (ahead, back, start_fw, start_bw) in enumerate(levels):
            with variable_scope(f"cell_{index}"):
                both, pair = bidirectional_dynamic_rnn(
                    ahead, back, inputs, sequence_length, start_fw, start_bw, dtype, time_major=time_major
                )
            inputs = core.concat(both, 2)
            states.append(pair)
    states_fw, states_bw = zip(*states, strict=True)
    return inputs, states_fw, states_bw
