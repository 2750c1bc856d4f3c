"""tf.data, on the library's datasets."""
