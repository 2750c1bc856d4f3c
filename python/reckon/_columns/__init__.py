"""tf.feature_column, on the library's columns."""
