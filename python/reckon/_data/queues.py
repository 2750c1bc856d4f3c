"""TF 1's input queues, as datasets.

A producer or a reader gives the next element of a dataset. `batch` finds the elements that its tensors were computed
from, and makes that computation a `map` of their datasets. No threads need starting, and a dataset sizes its own
buffers, so `capacity` and `num_threads` change only how well `shuffle_batch` mixes. Sessions share no server, so a
`shared_name` changes nothing.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import _reckon as core
from reckon._data.dataset import Dataset
from reckon._framework import dtypes, graph
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import SparseTensor
from reckon._framework.nearest import explain_missing_member
from reckon._framework.nest import flatten, pack_sequence_as
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor

__all__ = [
    "batch",
    "input_producer",
    "range_input_producer",
    "shuffle_batch",
    "slice_input_producer",
    "string_input_producer",
]

WHOLE_EPOCH = -2  # tf.data.UNKNOWN_CARDINALITY, which has `shuffle` take in all that there is.


class _Source(NamedTuple):
    dataset: Dataset
    tensors: list[Tensor]


class _Sources(dict[int, _Source]):
    """Those of a graph, by the nodes of their tensors."""


def _leaves(structure: Any) -> list[Tensor]:
    return flatten(structure, expand_composites=True)


def next_of(dataset: Dataset) -> Any:
    if core.executing_eagerly():
        raise RuntimeError("Input queues need a graph. Eagerly, use tf.data.")
    element = dataset.make_one_shot_iterator().get_next()
    source = _Source(dataset, _leaves(element))
    graph.current_data().local(_Sources).update({tensor._handle.node: source for tensor in source.tensors})
    return element


def _sources_behind(tensors: list[Tensor]) -> list[_Source]:
    known, pending, seen = graph.current_data().local(_Sources), list(tensors), set()
    found: dict[int, _Source] = {}
    while pending:
        tensor = pending.pop()
        if tensor._handle.node in known:
            found[id(known[tensor._handle.node])] = known[tensor._handle.node]
        elif core.op_type(tensor) == "IteratorGetNext":
            refuse("A queue that is filled from a dataset's iterator", "Call batch() on the dataset.")
        elif tensor._handle.node not in seen:
            seen.add(tensor._handle.node)
            pending += core.op_inputs(tensor)
    return list(found.values())


def _dataset_of(structure: Any) -> Dataset:
    """The values that the tensors take, run after run."""
    results = _leaves(structure)
    sources = _sources_behind(results) or [_Source(Dataset.from_tensors(()).repeat(), [])]

    def compute(*elements: Any) -> Any:
        old = [tensor for source in sources for tensor in source.tensors]
        return pack_sequence_as(structure, core.recompute(results, old, _leaves(elements)), expand_composites=True)

    return Dataset.zip(tuple(source.dataset for source in sources)).map(compute)


class Queue:
    """What a producer gives. It serves one reader, or one call of a `dequeue` method."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset: Dataset | None = dataset

    def _take(self) -> Dataset:
        dataset, self._dataset = self._dataset, None
        if dataset is None:
            refuse("A queue with several readers", "Read it once, or use Dataset.interleave.")
        return dataset

    def dequeue(self, name: str | None = None) -> Any:
        return next_of(self._take())

    def dequeue_many(self, n: TensorLike, name: str | None = None) -> Any:
        return next_of(self._take().batch(n, drop_remainder=True))

    def dequeue_up_to(self, n: TensorLike, name: str | None = None) -> Any:
        return next_of(self._take().batch(n))

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


def _epochs(dataset: Dataset, num_epochs: int | None, shuffle: bool, seed: int | None) -> Queue:
    if num_epochs is not None and num_epochs <= 0:
        raise ValueError(f"num_epochs is {num_epochs}; it must be positive, or None for no end.")
    return Queue((dataset.shuffle(WHOLE_EPOCH, seed) if shuffle else dataset).repeat(num_epochs))


def input_producer(
    input_tensor: TensorLike,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
) -> Queue:
    rows = convert_to_tensor(input_tensor)
    if element_shape is not None:
        rows = core.reshape(rows, as_sizes([-1, *element_shape]))
    return _epochs(Dataset.from_tensor_slices(rows), num_epochs, shuffle, seed)


def string_input_producer(
    string_tensor: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> Queue:
    strings = convert_to_tensor(string_tensor, dtypes.string)
    if strings.shape == [0]:
        raise ValueError("string_input_producer was given no strings. Check the pattern of the files' names.")
    return input_producer(strings, None, num_epochs, shuffle, seed)


def range_input_producer(
    limit: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> Queue:
    return _epochs(Dataset.range(limit, output_type=dtypes.int32), num_epochs, shuffle, seed)


def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    rows = Dataset.from_tensor_slices(tuple(map(convert_to_tensor, tensor_list)))
    return list(_epochs(rows, num_epochs, shuffle, seed).dequeue())


def _examples(tensors: Any, enqueue_many: bool, shapes: Any) -> Dataset:
    from reckon import ensure_shape

    converted: Any = (
        {key: _tensor(value) for key, value in tensors.items()}
        if isinstance(tensors, Mapping)
        else tuple(map(_tensor, tensors))
    )
    examples = _dataset_of(converted).unbatch() if enqueue_many else _dataset_of(converted)
    if shapes is None:
        return examples
    return examples.map(lambda *row: pack_sequence_as(converted, list(map(ensure_shape, flatten(row), shapes))))


def _tensor(value: Any) -> Any:
    return value if isinstance(value, SparseTensor) else convert_to_tensor(value)


def _next_batch(batches: Dataset) -> Any:
    element = next_of(batches)
    return element if isinstance(element, dict) else element[0] if len(element) == 1 else list(element)


def batch(
    tensors: Any,
    batch_size: TensorLike,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    examples = _examples(tensors, enqueue_many, shapes)
    gather: Callable[..., Dataset] = examples.padded_batch if dynamic_pad else examples.batch
    return _next_batch(gather(batch_size, drop_remainder=not allow_smaller_final_batch))


def shuffle_batch(
    tensors: Any,
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    examples = _examples(tensors, enqueue_many, shapes).shuffle(int(max(capacity, min_after_dequeue)), seed)
    return _next_batch(examples.batch(batch_size, drop_remainder=not allow_smaller_final_batch))
