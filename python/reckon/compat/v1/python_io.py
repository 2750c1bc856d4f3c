"""tf.python_io."""

from reckon._framework.namespace import namespace
from reckon._io.records import TFRecordCompressionType, TFRecordOptions, TFRecordWriter, tf_record_iterator

__all__ = ["TFRecordCompressionType", "TFRecordOptions", "TFRecordWriter", "tf_record_iterator"]

namespace(__name__)
