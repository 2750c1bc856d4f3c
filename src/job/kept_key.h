#pragma once

#include <string>

namespace reckon::job {

/// The key of a field that is copied into the predictions, apart from the model's features and results.
inline std::string kept_key(const std::string& field) { return field + " (kept)"; }

}  // namespace reckon::job
