// What a job's evaluation gives besides the metrics of TensorFlow's estimator.
#pragma once

#include "job/head.h"

namespace reckon::job {

/// Adds "auc_exact" for two classes, and "rmse", "mae" and "r2" for a regressor. `head` has its weight column.
Estimator with_job_metrics(const Estimator& estimator, const Head& head);

/// A row of weights for each example. Not defined if the job has no weight column.
Tensor example_weights(const Head& head, const Nest& features);

}  // namespace reckon::job
