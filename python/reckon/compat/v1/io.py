"""tf.compat.v1.io."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._io.parsing_v1 import decode_csv, decode_raw, parse_example, parse_single_example
from reckon._io.records import TFRecordCompressionType, tf_record_iterator

__all__ = [
    "TFRecordCompressionType",
    "decode_csv",
    "decode_raw",
    "parse_example",
    "parse_single_example",
    "tf_record_iterator",
]

if TYPE_CHECKING:
    from reckon.io import *  # type: ignore[assignment]

namespace(__name__)
