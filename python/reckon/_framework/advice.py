"""What to use in place of a name of TensorFlow's that Reckon lacks, where spelling would not lead there.

A key is a path without "tf." and "compat.v1.", which stands for all that is under it too, or "Class.member".
"""

_GRAPH_FILES = "Reckon reads no GraphDef. Build the model in code, and restore its checkpoint with tf.train.Saver."
_QUEUES = "There are no queues or readers. Use tf.data."

ADVICE = {
    "GraphDef": _GRAPH_FILES,
    "import_graph_def": _GRAPH_FILES,
    "graph_util": _GRAPH_FILES,
    "train.import_meta_graph": _GRAPH_FILES,
    "Graph.as_graph_def": "To write a graph that TensorFlow can load, export a SavedModel.",
    "Session.graph_def": "To write a graph that TensorFlow can load, export a SavedModel.",
    "FIFOQueue": _QUEUES,
    "RandomShuffleQueue": _QUEUES,
    "queue": _QUEUES,
    "TextLineReader": "Use tf.data.TextLineDataset.",
    "TFRecordReader": "Use tf.data.TFRecordDataset.",
    "FixedLengthRecordReader": "Use tf.data.FixedLengthRecordDataset.",
    "train.string_input_producer": _QUEUES,
    "train.slice_input_producer": _QUEUES,
    "train.batch": _QUEUES,
    "train.shuffle_batch": _QUEUES,
    "lite": "Export a SavedModel, and convert it with TensorFlow.",
    "raw_ops": "Use the op's ordinary function, in tf.math, tf.nn or tf itself.",
}
