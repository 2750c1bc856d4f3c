"""The ops behind tf.nn."""
