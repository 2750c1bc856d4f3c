// The means and standard deviations of `transform: standardize`. Both functions write them into the job's document,
// for the columns that do not have them yet.
#pragma once

#include "job/job.h"

namespace reckon::job {

/// Takes them from the columns of `trained` that standardize the same fields.
Job reuse_statistics(Job job, const Job& trained);

/// Computes them in one pass over the training files.
Job fit_statistics(Job job);

}  // namespace reckon::job
