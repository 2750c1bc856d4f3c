"""The Estimator, and what goes with it. tf.estimator, tf.train and tf.contrib gather their names from here."""
