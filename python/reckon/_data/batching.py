"""Batches of elements whose lengths differ: in buckets, or as ragged tensors."""

from dataclasses import dataclass, field
from typing import Any

import _reckon as core
from reckon._data.composite_batches import as_row
from reckon._data.counts import with_count
from reckon._data.dataset import Dataset
from reckon._data.elements import batched_spec, walk
from reckon._data.padding import padded_sizes, padding_scalars
from reckon._framework import dtypes
from reckon._framework.composites import as_int64
from reckon._framework.refusal import refuse
from reckon._framework.structure import RaggedTensorSpec, TensorSpec
from reckon._framework.tensor import Tensor, TensorLike


@dataclass
class Buckets:
    """Bucket i has the lengths from boundary i - 1 up to, but without, boundary i."""

    boundaries: list[int]
    sizes: list[int]
    drop_remainder: bool
    _shapes: list[list[Any]] = field(default_factory=list)
    _values: Any = None

    def __post_init__(self) -> None:
        if len(self.sizes) != len(self.boundaries) + 1:
            raise ValueError(f"{len(self.boundaries)} boundaries need one more batch size, not {len(self.sizes)}.")

    def pad(self, spec: Any, padded_shapes: Any, padding_values: Any, *, to_boundary: bool) -> None:
        widths = [boundary - 1 for boundary in self.boundaries] if to_boundary else [None] * len(self.sizes)
        self._shapes = [padded_sizes(spec, padded_shapes, width) for width in widths]
        self._values = padding_scalars(spec, padding_values)

    def key_for(self, length: TensorLike) -> Tensor:
        return core.reduce_sum(core.cast(as_int64(length) >= as_int64(self.boundaries), core.DType.int64), [], False)

    def size_for(self, key: Tensor) -> Tensor:
        return core.gather(as_int64(self.sizes), key, None, 0)

    def batch(self, key: Tensor, window: Dataset) -> Dataset:
        def batches_of(bucket: int) -> core.Dataset:
            if not self._shapes:
                return window._handle.batch(self.sizes[bucket], self.drop_remainder)
            if bucket == len(self._shapes):
                raise ValueError(f"With pad_to_bucket_boundary, each length must be below {self.boundaries[-1]}.")
            return window._handle.padded_batch(
                self.sizes[bucket], self._shapes[bucket], self._values, self.drop_remainder
            )

        spec = batched_spec(window.element_spec, window._handle.element_spec())
        return Dataset(with_count(key, batches_of, range(len(self._shapes or self.sizes))), spec)


def as_ragged_rows(dataset: Dataset, row_splits_dtype: Any) -> Dataset:
    """Makes each tensor whose shape is not fixed a row of a ragged one."""
    if row_splits_dtype not in (None, dtypes.int64):
        refuse(f"Row splits of {row_splits_dtype!r}", "Use tf.int64.")
    spec = dataset.element_spec

    def varies(leaf: Any) -> bool:
        return isinstance(leaf, TensorSpec) and bool(leaf.shape) and not leaf.shape.is_fully_defined()

    def as_ragged(leaf: Any, value: Any) -> Any:
        if varies(leaf) and leaf.shape.rank != 1:
            refuse(f"A ragged batch of a {leaf}", "Use padded_batch.")
        return (
            as_row(value)
            if (varies(leaf) or isinstance(leaf, RaggedTensorSpec)) and isinstance(value, Tensor)
            else value
        )

    rows = dataset._map_leaves(as_ragged, spec)
    return rows._then(rows._handle, spec=walk(lambda x: RaggedTensorSpec(x.shape, x.dtype) if varies(x) else x, spec))


def as_sparse_rows(dataset: Dataset, row_shape: Any) -> Dataset:
    """Zeros are kept too. A size of None in `row_shape` is each element's own."""
    import reckon as tf

    if not isinstance(dataset.element_spec, TensorSpec):
        raise TypeError(f"A sparse batch needs elements that are one dense tensor, not {dataset.element_spec}.")
    sizes = [-1 if size is None else size for size in tf.TensorShape(row_shape).as_list()]

    def as_sparse(row: Tensor) -> Any:
        row = tf.ensure_shape(row, [None] * len(sizes))
        own, wanted = tf.shape(row, tf.int64), as_int64(sizes)
        shape = tf.where(wanted < 0, own, wanted)
        tf.debugging.assert_less_equal(own, shape, "An element is larger than the row_shape of its sparse batch.")
        return tf.SparseTensor(tf.where(tf.ones_like(row, tf.bool)), tf.reshape(row, [-1]), shape)

    return dataset.map(as_sparse)
