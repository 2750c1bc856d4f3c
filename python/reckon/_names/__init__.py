"""The names that stand directly in `tf` and `tf.compat.v1`, by subject. Those two gather them with `import *`."""
