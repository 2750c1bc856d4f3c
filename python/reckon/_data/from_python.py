"""The stages whose state Python holds."""

from collections.abc import Iterator
from typing import Any

import _reckon as core
from reckon._data.dataset import Dataset
from reckon._data.iterators import NumpyIterator
from reckon._framework import dtypes
from reckon._framework.structure import TensorSpec


def unique(dataset: Dataset) -> Dataset:
    spec = dataset.element_spec
    if not isinstance(spec, TensorSpec) or spec.dtype not in (dtypes.int32, dtypes.int64, dtypes.string):
        raise TypeError(f"Dataset.unique needs elements that are one integer or string, not {spec}.")

    def first_of_each() -> Iterator[Any]:
        seen = set()
        with core.eager_scope():
            elements = NumpyIterator(dataset)
        for element in elements:
            if element not in seen:
                seen.add(element)
                yield element

    return Dataset.from_generator(first_of_each, output_signature=spec)
