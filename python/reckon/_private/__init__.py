"""Stands in for the private modules of TensorFlow that scripts import."""
