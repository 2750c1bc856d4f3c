// How a job's model is exported: the signatures that follow from its columns, and the exporters of `reckon train`.
#pragma once

#include <optional>
#include <string>

#include "job/job.h"

namespace reckon::job {

/// The exporters' names, and so their folders.
inline constexpr const char* kFinalExports = "final";
inline constexpr const char* kBestExports = "best";

/// Returns the new version's path.
std::string export_job(const Job& job, const Estimator& estimator, const std::string& base);

/// Both borrow the job. The second needs `export.best`.
FinalExporter final_exporter(const Job& job);
BestExporter best_exporter(const Job& job);

}  // namespace reckon::job
