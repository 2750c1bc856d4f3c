"""tf.compat.v1.io."""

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

namespace(__name__)
