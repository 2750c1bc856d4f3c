"""while_loop, and the loops over a tensor's rows. Eagerly they are plain Python.

Iterations run one after the other and in memory, so `parallel_iterations` and `swap_memory` change nothing.
"""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._control.branches import as_predicate
from reckon._control.leaves import from_leaves, to_leaves, with_tensors
from reckon._control.tensor_array import TensorArray
from reckon._framework import graph
from reckon._framework.composites import RaggedTensor, SparseTensor, as_int64
from reckon._framework.dtypes import as_dtype
from reckon._framework.nest import children, flatten, is_nested, map_structure, pack_sequence_as
from reckon._framework.ragged_tensor import row_count
from reckon._framework.refusal import either, refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.structure import RaggedTensorSpec, SparseTensorSpec, TensorSpec
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor

type Function = Callable[..., Any]


def _invariants(variable: Any, given: Any) -> list[Any]:
    """A shape for each of its leaves. None, among those given, keeps the one that it starts with."""
    if is_nested(variable):
        inner = [None] * len(variable) if given is None else children(given)
        return [shape for pair in zip(children(variable), inner, strict=True) for shape in _invariants(*pair)]
    if isinstance(variable, TensorArray):
        return [(None, None), (None,), ()]
    if not isinstance(variable, Tensor):
        return [TensorShape([None]).concatenate(leaf.shape[1:]).sizes for leaf in to_leaves(variable)]
    return [(variable.shape if given is None else TensorShape(getattr(given, "shape", given))).sizes]


def _loop_in_graph(condition: Function, body: Function, start: list[Any], shape_invariants: Any) -> list[Any]:
    # What the body returns tells the shapes of the elements that it wrote to a TensorArray.
    ends = []

    def advance(leaves: Any) -> Any:
        ends.append(with_tensors(body(*from_leaves(start, leaves)), start))
        return to_leaves(ends[0])

    decide = graph.traced(lambda leaves: as_predicate(condition(*from_leaves(start, leaves))))
    last = core.while_loop(decide, graph.traced(advance), to_leaves(start), _invariants(start, shape_invariants))
    return list(from_leaves(pack_sequence_as(start, flatten(ends[0])), last))


def _without_gradient(structure: Any) -> Any:
    def stop(x: Any) -> Any:
        return core.stop_gradient(x) if isinstance(x, Tensor) else x

    return map_structure(stop, structure, expand_composites=True)


def while_loop_v1(
    cond: Function,
    body: Function,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike = None,
    return_same_structure: bool = False,
) -> Any:
    if not isinstance(loop_vars, list | tuple) or not loop_vars:
        raise ValueError(f"loop_vars must be a list or a tuple with at least one item, not {loop_vars!r:.100}.")
    is_bare = not return_same_structure and len(flatten(loop_vars)) == 1

    def advance(count: Tensor, variables: list[Any]) -> list[Any]:
        nonlocal is_bare
        result = body(*variables)
        is_wrapped = isinstance(result, list | tuple) and (len(variables) > 1 or len(result) == 1)
        is_bare = not is_wrapped if core.executing_eagerly() else is_bare
        return [count + 1, list(result) if is_wrapped else [result]]

    def goes_on(count: Tensor, variables: list[Any]) -> Tensor:
        verdict = as_predicate(cond(*variables))
        return verdict if maximum_iterations is None else verdict & (count < as_int64(maximum_iterations))

    state = [as_int64(0), with_tensors(list(loop_vars))]
    if core.executing_eagerly():
        while goes_on(*state):
            state = with_tensors(advance(*state), state)
    else:
        with graph.name_scope(name or graph.name_prefix()):
            state = _loop_in_graph(goes_on, advance, state, [None, shape_invariants])
    last = state[1] if back_prop else _without_gradient(state[1])
    return last[0] if is_bare else pack_sequence_as(loop_vars, flatten(last))


def while_loop(
    cond: Function,
    body: Function,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: TensorLike = None,
    name: str | None = None,
) -> Any:
    options = shape_invariants, parallel_iterations, back_prop, swap_memory, name, maximum_iterations
    return while_loop_v1(cond, body, loop_vars, *options, return_same_structure=True)


class _Rows:
    """A nest of tensors, to be read a row at a time."""

    def __init__(self, elems: Any, *, reverse: bool = False) -> None:
        is_plain_list = isinstance(elems, list) and not any(hasattr(leaf, "shape") for leaf in flatten(elems))
        self.tensors = with_tensors(convert_to_tensor(elems) if is_plain_list else elems)
        leaves = flatten(self.tensors)
        if any(isinstance(leaf, SparseTensor) for leaf in leaves):
            refuse("A loop over the rows of a sparse tensor", "Make it dense or ragged first.")
        known = {(leaf.shape.sizes or (None,))[0] for leaf in leaves} - {None}
        if len(known) > 1 or any(leaf.shape.rank == 0 for leaf in leaves):
            raise ValueError(f"elems must have equally many rows, and has the shapes {[x.shape for x in leaves]}.")
        first, self._reverse = leaves[0], reverse
        self.count = as_int64(next(iter(known)) if known else row_count(first))

    def __getitem__(self, step: Tensor) -> Any:
        index = self.count - 1 - step if self._reverse else step
        return map_structure(
            lambda x: core.gather(x, index, None, 0) if isinstance(x, Tensor) else x[index], self.tensors
        )

    def fold(self, fn: Function, first: int, start: Any) -> Any:
        steps = [as_int64(first), start]
        return while_loop(lambda i, _: i < self.count, lambda i, state: (i + 1, fn(state, self[i])), steps)[1]


def _appended(arrays: Any, values: Any) -> Any:
    def append(array: TensorArray, value: TensorLike) -> TensorArray:
        return array._append(convert_to_tensor(value, dtype_hint=array.dtype))

    return map_structure(append, arrays, values, check_types=False)


def _stacked(arrays: Any, back_prop: bool) -> Any:
    results = map_structure(TensorArray.stack, arrays)
    return results if back_prop else _without_gradient(results)


def map_fn(
    fn: Function,
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    rows = _Rows(elems)
    signature = either(fn_output_signature, dtype, "fn_output_signature or dtype")

    def array_for(leaf: Any) -> TensorArray:
        if isinstance(leaf, RaggedTensorSpec | SparseTensorSpec | RaggedTensor):
            refuse("A ragged or sparse result of tf.map_fn", "Pad each result, and set a dense fn_output_signature.")
        shape = leaf.shape if isinstance(leaf, TensorSpec) else None
        return TensorArray(
            leaf.dtype if isinstance(leaf, Tensor | TensorSpec) else as_dtype(leaf), rows.count, element_shape=shape
        )

    empty = map_structure(array_for, rows.tensors if signature is None else signature)
    return _stacked(rows.fold(lambda arrays, row: _appended(arrays, fn(row)), 0, empty), back_prop)


def vectorized_map(fn: Function, elems: Any, fallback_to_while_loop: bool = True, warn: bool = True) -> Any:
    """A loop like any other. `fn` is called once more, to learn its results' dtypes."""
    signature = map_structure(lambda x: x.dtype, with_tensors(fn(_Rows(elems)[as_int64(0)])))
    return map_fn(fn, elems, signature)


def _start(rows: _Rows, initializer: Any) -> tuple[int, Any]:
    return (1, rows[as_int64(0)]) if initializer is None else (0, with_tensors(initializer))


def scan(
    fn: Function,
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    rows = _Rows(elems, reverse=reverse)
    first, start = _start(rows, initializer)
    arrays = map_structure(lambda x: TensorArray(x.dtype, rows.count, element_shape=x.shape), start)

    def step(state: Any, row: Any) -> Any:
        total = with_tensors(fn(state[0], row), start)
        return total, _appended(state[1], total)

    results = _stacked(rows.fold(step, first, (start, _appended(arrays, start) if first else arrays))[1], back_prop)
    return map_structure(lambda x: x[::-1], results) if reverse else results


def _folding(*, reverse: bool) -> Function:
    def fold(
        fn: Function,
        elems: Any,
        initializer: Any = None,
        parallel_iterations: int = 10,
        back_prop: bool = True,
        swap_memory: bool = False,
        name: str | None = None,
    ) -> Any:
        rows = _Rows(elems, reverse=reverse)
        total = rows.fold(fn, *_start(rows, initializer))
        return total if back_prop else _without_gradient(total)

    return fold


foldl, foldr = _folding(reverse=False), _folding(reverse=True)
