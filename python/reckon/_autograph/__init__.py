"""tf.function, and the conversion of Python's control flow on a graph's tensors into ops."""
