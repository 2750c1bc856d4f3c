// What the ids and the linear weights of a fitted job stand for. `job.model.columns` has the columns themselves.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "job/job.h"

namespace reckon::job {

/// "basic", "24.5 to 30.5" in the field's own units, "March", "missing", or for a hashed column "bucket 17". Of a
/// numeric or embedding column, `id` is an element, and a lone number means "".
std::string meaning_of_id(const Job& job, const UsedColumn& column, int64_t id);

struct LinearWeights {
  const UsedColumn* column;  ///< In the job.
  std::string variable;      ///< Its name in a checkpoint. It has a row for each id, and a column for each logit.
};
/// For each column of the model's linear part.
std::vector<LinearWeights> linear_weights(const Job& job);

}  // namespace reckon::job
