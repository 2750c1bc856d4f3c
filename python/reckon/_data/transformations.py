"""Functions for `Dataset.apply`, and the other free functions that later became methods."""

from collections.abc import Callable, Sequence
from typing import Any

from reckon._data.counts import AUTOTUNE
from reckon._data.dataset import Dataset, Function
from reckon._data.iterators import Iterator, OwnedIterator
from reckon._framework.tensor import TensorLike

type Transformation = Callable[[Dataset], Dataset]


def _applied(method: Callable[..., Dataset]) -> Callable[..., Transformation]:
    """It takes the method's arguments."""
    return lambda *args, **kwargs: lambda dataset: method(dataset, *args, **kwargs)


bucket_by_sequence_length = _applied(Dataset.bucket_by_sequence_length)
dense_to_ragged_batch = _applied(Dataset.ragged_batch)
dense_to_sparse_batch = _applied(Dataset.sparse_batch)
enumerate_dataset = _applied(Dataset.enumerate)
group_by_window = _applied(Dataset.group_by_window)
ignore_errors = _applied(Dataset.ignore_errors)
rejection_resample = _applied(Dataset.rejection_resample)
scan = _applied(Dataset.scan)
take_while = _applied(Dataset.take_while)
unbatch = _applied(Dataset.unbatch)
unique = _applied(Dataset.unique)


def from_list(elements: Sequence[Any], name: str | None = None) -> Dataset:
    if not elements:
        raise ValueError("from_list needs at least one element.")
    if len(elements) == 1:
        return Dataset.from_tensors(elements[0])
    half = len(elements) // 2
    return from_list(elements[:half]).concatenate(from_list(elements[half:]))


def map_and_batch(
    map_func: Function,
    batch_size: TensorLike,
    num_parallel_batches: TensorLike = None,
    drop_remainder: Any = False,
    num_parallel_calls: TensorLike = None,
) -> Transformation:
    calls = AUTOTUNE if num_parallel_calls is None else num_parallel_calls
    return lambda dataset: dataset.map(map_func, calls).batch(batch_size, drop_remainder)


def parallel_interleave(
    map_func: Function,
    cycle_length: TensorLike,
    block_length: TensorLike = 1,
    sloppy: bool = False,
    buffer_output_elements: TensorLike = None,
    prefetch_input_elements: TensorLike = None,
) -> Transformation:
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, AUTOTUNE)


def shuffle_and_repeat(buffer_size: TensorLike, count: TensorLike = None, seed: TensorLike = None) -> Transformation:
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)


def batch_and_drop_remainder(batch_size: TensorLike) -> Transformation:
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(
    batch_size: TensorLike, padded_shapes: Any, padding_values: Any = None
) -> Transformation:
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, drop_remainder=True)


def sliding_window_batch(
    window_size: TensorLike, stride: TensorLike = None, window_shift: TensorLike = None, window_stride: TensorLike = 1
) -> Transformation:
    shift = next((given for given in (window_shift, stride) if given is not None), 1)

    def apply(dataset: Dataset) -> Dataset:
        windows = dataset.window(window_size, shift, window_stride, drop_remainder=True)
        return windows._then(windows._handle, spec=dataset.batch(window_size, drop_remainder=True).element_spec)

    return apply


def parse_example_dataset(
    features: dict[str, Any], num_parallel_calls: TensorLike = 1, deterministic: bool | None = None
) -> Transformation:
    from reckon import io

    return lambda dataset: dataset.map(lambda batch: io.parse_example(batch, features), num_parallel_calls)


def prefetch_to_device(device: str, buffer_size: TensorLike = None) -> Transformation:
    """A batch is copied to whichever device uses it."""
    return lambda dataset: dataset.prefetch(buffer_size)


def copy_to_device(target_device: str, source_device: str = "/cpu:0") -> Transformation:
    return lambda dataset: dataset


def choose_from_datasets(
    datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = False
) -> Dataset:
    return Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def get_single_element(dataset: Dataset) -> Any:
    return dataset.get_single_element()


def cardinality(dataset: Dataset) -> Any:
    return dataset.cardinality()


def make_one_shot_iterator(dataset: Dataset) -> Iterator | OwnedIterator:
    return dataset.make_one_shot_iterator()


def make_initializable_iterator(dataset: Dataset, shared_name: str | None = None) -> Iterator:
    return dataset.make_initializable_iterator(shared_name)


def get_structure(dataset_or_iterator: Dataset | Iterator) -> Any:
    return dataset_or_iterator.element_spec


def get_output_types(dataset_or_iterator: Dataset | Iterator) -> Any:
    return dataset_or_iterator.output_types


def get_output_shapes(dataset_or_iterator: Dataset | Iterator) -> Any:
    return dataset_or_iterator.output_shapes


def get_output_classes(dataset_or_iterator: Dataset | Iterator) -> Any:
    return dataset_or_iterator.output_classes
