"""Layers and models, for tf.keras, tf.layers and tf.contrib."""
