// `reckon predict` on an export.
#pragma once

#include "job/commands.h"
#include "job/setting.h"

namespace reckon::job {

/// Whether the folder is an export, or holds some, and is not a model folder.
bool holds_exports(const std::string& folder);

/// As `predict`.
Predictions predict_from_export(const Request& request, const Names& files, const Names& kept);

}  // namespace reckon::job
