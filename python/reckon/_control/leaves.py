"""Takes a nest through a branch or a loop as a flat list of tensors."""

from typing import Any

import _reckon as core
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.nest import flatten, map_structure, pack_sequence_as
from reckon._framework.tensor import Operation, Tensor, convert_to_tensor


def with_tensors(structure: Any, like: Any = None) -> Any:
    """Numbers and arrays become tensors, of the dtypes that `like` has in their places if they can."""

    def convert(value: Any, model: Any = None) -> Any:
        if value is None or isinstance(value, SparseTensor | RaggedTensor | Operation) or hasattr(value, "_is_array"):
            return value
        return convert_to_tensor(value, dtype_hint=getattr(model, "dtype", None))

    if like is None:
        return map_structure(convert, structure)
    return map_structure(convert, structure, like, check_types=False)


def to_leaves(structure: Any) -> list[Tensor]:
    leaves = [leaf for leaf in flatten(structure, expand_composites=True) if leaf is not None]
    return [core.group([leaf._tensor]) if isinstance(leaf, Operation) else leaf for leaf in leaves]


def from_leaves(structure: Any, tensors: Any) -> Any:
    rest = iter(tensors)

    def restored(old: Any) -> Any:
        return None if old is None else Operation(next(rest)) if isinstance(old, Operation) else next(rest)

    leaves = [restored(old) for old in flatten(structure, expand_composites=True)]
    return pack_sequence_as(structure, leaves, expand_composites=True)
