#pragma once

#include "reckon/estimator/estimator.h"

namespace reckon {

/// Throws what export_saved_model would for this receiver or model. It needs no checkpoint, and writes nothing.
/// Returns a fingerprint of all that the export would hold but the weights.
uint64_t check_export(const Estimator& estimator, const ServingInputReceiverFn& receiver_fn,
                      const ExportOptions& options = {});

}  // namespace reckon
