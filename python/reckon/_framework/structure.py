"""Takes a user's nest of tensors through the library, and gives it back as it was.

The library knows only tuples, dicts by strings, tensors and rows. So `encode` a nest, keep its `spec_of`, and `decode`
what comes back with that.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.composites import RaggedTensor, SparseTensor, SparseTensorValue, coordinates_in, longest
from reckon._framework.dtypes import as_dtype
from reckon._framework.nest import children, is_nested, rebuild
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Operation, convert_to_tensor

# contrib.learn's features have the key "", which a feature column of the library cannot have.
UNNAMED = "_"


class TypeSpec:
    """What is known of a tensor without having it."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape, self.dtype = TensorShape(shape), as_dtype(dtype)

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        return self.dtype == spec_or_value.dtype and self.shape.is_compatible_with(spec_or_value.shape)

    def _decode(self, encoded: Any) -> Any:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (self.shape, self.dtype) == (other.shape, other.dtype)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype!r})"


class TensorSpec(TypeSpec):
    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        super().__init__(shape, dtype)
        self.name = name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        return cls(tensor.shape, tensor.dtype, name)

    def _decode(self, encoded: Any) -> Any:
        return encoded

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


class SparseTensorSpec(TypeSpec):
    """Decoding needs only its rank, which a batch raises from 1 to 2."""

    def _decode(self, encoded: Any) -> SparseTensor:
        rank = self.shape.rank or 2
        if isinstance(encoded, core.Ragged):
            return SparseTensor._from_rows(encoded, rank)
        if not isinstance(encoded[0], core.Ragged):
            return SparseTensor(*encoded)
        rows, columns, widths = encoded
        indices = [coordinates_in(rows.row_splits)[:, 0], columns.values]
        width = longest(widths) if self.shape.rank is None or self.shape.as_list()[-1] is None else self.shape[-1]
        sizes = [core.size(rows.row_splits) - 1, width]
        return SparseTensor(core.stack(indices[2 - rank :], 1), rows.values, sizes[2 - rank :])


class RaggedTensorSpec(TypeSpec):
    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = None,
    ) -> None:
        super().__init__(shape, dtype)

    def _decode(self, encoded: Any) -> Any:
        if isinstance(encoded, core.Ragged):
            # One row that was sliced off a ragged tensor is a plain vector.
            return encoded.values if self.shape.rank == 1 else RaggedTensor._from_rows(encoded)
        return RaggedTensor(self._decode(encoded[0]), encoded[1]) if isinstance(encoded, tuple) else encoded


def _is_container(value: object) -> bool:
    return is_nested(value) and not isinstance(value, SparseTensorValue)


def _walk(structure: Any, leaf: Callable[[Any], Any]) -> Any:
    if not _is_container(structure):
        return None if structure is None else leaf(structure)
    return rebuild(structure, [_walk(child, leaf) for child in children(structure)])


def to_tensors(structure: Any) -> Any:
    """The same nest, in which each leaf is a dense, sparse or ragged tensor, an op or None."""

    def convert(value: Any) -> Any:
        if isinstance(value, SparseTensorValue):
            return SparseTensor.from_value(value)
        return value if isinstance(value, SparseTensor | RaggedTensor | Operation) else convert_to_tensor(value)

    return _walk(structure, convert)


def with_lists_as_tensors(structure: Any) -> Any:
    """`to_tensors`, where as in tf.data and in features a list is a tensor and not a nest."""
    if isinstance(structure, list):
        return convert_to_tensor(structure)
    if not _is_container(structure):
        return to_tensors(structure)
    return rebuild(structure, [with_lists_as_tensors(child) for child in children(structure)])


def spec_of(tensors: Any) -> Any:
    def spec(value: Any) -> TypeSpec:
        if isinstance(value, SparseTensor | RaggedTensor):
            return (SparseTensorSpec if isinstance(value, SparseTensor) else RaggedTensorSpec)(value.shape, value.dtype)
        return TensorSpec(None) if isinstance(value, Operation) else TensorSpec(value.shape, value.dtype)

    return _walk(tensors, spec)


def key_text(key: Any) -> str:
    """The library's key for a dict's. A tuple's parts are joined, as in the predictions of a MultiHead."""
    return ("/".join(map(str, key)) if isinstance(key, tuple) else str(key)) or UNNAMED


def encode(tensors: Any, *, as_rows: bool = False) -> Any:
    """From the result of `to_tensors`. With `as_rows`, sparse and ragged ones become what feature columns read."""
    if isinstance(tensors, Mapping):
        encoded = {key_text(key): encode(value, as_rows=as_rows) for key, value in tensors.items()}
        if len(encoded) < len(tensors):
            raise ValueError(f"Two of the keys {list(tensors)} read the same. Rename one.")
        return encoded
    if is_nested(tensors):
        return tuple(encode(child, as_rows=as_rows) for child in tensors)
    if isinstance(tensors, SparseTensor | RaggedTensor):
        return tensors._as_rows() if as_rows else tensors._encode()
    return tensors._tensor if isinstance(tensors, Operation) else tensors


def decode(spec: Any, encoded: Any) -> Any:
    if spec is None:
        return None
    if isinstance(spec, Mapping):
        decoded = {key: decode(value, encoded[key_text(key)]) for key, value in spec.items()}
        return rebuild(spec, children(decoded))
    if is_nested(spec):
        return rebuild(spec, [decode(*pair) for pair in zip(spec, encoded, strict=True)])
    return spec._decode(encoded)


def from_library(encoded: Any, sparse_rank: int = 2) -> Any:
    """For a nest that the library made itself, whose rows TensorFlow would give as sparse tensors."""
    return _walk(encoded, lambda x: SparseTensor._from_rows(x, sparse_rank) if isinstance(x, core.Ragged) else x)
