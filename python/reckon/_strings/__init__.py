"""The longer functions of tf.strings."""
