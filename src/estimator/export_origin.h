// An exporter's note of what it made an export from. It lies in the export, so the two appear and go together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reckon/estimator/estimator.h"

namespace reckon {

struct ExportOrigin {
  static constexpr const char* kFileName = "reckon.origin";  ///< In assets.extra.

  uint64_t fingerprint = 0;  ///< Of the checkpoint and of all else that went in.
  std::string eval_name;
  EvaluateResult evaluation;  ///< Without its `tensors`.
};

std::string to_text(const ExportOrigin& origin);

/// Nothing if no exporter of Reckon's made the export. Throws DataLoss.
std::optional<ExportOrigin> read_origin(const std::string& export_dir);

}  // namespace reckon
