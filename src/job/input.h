// The datasets of a job. Each throws NotFound at once for a file that is not there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "job/job.h"
#include "job/kept_key.h"

namespace reckon {
class RowWatcher;
}

namespace reckon::job {

/// Single rows, in the files' order, as tuples of `features` and the first label field.
Dataset labelled_rows(const Job& job, const Rows& rows, std::vector<CsvField> features,
                      std::shared_ptr<RowWatcher> watcher = nullptr);

/// Several trainers each get a share of them: see data/shares.h.
Dataset training_batches(const Job& job);
Dataset evaluation_batches(const Job& job, const Rows& rows);
/// Never drops a row. Each of the `kept` fields becomes one more string feature, under its `kept_key`.
Dataset prediction_rows(const Data& data, std::vector<CsvField> features, const Names& files, const Names& kept);
Dataset prediction_batches(const Job& job, const Names& files, const Names& kept);

/// The global step at which training will end: exact for `max_steps`, and a guess from the files' sizes for `epochs`.
/// `batches_in_step` is the number of trainers whose batches make one step.
std::optional<int64_t> estimate_last_step(const Job& job, int64_t batches_in_step = 1);

}  // namespace reckon::job
