"""TFRecord files."""

import os
from collections.abc import Iterator
from typing import Any, Self

import _reckon as core
from reckon._framework.arguments import static
from reckon._framework.refusal import refuse_if_set
from reckon._io.files import local_path


class TFRecordCompressionType:
    NONE = 0
    ZLIB = 1
    GZIP = 2


_NAMES = {None: "", "": "", 0: "", 1: "ZLIB", 2: "GZIP", "ZLIB": "ZLIB", "GZIP": "GZIP"}


class TFRecordOptions:
    """The sizes of buffers, and how hard zlib tries, change no record, and are left to the library."""

    def __init__(
        self,
        compression_type: str | int | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        refuse_if_set("TFRecordOptions", "compression_type chooses the header.", window_bits=window_bits)
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        kind = options.compression_type if isinstance(options, TFRecordOptions) else static(options, "compression_type")
        kind = kind.decode() if isinstance(kind, bytes) else kind
        if kind not in _NAMES:
            raise ValueError(f'{kind!r} is no compression type. Use "GZIP", "ZLIB", or "" for none.')
        return _NAMES[kind]


def compression_of(compression_type: Any) -> core.Compression | None:
    """From a name, a TFRecordCompressionType or TFRecordOptions. None, for a reader to find it out, stays None."""
    if compression_type is None:
        return None
    return core.Compression[TFRecordOptions.get_compression_type_string(compression_type) or "NONE"]


class TFRecordWriter:
    def __init__(self, path: Any, options: Any = None) -> None:
        self._file = core.TFRecordWriter(
            os.fsencode(local_path(path)), compression_of(options) or core.Compression.NONE
        )

    def write(self, record: str | bytes) -> None:
        if not isinstance(record, str | bytes):
            hint = "SerializeToString()" if hasattr(record, "SerializeToString") else "numpy() on a string tensor"
            raise TypeError(f"A record is bytes, not {type(record).__name__}. Call {hint}.")
        self._file.write(record)

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    return iter(core.TFRecordReader(os.fsencode(local_path(path)), compression_of(options)).next, None)
