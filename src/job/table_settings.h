// What the export of a job carries for `reckon predict`, so that it reads a table just as the job does.
#pragma once

#include <string>
#include <vector>

#include "job/job.h"

namespace reckon::job {

struct TableSettings {
  static constexpr const char* kFileName = "reckon.table.yaml";  ///< In assets.extra.
  /// This private receiver takes the features as the reader decodes them. The raw one would trim a quoted cell too.
  static constexpr const char* kReceiver = ".table";
  static constexpr const char* kSignature = ".table:predict";

  Data data;
  std::vector<CsvField> features;  ///< None, unless a job made the export.
  int64_t batch_size = 0;
  int threads = 0;
};

/// The file's contents, which name no path.
std::string describe_table(const Job& job);

/// The export's, or else the defaults, with the `overrides` of --set.
TableSettings read_table_settings(const std::string& export_dir, const Names& overrides);

}  // namespace reckon::job
