"""TF 1's readers of the files that a queue names."""

from typing import Any

from reckon._data.dataset import Dataset
from reckon._data.files import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from reckon._data.queues import Queue, next_of
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike

__all__ = ["FixedLengthRecordReader", "ReaderBase", "TFRecordReader", "TextLineReader", "WholeFileReader"]


class ReaderBase:
    """A record's key is its file's path, a colon and its number."""

    _first_number = 0

    def _records(self, path: Any) -> Dataset:
        raise NotImplementedError

    def _keyed_records(self, path: Tensor) -> Dataset:
        from reckon import strings

        numbered = self._records(path).enumerate(self._first_number)
        return numbered.map(lambda number, record: (strings.join([path, strings.as_string(number)], ":"), record))

    def read(self, queue: Queue, name: str | None = None) -> Any:
        return next_of(queue._take().flat_map(self._keyed_records))

    def read_up_to(self, queue: Queue, num_records: TensorLike, name: str | None = None) -> Any:
        return next_of(queue._take().flat_map(lambda path: self._keyed_records(path).batch(num_records)))

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class TextLineReader(ReaderBase):
    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        self._header_lines = int(skip_header_lines or 0)
        self._first_number = self._header_lines + 1

    def _records(self, path: Any) -> Dataset:
        return TextLineDataset(path).skip(self._header_lines)


class TFRecordReader(ReaderBase):
    def __init__(self, name: str | None = None, options: object = None) -> None:
        """A file's first bytes tell how it is compressed, so `options` are not needed."""

    def _records(self, path: Any) -> Dataset:
        return TFRecordDataset(path)


class FixedLengthRecordReader(ReaderBase):
    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        refuse_if_set("FixedLengthRecordReader", hop_bytes=hop_bytes or None)
        self._sizes, self._encoding = (record_bytes, header_bytes, footer_bytes), encoding

    def _records(self, path: Any) -> Dataset:
        return FixedLengthRecordDataset(path, *self._sizes, compression_type=self._encoding)


class WholeFileReader(ReaderBase):
    """The key is the file's path."""

    def __init__(self, name: str | None = None) -> None:
        pass

    def _keyed_records(self, path: Tensor) -> Dataset:
        from reckon import io

        return Dataset.from_tensors(path).map(lambda each: (each, io.read_file(each)))
