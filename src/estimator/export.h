#pragma once

#include "reckon/estimator/estimator.h"
#include "saved_model/export_writer.h"

namespace reckon {

/// Throws what export_saved_model would for this receiver or model. It needs no checkpoint, and writes nothing.
void check_export(const Estimator& estimator, const ServingInputReceiverFn& receiver_fn,
                  const ExportOptions& options = {});

/// All that export_saved_model would write.
struct PreparedExport {
  ExportWriter writer;
  uint64_t fingerprint;  ///< Of all that it holds but the weights.

  /// As the next version in `base`, whose path is returned.
  [[nodiscard]] std::string add_to(const std::string& base) const;
};

PreparedExport prepare_export(const Estimator& estimator, const ServingInputReceiverFn& receiver_fn,
                              const ExportOptions& options);

}  // namespace reckon
