// What a job learns from tables that describe their own fields, as Parquet and TFRecord files do.
#pragma once

#include "job/job.h"

namespace reckon::job {

/// Adds to `data.lists` the fields that the job reads and its first files store as lists, with the separator "|".
void adopt_lists(Yaml& document);

/// Those of the first Examples, if the files are TFRecords.
Names int64_features(const Names& files);

/// A feature that one TFRecord file lacks counts as missing there. This refuses one of `fields` that all files lack.
void expect_features(const Names& files, Names fields);
/// For all that the job trains on.
void expect_features(const Job& job);

}  // namespace reckon::job
