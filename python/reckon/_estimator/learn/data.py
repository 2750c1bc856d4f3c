"""Small tables from CSV files, and texts as ids."""

import csv
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reckon._estimator import inputs
from reckon._estimator.calling import PathLike, path_text


class Dataset(NamedTuple):
    data: Any
    target: Any


class Datasets(NamedTuple):
    train: Any
    validation: Any
    test: Any


def _load_csv(
    filename: PathLike, header_lines: int, target_dtype: Any, features_dtype: Any, target_column: int
) -> Dataset:
    with Path(path_text(filename)).open(newline="") as file:
        rows = [row for row in csv.reader(file) if row][header_lines:]
    targets = [row.pop(target_column) for row in rows]
    return Dataset(np.array(rows).astype(features_dtype), np.array(targets).astype(target_dtype))


def load_csv_with_header(
    filename: PathLike, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    return _load_csv(filename, 1, target_dtype, features_dtype, target_column)


def load_csv_without_header(
    filename: PathLike, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    return _load_csv(filename, 0, target_dtype, features_dtype, target_column)


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    return inputs.numpy_input_fn(x, y, batch_size, num_epochs, shuffle)


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Callable[[], Any]:
    return inputs.pandas_input_fn(x, y, batch_size, num_epochs, shuffle)


def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    """Words, with their apostrophes and hyphens. Those in camel case fall into their parts."""
    words = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|[\w'-]+")
    return map(words.findall, iterator)


class CategoricalVocabulary:
    """Id 0 stands for any word that it does not have."""

    def __init__(self, unknown_token: str = "<UNK>") -> None:
        self._mapping, self._reverse_mapping = {unknown_token: 0}, [unknown_token]
        self._freq: Counter[str] = Counter()
        self._freeze = False

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        self._freeze = freeze

    def get(self, category: str) -> int:
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: str, count: int = 1) -> None:
        if self.get(category):
            self._freq[category] += count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keeps the words whose counts lie strictly between those, and numbers them from the most frequent."""
        ranked = sorted(self._freq.items(), key=lambda entry: (-entry[1], entry[0]))
        kept = {word: count for word, count in ranked if count > min_frequency and not 0 < max_frequency <= count}
        self._freq, self._reverse_mapping = Counter(kept), [self._reverse_mapping[0], *kept]
        self._mapping = {word: number for number, word in enumerate(self._reverse_mapping)}

    def reverse(self, class_id: int) -> str:
        return self._reverse_mapping[class_id]


class ByteProcessor:
    """Turns each text into `max_document_length` bytes, padded with zeros."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: object) -> None:
        """There is nothing to learn."""

    def transform(self, x: Iterable[str | bytes]) -> Iterator[NDArray[np.uint8]]:
        size = self.max_document_length
        for text in x:
            yield np.frombuffer((text.encode() if isinstance(text, str) else text)[:size].ljust(size, b"\0"), np.uint8)

    fit_transform = transform

    def reverse(self, x: Iterable[Any]) -> Iterator[str]:
        return (bytes(map(int, row)).rstrip(b"\0").decode(errors="ignore") for row in x)


class VocabularyProcessor:
    """Turns each text into `max_document_length` word ids, padded with zeros."""

    def __init__(
        self,
        max_document_length: int,
        min_frequency: int = 0,
        vocabulary: CategoricalVocabulary | None = None,
        tokenizer_fn: Callable[[Iterable[str]], Iterable[Any]] | None = None,
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_, self._tokenizer = vocabulary or CategoricalVocabulary(), tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[str], unused_y: object = None) -> Self:
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def transform(self, raw_documents: Iterable[str]) -> Iterator[NDArray[np.int64]]:
        for words in self._tokenizer(raw_documents):
            ids = [self.vocabulary_.get(word) for word in list(words)[: self.max_document_length]]
            yield np.array(ids + [0] * (self.max_document_length - len(ids)), np.int64)

    def fit_transform(self, raw_documents: Iterable[str], unused_y: object = None) -> Iterator[NDArray[np.int64]]:
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents: Iterable[Iterable[int]]) -> Iterator[str]:
        return (" ".join(map(self.vocabulary_.reverse, ids)) for ids in documents)

    def save(self, filename: PathLike) -> None:
        Path(path_text(filename)).write_bytes(pickle.dumps(self))

    @classmethod
    def restore(cls, filename: PathLike) -> Any:
        """The file is a pickle, so it must be one that you trust."""
        return pickle.loads(Path(path_text(filename)).read_bytes())
