// The files of `reckon predict`, as the inputs of an export's signature.
#pragma once

#include "job/table_settings.h"
#include "saved_model/loaded_export.h"

namespace reckon::job {

struct ExportInput {
  std::string signature;
  /// Maps that hold the signature's inputs, and the kept fields under their `kept_key`.
  Dataset batches;
};

/// `files` are tables, or TFRecord files of Examples. An empty `signature` is the one that suits them.
ExportInput export_input(const LoadedExport& model, std::string signature, const TableSettings& settings,
                         const Names& files, const Names& kept);

}  // namespace reckon::job
