// What an export of a job takes from its callers: one input for each field of the table that the model reads.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "job/columns.h"
#include "reckon/ops/parsing.h"

namespace reckon::job {

struct ServedField {
  std::string name;
  std::vector<CsvField> readings;              ///< The features that are made of it.
  std::map<std::string, std::string> replace;  ///< Its part of `data.replace`.
  TensorType raw;                              ///< Its input in the raw signature.
  FeatureSpec stored;                          ///< Its feature in an Example.
};

/// Stands for an integer that an Example lacks, since -1 may be a value there.
inline constexpr int64_t kAbsentInteger = std::numeric_limits<int64_t>::min();

/// For a model that reads these `features`.
std::vector<ServedField> served_fields(const std::vector<CsvField>& features, const Columns& columns);

}  // namespace reckon::job
