"""Look-up tables. One is filled when it is made, from constants or a file, so its initializer has nothing to do.

Names only label or share TensorFlow's resources, and a table here belongs to no graph.
"""

from collections.abc import KeysView, ValuesView
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import static, static_int
from reckon._framework.composites import map_elements
from reckon._framework.dtypes import as_dtype
from reckon._framework.effects import no_op
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import either, refuse, refuse_if_set
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, is_dense, named
from reckon._io.files import local_path


def _constant(value: TensorLike, dtype: Any, what: str) -> Tensor:
    if isinstance(value, KeysView | ValuesView):
        value = list(value)
    if (known := core.static_value(convert_to_tensor(value, dtype))) is None:
        refuse(f"A table with {what} not known until the graph runs", "Give a list, an array or a tf.constant.")
    return known


class KeyValueTensorInitializer:
    def __init__(
        self,
        keys: TensorLike,
        values: TensorLike,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        self._keys, self._values = _constant(keys, key_dtype, "keys"), _constant(values, value_dtype, "values")
        self.key_dtype, self.value_dtype = self._keys.dtype, self._values.dtype
        self._handle: Any = core.KeyValueTensorInitializer(self._keys, self._values)


class TextFileIndex:
    WHOLE_LINE = -2
    LINE_NUMBER = -1


class TextFileInitializer:
    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: TensorLike = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        self.key_dtype, self.value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        if key_index == TextFileIndex.WHOLE_LINE and self.key_dtype.is_integer:
            key_index = 0
        self._handle: Any = core.TextFileInitializer(
            local_path(static(filename, "filename") if is_dense(filename) else filename),
            self.key_dtype.core,
            key_index,
            self.value_dtype.core,
            value_index,
            None if vocab_size is None else static_int(vocab_size, "vocab_size"),
            delimiter,
            value_index_offset,
        )


type Initializer = KeyValueTensorInitializer | TextFileInitializer


class _Table:
    def __init__(self, handle: Any, initializer: Initializer, name: str | None) -> None:
        self._handle, self._source, self.name = handle, initializer, name
        self.key_dtype, self.value_dtype = initializer.key_dtype, initializer.value_dtype

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
        return map_elements(self._handle.lookup, keys, name)

    def __getitem__(self, keys: TensorLike) -> Any:
        return self.lookup(keys)

    def size(self, name: str | None = None) -> Tensor:
        return named(self._handle.size(), name)

    @property
    def initializer(self) -> Operation | None:
        return no_op()

    init = initializer

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class StaticHashTable(_Table):
    def __init__(
        self,
        initializer: Initializer,
        default_value: TensorLike,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        self.default_value = _constant(default_value, initializer.value_dtype, "a default")
        super().__init__(core.StaticHashTable(initializer._handle, self.default_value), initializer, name)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        if not isinstance(self._source, KeyValueTensorInitializer):
            refuse("Exporting a table that was read from a file", "Read the file with tf.io.gfile.")
        keys = core.unique_with_counts(self._source._keys)[0]
        return keys, self.lookup(keys, name)


class StaticVocabularyTable(_Table):
    def __init__(
        self,
        initializer: Initializer | None,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,  # Integers of any width will do.
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if initializer is None:
            refuse("A StaticVocabularyTable without a vocabulary", "Use tf.strings.to_hash_bucket_fast.")
        buckets = static_int(num_oov_buckets, "num_oov_buckets")
        super().__init__(core.StaticVocabularyTable(initializer._handle, buckets), initializer, name)


def HashTable(
    initializer: Initializer, default_value: TensorLike, shared_name: str | None = None, name: str | None = None
) -> StaticHashTable:
    return StaticHashTable(initializer, default_value, name)


def _index_table(
    source: Initializer, buckets: int, default_value: TensorLike, hasher_spec: object, name: str | None
) -> _Table:
    refuse_if_set("an index table", "Unknown keys take the buckets of to_hash_bucket_fast.", hasher_spec=hasher_spec)
    return (
        StaticVocabularyTable(source, buckets, name=name) if buckets else StaticHashTable(source, default_value, name)
    )


def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: TensorLike = None,
    default_value: TensorLike = -1,
    hasher_spec: object = None,
    key_dtype: Any = dtypes.string,
    name: str | None = None,
    key_column_index: int = TextFileIndex.WHOLE_LINE,
    value_column_index: int = TextFileIndex.LINE_NUMBER,
    delimiter: str = "\t",
) -> _Table:
    source = TextFileInitializer(
        vocabulary_file, key_dtype, key_column_index, dtypes.int64, value_column_index, vocab_size, delimiter
    )
    return _index_table(source, num_oov_buckets, default_value, hasher_spec, name)


def index_table_from_tensor(
    vocabulary_list: TensorLike = None,
    num_oov_buckets: int = 0,
    default_value: TensorLike = -1,
    hasher_spec: object = None,
    dtype: Any = dtypes.string,
    name: str | None = None,
    *,
    mapping: TensorLike = None,
) -> _Table:
    terms = _constant(either(vocabulary_list, mapping, "vocabulary_list or mapping"), None, "keys")
    if terms.dtype.is_integer != as_dtype(dtype).is_integer:
        raise ValueError(f"The vocabulary is of {terms.dtype.name}, and dtype is {as_dtype(dtype).name}.")
    source = KeyValueTensorInitializer(terms, np.arange(len(terms)))
    return _index_table(source, num_oov_buckets, default_value, hasher_spec, name)


def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: TensorLike = None,
    default_value: TensorLike = "UNK",
    name: str | None = None,
    key_column_index: int = TextFileIndex.LINE_NUMBER,
    value_column_index: int = TextFileIndex.WHOLE_LINE,
    delimiter: str = "\t",
) -> StaticHashTable:
    source = TextFileInitializer(
        vocabulary_file, dtypes.int64, key_column_index, dtypes.string, value_column_index, vocab_size, delimiter
    )
    return StaticHashTable(source, default_value, name)


def index_to_string_table_from_tensor(
    vocabulary_list: TensorLike = None,
    default_value: TensorLike = "UNK",
    name: str | None = None,
    *,
    mapping: TensorLike = None,
) -> StaticHashTable:
    terms = _constant(either(vocabulary_list, mapping, "vocabulary_list or mapping"), dtypes.string, "values")
    return StaticHashTable(KeyValueTensorInitializer(np.arange(len(terms)), terms), default_value, name)
