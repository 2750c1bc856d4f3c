"""The array and math ops, by subject, with TF 2's signatures. `tf`, `tf.math` and the like gather them."""
