"""tf.contrib.timeseries, on the library's readers and regressors."""
