#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"

namespace reckon::serve {

/// All that requests need of one export. Its files are not read again.
struct ServedVersion {
  explicit ServedVersion(const ExportVersion& version);

  int64_t number;
  LoadedExport model;
  std::map<std::string, char, std::less<>> separators;  ///< A job's `data.lists`.
};

}  // namespace reckon::serve
