#pragma once

#include <optional>

#include "job/setting.h"
#include "reckon/checkpoint/warm_start.h"

namespace reckon::job {

/// Reads model.warm_start_from. It opens no file, since they may be gone once the model has a checkpoint.
std::optional<WarmStartSettings> read_warm_start(const Setting& setting);

/// Writes into that key's `node` the absolute paths that `settings` got from it.
void make_paths_absolute(Yaml& node, const WarmStartSettings& settings);

}  // namespace reckon::job
