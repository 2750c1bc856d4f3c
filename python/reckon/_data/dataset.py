"""tf.data.Dataset. Its elements always come in the same order, so `deterministic` changes nothing; nor does `name`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._data import counts, generators
from reckon._data.composite_batches import has_rows_already, put_together, taken_apart
from reckon._data.counts import UNKNOWN, known, parallel_calls, with_count
from reckon._data.elements import (
    DatasetSpec,
    HasElements,
    as_element,
    as_result,
    batched_spec,
    declared_spec,
    for_library,
    of_element,
    sliced_spec,
    walk,
    with_library_shapes,
)
from reckon._data.iterators import Iterator, NumpyIterator, OwnedIterator
from reckon._data.options import Options
from reckon._data.padding import padded_sizes, padding_scalars
from reckon._framework import dtypes, graph
from reckon._framework.arguments import as_seed, static, static_int
from reckon._framework.composites import as_int64
from reckon._framework.dtypes import as_dtype
from reckon._framework.nearest import explain_missing_member
from reckon._framework.nest import flatten, pack_sequence_as
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.structure import RaggedTensorSpec, TensorSpec, decode, encode, spec_of
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor

type Function = Callable[..., Any]
_LARGEST = 2**63 - 1


class Dataset(HasElements):
    """A recipe for a stream of nests, with the methods of both TF 1's class and TF 2's."""

    def __init__(self, handle: core.Dataset, spec: Any, length: int = UNKNOWN, inputs: Sequence[Dataset] = ()) -> None:
        self._handle, self._length = handle, length
        self.element_spec = with_library_shapes(spec, handle)
        # A generator may wait for the answer to its last element, so only `prefetch` reads ahead in one.
        self._may_wait: bool = any(each._may_wait for each in inputs)
        self._options: Options | None = next((each._options for each in inputs if each._options), None)

    def _then(self, handle: core.Dataset, length: int | None = None, spec: Any = None) -> Dataset:
        length = self._length if length is None else length
        return Dataset(handle, self.element_spec if spec is None else spec, length, [self])

    # Sources.

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        element = as_element(tensors)
        with core.late_arguments():
            return Dataset(core.Dataset.from_tensors(encode(element)), spec_of(element), 1)

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        table = as_element(tensors)
        encoded, spec = encode(table), spec_of(table)
        with core.late_arguments():
            handle = core.Dataset.from_tensor_slices(encoded)
        rows = [(leaf.shape.sizes or (None,))[0] for leaf in flatten(spec) if leaf is not None]
        return Dataset(handle, sliced_spec(spec, encoded), next((n for n in rows if n is not None), UNKNOWN))

    @staticmethod
    def from_sparse_tensor_slices(sparse_tensor: Any) -> Dataset:
        return Dataset.from_tensor_slices(sparse_tensor).map(lambda row: (row.indices, row.values, row.dense_shape))

    @staticmethod
    def from_generator(
        generator: Callable[..., Iterable[Any]],
        output_types: Any = None,
        output_shapes: Any = None,
        args: Sequence[TensorLike] | None = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        if (output_signature is None) == (output_types is None) or None not in (output_signature, output_shapes):
            raise TypeError("from_generator needs either output_signature, or output_types and perhaps output_shapes.")
        spec = declared_spec(output_types, output_shapes) if output_signature is None else output_signature
        spec = tuple(spec) if isinstance(spec, list) else spec
        dataset = Dataset(generators.from_generator(generator, spec, () if args is None else args), spec)
        dataset._may_wait = True
        return dataset

    @staticmethod
    def range(*args: TensorLike, output_type: Any = dtypes.int64, name: str | None = None) -> Dataset:
        if not 1 <= len(args) <= 3:
            raise ValueError(f"Dataset.range takes a stop, a start and a stop, or those and a step, not {args}.")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        numbers = [known(bound) for bound in bounds]
        with core.late_arguments():
            handle = core.Dataset.range(*map(as_int64, bounds))
        length = UNKNOWN if None in numbers else len(range(*numbers))  # type: ignore[arg-type]
        counted, dtype = Dataset(handle, TensorSpec([]), length), as_dtype(output_type)
        return counted if dtype is dtypes.int64 else counted.map(lambda number: core.cast(number, dtype.core))

    @staticmethod
    def counter(
        start: TensorLike = 0, step: TensorLike = 1, dtype: Any = dtypes.int64, name: str | None = None
    ) -> Dataset:
        kind = as_dtype(dtype).core
        numbers = Dataset.range(_LARGEST).map(lambda i: core.cast(as_int64(start) + i * as_int64(step), kind))
        return numbers._then(numbers._handle, counts.INFINITE)

    @staticmethod
    def random(
        seed: TensorLike = None, rerandomize_each_iteration: bool | None = None, name: str | None = None
    ) -> Dataset:
        from reckon import random

        refuse_if_set(
            "Dataset.random",
            "Map a counter to tf.random.uniform.",
            rerandomize_each_iteration=rerandomize_each_iteration,
        )
        with core.eager_scope():
            key = int(random.uniform([], 0, 2**31, dtypes.int64)) if seed is None else static_int(seed, "a seed")
        return Dataset.counter().map(lambda i: random.stateless_uniform([], [key, i], 0, 2**32, dtypes.int64))

    @staticmethod
    def list_files(
        file_pattern: TensorLike, shuffle: bool | None = None, seed: TensorLike = None, name: str | None = None
    ) -> Dataset:
        patterns = convert_to_tensor(file_pattern, dtypes.string)
        ordered = Dataset(core.Dataset.list_files(patterns, False, None), TensorSpec([]))
        paths = ordered._then(ordered._handle, sum(1 for _ in OwnedIterator(ordered)))
        return paths if shuffle is not None and not shuffle else paths.shuffle(paths._length, seed)

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        nest = datasets if datasets is not None else args[0] if len(args) == 1 else args
        nest = walk(_expect_dataset, tuple(nest) if isinstance(nest, list) else nest)
        inputs = flatten(for_library(nest))
        flat = core.Dataset.zip([each._handle for each in inputs])

        def regroup(parts: tuple[Any, ...]) -> Any:
            return pack_sequence_as(for_library(nest), parts)

        is_flat = isinstance(nest, tuple) and all(isinstance(each, Dataset) for each in nest)
        spec, length = walk(lambda each: each.element_spec, nest), counts.after_zip([each._length for each in inputs])
        return Dataset(flat if is_flat else flat.map(regroup, 1), spec, length, inputs)

    @staticmethod
    def choose_from_datasets(
        datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        handles = [_expect_dataset(each)._handle for each in datasets]
        chosen = core.Dataset.choose(handles, choice_dataset._handle, bool(stop_on_empty_dataset))
        return Dataset(chosen, datasets[0].element_spec, inputs=[*datasets, choice_dataset])

    @staticmethod
    def sample_from_datasets(
        datasets: Sequence[Dataset],
        weights: Any = None,
        seed: TensorLike = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        from reckon import random

        if isinstance(weights, Dataset):
            refuse("A dataset of weights", "Draw the choices yourself, and use choose_from_datasets.")
        shares = np.ones(len(datasets)) if weights is None else np.asarray(static(weights, "the weights"), np.float64)
        if shares.shape != (len(datasets),) or (shares < 0).any() or not shares.any():
            raise ValueError(
                f"Each of the {len(datasets)} datasets needs a weight, of which some are above 0: {shares}."
            )
        ends = np.cumsum(shares[shares > 0])[:-1] / shares.sum()

        def choose(_: Tensor) -> Tensor:
            drawn = random.uniform([], dtype=dtypes.float64, seed=seed)
            return core.reduce_sum(core.cast(drawn >= ends, core.DType.int64), [], False)

        possible = [each for each, share in zip(datasets, shares, strict=True) if share > 0]
        return Dataset.choose_from_datasets(possible, Dataset.range(_LARGEST).map(choose), stop_on_empty_dataset)

    # Stages that take a function.

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        return _expect_dataset(transformation_func(self))

    def map(
        self,
        map_func: Function,
        num_parallel_calls: TensorLike = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        specs = []

        def finish(result: Any) -> Any:
            element = as_result(result)
            specs.append(spec_of(element))
            return encode(element)

        with core.late_arguments():
            handle = self._handle.map(
                of_element(self.element_spec, map_func, finish), parallel_calls(num_parallel_calls)
            )
        return self._then(handle, spec=specs[0])

    map_with_legacy_function = map

    def _map_leaves(self, function: Callable[[Any, Any], Any], spec: Any) -> Dataset:
        """`function` takes each leaf of `spec`, and what the element has in its place."""
        return self.map(
            lambda *parts: walk(function, spec, parts if type(spec) is tuple or len(parts) > 1 else parts[0])
        )

    def filter(self, predicate: Function, name: str | None = None) -> Dataset:
        with core.late_arguments():
            return self._then(self._handle.filter(of_element(self.element_spec, predicate, convert_to_tensor)), UNKNOWN)

    def take_while(self, predicate: Function, name: str | None = None) -> Dataset:
        with core.late_arguments():
            return self._then(
                self._handle.take_while(of_element(self.element_spec, predicate, convert_to_tensor)), UNKNOWN
            )

    def flat_map(self, map_func: Function, name: str | None = None) -> Dataset:
        return self.interleave(map_func, 1)

    def interleave(
        self,
        map_func: Function,
        cycle_length: TensorLike = None,
        block_length: TensorLike = None,
        num_parallel_calls: TensorLike = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Without a `cycle_length` 16 datasets take turns, where TensorFlow has as many as there are cores."""
        cycle = counts.AUTOTUNE if cycle_length is None else static_int(cycle_length, "cycle_length")
        block = 1 if block_length is None else static_int(block_length, "block_length")
        inner = _Inner()
        with core.late_arguments():
            function = of_element(self.element_spec, map_func, inner.keep)
            return inner.flattened(
                self._handle.interleave(function, cycle, block, parallel_calls(num_parallel_calls)), self
            )

    def scan(self, initial_state: Any, scan_func: Callable[[Any, Any], Any], name: str | None = None) -> Dataset:
        state, specs = as_element(initial_state), []

        def finish(result: Any) -> Any:
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise TypeError(f"The function of scan must return the next state and an element, not {result!r:.100}.")
            following, element = as_element(tuple(result))
            specs.append(spec_of(element))
            return encode((following, element))

        with core.late_arguments():
            handle = self._handle.scan(
                encode(state), of_element((spec_of(state), self.element_spec), scan_func, finish)
            )
        return self._then(handle, spec=specs[0])

    def group_by_window(
        self,
        key_func: Function,
        reduce_func: Callable[[Tensor, Dataset], Dataset],
        window_size: TensorLike = None,
        window_size_func: Callable[[Tensor], TensorLike] | None = None,
        name: str | None = None,
    ) -> Dataset:
        if (window_size is None) == (window_size_func is None):
            raise ValueError("group_by_window needs one of window_size and window_size_func.")
        inner = _Inner()

        def reduce(key: Tensor, window: core.Dataset) -> core.Dataset:
            return inner.keep(reduce_func(key, Dataset(window, self.element_spec)))

        def size(key: Tensor) -> Tensor:
            return as_int64(window_size if window_size_func is None else window_size_func(key))

        with core.late_arguments():
            key = of_element(self.element_spec, key_func, as_int64)
            handle = self._handle.group_by_window(key, graph.traced(reduce), graph.traced(size))
        return inner.flattened(handle, self)

    # Batches.

    def _batched(
        self, size: TensorLike, drop_remainder: Any, make: Callable[[core.Dataset, int, bool], core.Dataset]
    ) -> Dataset:
        if any(map(has_rows_already, flatten(self.element_spec))):
            parts = self._map_leaves(taken_apart, self.element_spec)
            rows = walk(
                lambda leaf: RaggedTensorSpec([None], leaf.dtype) if has_rows_already(leaf) else leaf,
                parts.element_spec,
            )
            return (
                parts._then(parts._handle, spec=rows)
                ._batched(size, drop_remainder, make)
                ._map_leaves(put_together, self.element_spec)
            )
        drops = bool(static(drop_remainder, "drop_remainder"))
        spec = batched_spec(self.element_spec, self._handle.element_spec(), known(size) if drops else None)
        handle = with_count(size, lambda count: make(self._handle, count, drops))
        return self._then(handle, counts.after_batch(self._length, known(size), drops), spec)

    def batch(
        self,
        batch_size: TensorLike,
        drop_remainder: Any = False,
        num_parallel_calls: TensorLike = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        return self._batched(batch_size, drop_remainder, core.Dataset.batch)

    def padded_batch(
        self,
        batch_size: TensorLike,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        sizes, values = (
            padded_sizes(self.element_spec, padded_shapes),
            padding_scalars(self.element_spec, padding_values),
        )
        return self._batched(
            batch_size, drop_remainder, lambda rows, n, drops: rows.padded_batch(n, sizes, values, drops)
        )

    def ragged_batch(
        self, batch_size: TensorLike, drop_remainder: Any = False, row_splits_dtype: Any = None, name: str | None = None
    ) -> Dataset:
        from reckon._data.batching import as_ragged_rows

        return as_ragged_rows(self, row_splits_dtype).batch(batch_size, drop_remainder)

    def sparse_batch(self, batch_size: TensorLike, row_shape: Any, name: str | None = None) -> Dataset:
        from reckon._data.batching import as_sparse_rows

        return as_sparse_rows(self, row_shape).batch(batch_size)

    def bucket_by_sequence_length(
        self,
        element_length_func: Function,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Dataset:
        from reckon._data.batching import Buckets

        buckets = Buckets(list(bucket_boundaries), list(bucket_batch_sizes), bool(drop_remainder))
        if not no_padding:
            buckets.pad(self.element_spec, padded_shapes, padding_values, to_boundary=pad_to_bucket_boundary)
        return self.group_by_window(
            lambda *element: buckets.key_for(element_length_func(*element)), buckets.batch, None, buckets.size_for
        )

    def unbatch(self, name: str | None = None) -> Dataset:
        return self._then(self._handle.unbatch(), UNKNOWN, sliced_spec(self.element_spec, self._handle.element_spec()))

    def rebatch(self, batch_size: TensorLike, drop_remainder: Any = False, name: str | None = None) -> Dataset:
        return self.unbatch().batch(batch_size, drop_remainder)

    def window(
        self,
        size: TensorLike,
        shift: TensorLike = None,
        stride: TensorLike = 1,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """The elements of one window must have one shape."""
        rows, step = static_int(size, "a window's size"), static_int(stride, "stride")
        offset, drops = (
            rows if shift is None else static_int(shift, "shift"),
            bool(static(drop_remainder, "drop_remainder")),
        )
        batched_spec(self.element_spec, self._handle.element_spec())
        with core.late_arguments():
            handle = self._handle.sliding_window_batch(rows, offset, step, drops)
        starts = counts.after_skip(self._length, (rows - 1) * step if drops else 0)
        return self._then(handle, counts.after_batch(starts, offset, False), walk(DatasetSpec, self.element_spec))

    # Order and number.

    def shuffle(
        self,
        buffer_size: TensorLike,
        seed: TensorLike = None,
        reshuffle_each_iteration: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        chosen, anew = as_seed(seed), reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        return self._then(
            with_count(buffer_size, lambda n: self._handle.shuffle(_LARGEST if n == UNKNOWN else n, chosen, anew))
        )

    def rejection_resample(
        self,
        class_func: Function,
        target_dist: TensorLike,
        initial_dist: TensorLike = None,
        seed: TensorLike = None,
        name: str | None = None,
    ) -> Dataset:
        from reckon._data.resampling import rejection_resample

        return rejection_resample(self, class_func, target_dist, initial_dist, seed)

    def repeat(self, count: TensorLike = None, name: str | None = None) -> Dataset:
        count = -1 if count is None else count
        handle = with_count(count, lambda n: self._handle.repeat(max(n, -1)))
        return self._then(handle, counts.after_repeat(self._length, known(count)))

    def take(self, count: TensorLike, name: str | None = None) -> Dataset:
        handle = with_count(count, lambda n: self._handle.take(max(n, -1)))
        return self._then(handle, counts.after_take(self._length, known(count)))

    def skip(self, count: TensorLike, name: str | None = None) -> Dataset:
        handle = with_count(count, lambda n: self._handle.skip(max(n, -1)))
        return self._then(handle, counts.after_skip(self._length, known(count)))

    def shard(self, num_shards: TensorLike, index: TensorLike, name: str | None = None) -> Dataset:
        shards = static_int(num_shards, "num_shards")
        handle = with_count(index, lambda n: self._handle.shard(shards, n), [0])
        return self._then(handle, counts.after_batch(counts.after_skip(self._length, known(index)), shards, False))

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        handle = self._handle.concatenate(_expect_dataset(dataset)._handle)
        return Dataset(
            handle, self.element_spec, counts.after_concatenate(self._length, dataset._length), [self, dataset]
        )

    def enumerate(self, start: TensorLike = 0, name: str | None = None) -> Dataset:
        pairs = Dataset.zip(Dataset.range(start, _LARGEST), self)
        return self._then(pairs._handle, spec=pairs.element_spec)

    def unique(self, name: str | None = None) -> Dataset:
        from reckon._data.from_python import unique

        return unique(self)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Dataset:
        return self._then(self._handle.ignore_errors(bool(log_warning)), UNKNOWN)

    # Speed.

    def prefetch(self, buffer_size: TensorLike, name: str | None = None) -> Dataset:
        size = None if buffer_size is None else known(buffer_size)
        ahead = self._then(self._handle.prefetch(counts.AUTOTUNE if size is None else size))
        ahead._may_wait = self._may_wait and size == 0
        return ahead

    def cache(self, filename: TensorLike = "", name: str | None = None) -> Dataset:
        if static(convert_to_tensor(filename), "a cache's filename"):
            refuse("A cache in a file", "Leave the name out to cache in memory, or write the elements as TFRecords.")
        return self._then(self._handle.cache())

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        tuned = self._then(self._handle)
        tuned._options = options
        return tuned

    def options(self) -> Options:
        return self._options or Options()

    # Reading.

    def __iter__(self) -> OwnedIterator:
        if not core.executing_eagerly():
            raise RuntimeError(
                "A graph cannot loop over a dataset. Use make_one_shot_iterator().get_next(), or reduce."
            )
        return OwnedIterator(self)

    def as_numpy_iterator(self) -> NumpyIterator:
        return NumpyIterator(self)

    def make_one_shot_iterator(self) -> Iterator | OwnedIterator:
        if core.executing_eagerly():
            return OwnedIterator(self)
        return Iterator(core.SessionIterator.one_shot(self._for_session()), self.element_spec)

    def make_initializable_iterator(self, shared_name: str | None = None) -> Iterator:
        return Iterator._initializable(self)

    def _for_session(self) -> core.Dataset:
        return self._handle.on_demand() if self._may_wait else self._handle

    def _next_batch(self) -> Any:
        """How an Estimator reads what its input function returned."""
        return self.make_one_shot_iterator().get_next()

    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any], name: str | None = None) -> Any:
        states = self.scan(initial_state, lambda state, element: (reduce_func(state, element),) * 2)
        states = Dataset.from_tensors(initial_state).concatenate(states)
        return decode(states.element_spec, states._handle.last_element())

    def get_single_element(self, name: str | None = None) -> Any:
        return decode(self.element_spec, self._handle.get_single_element())

    def cardinality(self) -> Tensor:
        return convert_to_tensor(self._length, dtypes.int64)

    def __len__(self) -> int:
        if self._length < 0:
            reason = "is not known without reading it" if self._length == UNKNOWN else "is infinite"
            raise TypeError(f"The length of this dataset {reason}.")
        return self._length

    def __bool__(self) -> bool:
        return True

    def __deepcopy__(self, memo: object) -> Dataset:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} element_spec={self.element_spec}>"

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


def _expect_dataset(value: object) -> Dataset:
    if not isinstance(value, Dataset):
        raise TypeError(f"A tf.data.Dataset is needed, not {value!r:.100}.")
    return value


class _Inner:
    """The dataset that a traced function returned."""

    def keep(self, returned: object) -> core.Dataset:
        self._dataset = _expect_dataset(returned)
        return self._dataset._handle

    def flattened(self, handle: core.Dataset, outer: Dataset) -> Dataset:
        return Dataset(handle, self._dataset.element_spec, inputs=[outer, self._dataset])
