// Models that must train alike however their batches are split among replicas.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "reckon/reckon.h"

namespace reckon {

/// In batches of kWholeBatch the last has one row, so some replica has none.
inline constexpr int64_t kCaseRows = 49;
inline constexpr int64_t kWholeBatch = 12;

/// The features x (3 floats), id, word, tags (ragged) and weight (often 0), and a label of 0 or 1.
Dataset case_rows();

std::map<std::string, ModelFn> replica_cases();

/// Whether two folders' newest checkpoints have the same variables, with values no further apart than that.
testing::AssertionResult end_alike(const std::string& folder, const std::string& other, double tolerance = 1e-5);

}  // namespace reckon
