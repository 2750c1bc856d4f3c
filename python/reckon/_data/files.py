"""Datasets of the records in files. Readers size their own buffers, so `buffer_size` changes nothing."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._data.counts import AUTOTUNE
from reckon._data.dataset import Dataset
from reckon._framework import dtypes
from reckon._framework.arguments import as_sizes, static, static_int
from reckon._framework.structure import TensorSpec
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor


def compression_for(compression_type: TensorLike) -> core.Compression | None:
    """None lets each file's first bytes tell."""
    from reckon._io.records import compression_of

    name = static(compression_type, "compression_type")
    return compression_of(name.decode() if isinstance(name, bytes) else name) if name else None


class RecordDataset(Dataset):
    def __init__(self, filenames: Any, read: Callable[[Tensor], core.Dataset], parallel_reads: TensorLike) -> None:
        def records_in(paths: Tensor) -> Dataset:
            with core.late_arguments():
                return Dataset(read(paths), TensorSpec([]))

        turns = 1 if parallel_reads is None else static_int(parallel_reads, "num_parallel_reads")
        if not isinstance(filenames, Dataset):
            filenames = convert_to_tensor(filenames, dtypes.string)
            if turns != 1:
                filenames = Dataset.from_tensor_slices(core.reshape(filenames, as_sizes([-1])))
        if isinstance(filenames, Dataset):
            records = filenames.interleave(records_in, turns, 1, None if turns == 1 else AUTOTUNE)
        else:
            records = records_in(filenames)
        super().__init__(records._handle, records.element_spec, inputs=[records])


class TextLineDataset(RecordDataset):
    def __init__(
        self,
        filenames: Any,
        compression_type: TensorLike = None,
        buffer_size: TensorLike = None,
        num_parallel_reads: TensorLike = None,
        name: str | None = None,
    ) -> None:
        compression = compression_for(compression_type)
        super().__init__(filenames, lambda paths: core.Dataset.text_lines(paths, compression), num_parallel_reads)


class TFRecordDataset(RecordDataset):
    def __init__(
        self,
        filenames: Any,
        compression_type: TensorLike = None,
        buffer_size: TensorLike = None,
        num_parallel_reads: TensorLike = None,
        name: str | None = None,
    ) -> None:
        compression = compression_for(compression_type)
        super().__init__(filenames, lambda paths: core.Dataset.tfrecords(paths, compression), num_parallel_reads)


class FixedLengthRecordDataset(RecordDataset):
    def __init__(
        self,
        filenames: Any,
        record_bytes: TensorLike,
        header_bytes: TensorLike = None,
        footer_bytes: TensorLike = None,
        buffer_size: TensorLike = None,
        compression_type: TensorLike = None,
        num_parallel_reads: TensorLike = None,
        name: str | None = None,
    ) -> None:
        given = record_bytes, header_bytes, footer_bytes
        record, header, footer = (0 if size is None else static_int(size, "a number of bytes") for size in given)
        compression = compression_for(compression_type)
        super().__init__(
            filenames,
            lambda paths: core.Dataset.fixed_length_records(paths, record, header, footer, compression),
            num_parallel_reads,
        )
