// Fills in what a job leaves out: vocabularies, classes, boundaries and statistics. Each function writes them into the
// job's document and reads that again. Only the columns that the model uses are fitted.
#pragma once

#include "job/job.h"

namespace reckon::job {

/// Takes them from a job that has been fitted, wherever that was asked for the same.
Job reuse_fitted(Job job, const Job& trained);

/// Takes the vocabularies and boundaries of the folder that the job warm-starts from, whose weights go by their ids.
Job inherit_ids(Job job);

/// Numbers by value, then the rest as in a dictionary. Of two, the positive one is last. Refuses two that look like
/// one.
void sort_classes(Names& classes, const Setting& label);

/// Finds the classes of a classifier that lists none, among the labels of all of `data.train`.
Job fit_classes(Job job);

/// Fits all the rest, in one pass over the rows that are trained on. A classifier's classes must be settled.
Job fit_columns(Job job);

inline Job fit_job(Job job) { return fit_columns(fit_classes(inherit_ids(std::move(job)))); }

}  // namespace reckon::job
